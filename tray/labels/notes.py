"""Whatever stands between the number on screen and what will happen, and what to do about it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from tray.bridge.failures import words_for
from tray.bridge.wire import Model, Session
from tray.guard.decision import level_of
from tray.i18n import Message, Translator, message
from tray.labels.activity import recent_drop
from tray.labels.cache_miss import cache_warning
from tray.labels.compaction import can_compact, hand_off_action, outline_action
from tray.labels.context import can_hand_off, fixed_part_line, handoff_line, refusal_line, waiting_line
from tray.labels.effects import would_compact
from tray.labels.intents import Action, CompactRequest, Intent
from tray.labels.numbers import short_count
from tray.labels.projects import folder_name
from tray.labels.provider_limit import provider_limit_of
from tray.labels.sessions import entry_text, window_limit
from tray.labels.state_card import why_unsupported
from tray.labels.summariser_problems import summariser_problems
from tray.settings.edits import is_reset, left_off
from tray.settings.policy import SummarySettings, Target
from tray.state import Connection, Snapshot, Tone

_SLOW_SECONDS = 20


@dataclass(frozen=True)
class Note:
    text: str
    tone: Tone = "plain"
    actions: tuple[Action, ...] = ()


def summariser_warning(chosen: str | None, models: list[Model], session: Session | None) -> Message | None:
    """For the moment of choosing."""
    if chosen is None:
        return None
    model = next((model for model in models if model.key == chosen), None)
    if model is None:
        return message("note.summariser_gone", model=chosen)
    if session and session.trigger_tokens and model.window_tokens and model.window_tokens < session.trigger_tokens:
        sizes = {"window": short_count(model.window_tokens), "trigger": short_count(session.trigger_tokens)}
        return message("note.summariser_small", model=model.model, **sizes)
    return None


def prompt_hint(summary: SummarySettings) -> Message | None:
    """Where the template and the user's text do not add up to what the user probably meant."""
    uses_text, has_text = summary.template in ("default", "custom"), bool(summary.prompt.strip())
    if uses_text == has_text:
        return None
    return message("summary.needs_text" if uses_text else "summary.text_unused")


def why_blocked(t: Translator, session: Session) -> Message:
    sizes = {"window": short_count(session.window_tokens or 0), "reserve": short_count(session.reserve_tokens)}
    key = f"blocked.{session.blocked_by}"
    return message(key if t.knows(key) else "blocked.fault", model=session.model, **sizes)


def _blocked_note(snapshot: Snapshot, session: Session) -> Note:
    t = snapshot.translator
    if session.blocked_by == "unsupported":
        return Note(t(why_unsupported(snapshot, session.pid)), "error")
    return Note(t(why_blocked(t, session)), "plain" if session.blocked_by == "off" else "error")


def _waiting_note(snapshot: Snapshot, session: Session, now: datetime) -> Note | None:
    """The outline alone takes over from one that hangs, if the bridge is the one that runs it."""
    if session.state != "compacting":
        return None
    t = snapshot.translator
    can_take_over = session.compacting_cause is not None and snapshot.policy.safeguards
    ways_out = (outline_action(t, session),) if can_take_over else ()
    if session.message_waiting:
        return Note(t("note.message_waiting"), "warning", ways_out)
    is_slow = session.compacting_since and now.timestamp() - session.compacting_since / 1000 >= _SLOW_SECONDS
    return Note(t("note.slow"), "warning", ways_out) if is_slow and ways_out else None


def _dropped_note(t: Translator, session: Session, now: datetime) -> Note | None:
    dropped = recent_drop(session, now)
    return Note(t(f"draft.dropped.{dropped.reason}"), "warning") if dropped else None


def _failure_note(snapshot: Snapshot, session: Session) -> Note | None:
    """A summary that failed in the background holds nothing up, so its note is a quiet one."""
    t = snapshot.translator
    if session.failure:
        outline = (outline_action(t, session),) if snapshot.policy.safeguards and can_compact(session) else ()
        return Note(t("compact.failed", cause=words_for(session.failure)), "error", (*outline, _choose_summariser(t)))
    if session.summary_failure is None or session.state == "compacting":
        return None
    return Note(t("note.no_summary", cause=words_for(session.summary_failure)))


def _size_note(t: Translator, session: Session) -> Note | None:
    """Where the fixed part is the cause, a note about the trigger would give advice that cannot help."""
    why = fixed_part_line(session) or (message("breaker.ineffective") if session.breaker else None)
    return Note(t(why), "warning", (Action(t("context.open"), Intent.HISTORY, "context"),)) if why else None


def is_very_long(snapshot: Snapshot, session: Session) -> bool:
    """Only a new log cures such a session's slow start."""
    return level_of(session, snapshot.policy.guard) == "danger" and can_hand_off(session) and session.handoff is None


def _context_notes(snapshot: Snapshot, session: Session) -> Iterator[Note]:
    t = snapshot.translator
    if refusal := refusal_line(session):
        yield Note(t(refusal), "error", (Action(t("put_away.last_step"), Intent.PUT_AWAY_LAST_STEP, session.id),))
    if waiting := waiting_line(session):
        yield Note(t(waiting), "plain", (Action(t("put_away.take_back"), Intent.TAKE_BACK, session.id),))
    if handoff := handoff_line(session):
        yield Note(t(handoff), "plain", (Action(t("action.view"), Intent.HAND_OFF, session.id),))
    elif is_very_long(snapshot, session):
        yield Note(t("note.very_long", seq=session.seq), "plain", (hand_off_action(t, session),))


def _choose_summariser(t: Translator) -> Action:
    return Action(t("action.choose_summariser"), Intent.SETTINGS, "compaction")


def session_problems(snapshot: Snapshot, session: Session, now: datetime) -> Iterator[Note]:
    t = snapshot.translator
    if session.blocked_by:
        yield _blocked_note(snapshot, session)
    elif not session.started:
        yield Note(t("note.no_turn"))
    waiting, dropped = _waiting_note(snapshot, session, now), _dropped_note(t, session, now)
    yield from filter(None, (waiting, _failure_note(snapshot, session), _size_note(t, session), dropped))
    yield from _context_notes(snapshot, session)
    if miss := cache_warning(snapshot, session):
        offer = (Action(t(miss.offer), Intent.COMPACT, CompactRequest(session.id)),) if miss.offer else ()
        yield Note(t(miss.text), "warning", offer)
    if session.notes_waiting:
        yield Note(t("keep.waiting"))
    for problem, tone in summariser_problems(t, session, snapshot.policy_of(session)):
        yield Note(t(problem), tone, () if tone == "plain" else (_choose_summariser(t),))
    if limit := provider_limit_of(snapshot, session):
        yield Note(limit.text, "warning", (limit.offer,))


def session_notes(snapshot: Snapshot, session: Session, now: datetime) -> Iterator[Note]:
    """For the command line. The popover says the window's limit under its presets."""
    yield from session_problems(snapshot, session, now)
    if (miss := cache_warning(snapshot, session)) and miss.offer:
        yield Note(snapshot.translator("cache_miss.command", offer=miss.offer))
    if limit := window_limit(session):
        yield Note(snapshot.translator(limit))


def clear_action(snapshot: Snapshot, target: Target, sessions: Iterable[Session | None]) -> Action:
    compacts = any(would_compact(session, "default", target) for session in sessions)
    label = snapshot.translator("action.clear_and_compact" if compacts else "action.clear")
    return Action(label, Intent.CLEAR_OVERRIDE, target)


def override_note(snapshot: Snapshot, session: Session | None) -> Note | None:
    if session is None or (source := snapshot.source_of(session, "threshold")).scope == "global":
        return None
    t, applied, target = snapshot.translator, session.threshold, snapshot.target_of(session)
    value = entry_text(t, applied)
    if target != source:  # clearing it here would change the fork's source
        return Note(t("override.source", value=value))
    whose = "parent" if source.scope == "session" and source.key != session.id else source.scope
    return Note(t(f"override.{whose}", value=value, model=session.model, project=folder_name(source.key)))


def still_on_note(snapshot: Snapshot) -> Note | None:
    """Off for all sessions does not reach those with a threshold of their own."""
    policy, t = snapshot.policy, snapshot.translator
    count = sum(
        entry.enabled for entry in (*policy.models.values(), *policy.projects.values(), *policy.sessions.values())
    )
    if not count or policy.threshold is None or policy.threshold.enabled:
        return None
    return Note(
        t("override.still_on", count=count), "warning", (Action(t("action.view"), Intent.SETTINGS, "overrides"),)
    )


def reset_note(snapshot: Snapshot) -> Note | None:
    """Its link switches on only what is off, because it asks no question first."""
    t, policy = snapshot.translator, snapshot.policy
    restore = Action(t("action.restore_recommended"), Intent.RESTORE_RECOMMENDED, tuple(left_off(policy)))
    return Note(t("note.reset"), "warning", (restore,)) if snapshot.installed and is_reset(policy) else None


def unavailable_parts(snapshot: Snapshot) -> str:
    t = snapshot.translator
    processes = [peer.process for peer in snapshot.peers if peer.process]
    names = dict.fromkeys(name for process in processes for name in (*process.missing_services, *process.faults))
    return t("separator").join(t(f"part.{name}") if t.knows(f"part.{name}") else name for name in names)


def notice_notes(snapshot: Snapshot) -> list[Note]:
    """That DSH was missing is no news once it is back."""
    notice = snapshot.notice
    if notice is None or (notice.message.key == "needs_dsh" and snapshot.connection == Connection.CONNECTED):
        return []
    return [Note(snapshot.translator(notice.message), notice.tone)]


def app_notes(snapshot: Snapshot) -> Iterator[Note]:
    t = snapshot.translator
    for problem in snapshot.file_problems:
        yield Note(t("note.file", problem=problem), "error")
    if snapshot.connection != Connection.CONNECTED:
        return
    for peer in snapshot.peers:
        if not peer.usable and peer.health != "opening":
            key = "note.peer_silent" if peer.health == "silent" else "note.peer_unsupported"
            yield Note(t(key, pid=peer.pid, why=why_unsupported(snapshot, peer.pid)), "warning")
    if parts := unavailable_parts(snapshot):
        yield Note(t("note.unavailable", parts=parts), "warning")
