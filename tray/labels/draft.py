"""The windows for a summary in words: what will be left, what is going on, and what can be done."""

from collections.abc import Iterator
from dataclasses import dataclass

from tray.actions.correction import Correction
from tray.actions.draft_edit import DraftEdit, changed_lines
from tray.bridge.drafts import Draft
from tray.bridge.wire import Session
from tray.i18n import Message, Translator, message
from tray.labels.compaction import shrink_of
from tray.labels.intents import Action, DraftStep, Intent, NotesRequest
from tray.labels.notes import Note
from tray.labels.numbers import short_count
from tray.state import Snapshot


@dataclass(frozen=True)
class DraftView:
    text: str
    sizes: str
    rest: str
    is_editable: bool
    notes: tuple[Note, ...]
    rewrite: Action
    discard: Action
    save: Action
    use: Action


def sizes_of(draft: Draft) -> Message | None:
    if draft.used_tokens is None or draft.left_tokens is None:
        return None
    return message("draft.sizes", used=short_count(draft.used_tokens), left=short_count(draft.left_tokens))


def _step(label: str, step: DraftStep, *, allowed: bool = True) -> Action:
    return Action(label, Intent.DRAFT_STEP if allowed else None, step)


def _progress(t: Translator, edit: DraftEdit, session: Session) -> Note | None:
    cancel = (_step(t("action.cancel"), DraftStep.CANCEL),)
    if edit.work == "using":
        return Note(t("draft.queued" if session.queued else "compact_button.compacting"), "plain", cancel)
    if edit.work == "writing" or (session.ahead == "preparing" and session.draft_origin == "asked"):
        return Note(t("draft.writing"), "plain", cancel)
    if session.state == "compacting":
        return Note(t("compact_button.compacting"))
    if session.ahead == "preparing" and edit.base is None:
        return Note(t("draft.writing"))
    return None


def _as_note(t: Translator, edit: DraftEdit, session: Session, title: str, text: str) -> tuple[Action, ...]:
    """Offers what the user changed in a summary. A subagent has no notes."""
    if session.parent_id or not text.strip():
        return ()
    request = NotesRequest(session.id, title, changed_lines(edit.written_text, text))
    return (Action(t("draft.as_note"), Intent.EDIT_NOTES, request),)


def _too_late(t: Translator, edit: DraftEdit, session: Session, title: str) -> Note:
    give_up = _step(t("draft.give_up"), DraftStep.TAKE_LATEST)
    if edit.was_compacted:
        return Note(t("draft.late.compacted"), "warning", (_step(t("draft.correct"), DraftStep.CORRECT), give_up))
    return Note(t("draft.late.dropped"), "warning", (*_as_note(t, edit, session, title, edit.text), give_up))


def _why_dropped(edit: DraftEdit, session: Session) -> Message | None:
    if edit.base or edit.problem:
        return None
    if session.draft_dropped:
        return message(f"draft.dropped.{session.draft_dropped.reason}")
    return message("draft.late.dropped") if edit.replaced_text and not edit.was_compacted else None


def _outcome(snapshot: Snapshot, edit: DraftEdit, session: Session) -> Note | None:
    """Where the draft stands while nothing is going on."""
    t, record = snapshot.translator, snapshot.last_result(session)
    if edit.base is None and edit.was_compacted and record and record.ok:
        correct = Action(t("action.correct_summary"), Intent.CORRECT_SUMMARY, session.id)
        return Note(t("result.done", change=shrink_of(record)), "good", (correct,))
    if edit.base is None:
        return None if edit.problem else Note(t("draft.none"))
    return Note(t("draft.saved"), "good") if edit.base.origin == "edited" and not edit.is_edited else None


def _notes(snapshot: Snapshot, edit: DraftEdit, session: Session, title: str) -> Iterator[Note]:
    t = snapshot.translator
    if edit.problem:
        yield Note(t(edit.problem), "error")
    if progress := _progress(t, edit, session):
        yield progress
    elif edit.is_too_late:
        yield _too_late(t, edit, session, title)
    elif edit.has_conflict:
        mine, theirs = _step(t("draft.keep_mine"), DraftStep.OVERWRITE), _step(t("draft.take"), DraftStep.TAKE_LATEST)
        yield Note(t("draft.conflict"), "warning", (mine, theirs))
    elif dropped := _why_dropped(edit, session):
        yield Note(t(dropped), "warning", _as_note(t, edit, session, title, edit.replaced_text))
    elif edit.replaced_text and edit.base:
        yield Note(t("draft.rewritten"), "plain", (_step(t("draft.bring_back"), DraftStep.BRING_BACK),))
    elif edit.work is None and (outcome := _outcome(snapshot, edit, session)):
        yield outcome


def draft_view(snapshot: Snapshot, edit: DraftEdit, title: str) -> DraftView:
    t, session, base = snapshot.translator, snapshot.session(edit.session_id), edit.base
    is_free = session is not None and edit.work is None and session.state != "compacting"
    is_current = base is not None and not edit.is_too_late
    can_use = is_free and is_current and not edit.has_conflict
    is_running = session is not None and session.state == "running"
    sizes = sizes_of(base) if base and is_current else None
    is_lost = base is None and (session is None or _why_dropped(edit, session) is not None)
    return DraftView(
        text=edit.replaced_text if is_lost else edit.text,
        sizes=t(sizes) if sizes else "",
        rest=((base and base.rest) or "").strip(),
        is_editable=base is not None and edit.work in (None, "opening", "saving"),
        notes=tuple(_notes(snapshot, edit, session, title)) if session else (Note(t("draft.closed"), "warning"),),
        rewrite=_step(t("draft.rewrite" if edit.latest else "draft.write"), DraftStep.REWRITE, allowed=is_free),
        discard=_step(t("draft.discard"), DraftStep.DISCARD, allowed=can_use),
        save=_step(t("editor.save"), DraftStep.SAVE, allowed=can_use and edit.is_edited),
        use=_step(t("draft.use_after_turn" if is_running else "draft.use"), DraftStep.USE, allowed=can_use),
    )


def correction_notes(t: Translator, edit: Correction, session: Session | None) -> list[Note]:
    if session is None:
        return [Note(t("draft.closed"), "warning")]
    if edit.is_saving and session.queued:
        return [Note(t("draft.queued"), "plain", (Action(t("action.cancel"), Intent.CANCEL_COMPACTION, session.id),))]
    if edit.notice:
        return [Note(t(edit.notice.message), edit.notice.tone)]
    if edit.committed is None or edit.committed.text:
        return []
    return [Note(t("checkpoint.none" if edit.committed.rest is None else "correction.no_summary"))]
