"""Compact now, the compaction that is under way, and the last result."""

from dataclasses import dataclass
from datetime import datetime

from tray.bridge.wire import Compaction, Session
from tray.i18n import Message, Translator, message
from tray.labels.intents import Action, CompactRequest, DraftRequest, Intent
from tray.labels.numbers import ago, elapsed, short_count
from tray.labels.sessions import change_of, method_of
from tray.state import Snapshot

_CANNOT_COMPACT = ("no_engine", "unsupported")


@dataclass(frozen=True)
class CompactView:
    action: Action
    explanation: str
    session_id: str
    takes_focus: bool
    preview: Action


@dataclass(frozen=True)
class ResultView:
    text: str
    failed: bool = False
    actions: tuple[Action, ...] = ()
    cancel: Action | None = None


def can_compact(session: Session) -> bool:
    return session.started and session.blocked_by not in _CANNOT_COMPACT and session.state != "compacting"


def compact_action(t: Translator, session: Session | None, *, short: bool = False) -> Action:
    """A second click joins the first. Cancelling is a control of its own, so that a double click cannot do it."""
    state = "idle" if session is None else "queued" if session.queued else session.state
    text = t(f"compact_short.{state}" if short else f"compact_button.{state}")
    if session is None or not can_compact(session):
        return Action(text)
    return Action(text, Intent.COMPACT, CompactRequest(session.id))


def cancel_action(label: str, session: Session | None) -> Action | None:
    """A compaction with no cause is one that the bridge only watches, and cannot stop."""
    if session is None or not (session.compacting_cause if session.state == "compacting" else session.queued):
        return None
    return Action(label, Intent.CANCEL_COMPACTION, session.id)


def _tail_of(snapshot: Snapshot, session: Session) -> str:
    t = snapshot.translator
    if not snapshot.policy.safeguards:
        return t("tail.none")
    return t("tail.kept", tail=short_count(session.tail_tokens)) if session.tail_tokens else ""


def compact_view(snapshot: Snapshot, session: Session) -> CompactView:
    t, is_free = snapshot.translator, can_compact(session) and not session.queued
    return CompactView(
        action=compact_action(t, session),
        explanation=_tail_of(snapshot, session) if can_compact(session) else "",
        session_id=session.id,
        takes_focus=is_free,
        preview=Action(t("action.preview"), Intent.DRAFT if is_free else None, DraftRequest(session.id, write=True)),
    )


def progress_of(session: Session, now: datetime) -> Message:
    if session.compacting_since is None:  # the first release's bridge does not say
        return message("compact_button.compacting")
    return message("result.running", time=elapsed(now.timestamp() - session.compacting_since / 1000))


def shrink_of(record: Compaction) -> Message:
    """Before and after, and the method unless it was a plain summary."""
    method = method_of(record)
    change = change_of(record)
    return message("result.by_method", change=change, method=method) if method else message("text", text=change)


def result_view(snapshot: Snapshot, session: Session, now: datetime) -> ResultView | None:
    t, record = snapshot.translator, snapshot.last_result(session)
    cancel = cancel_action(t("action.cancel"), session)
    if session.state == "compacting":
        cause = [t(f"cause.{session.compacting_cause}")] if session.compacting_cause else []
        return ResultView(" · ".join((t(progress_of(session, now)), *cause)), cancel=cancel)
    if session.queued:
        return ResultView(t("result.queued"), cancel=cancel)
    if record is None:
        context = Action(t("action.view_context"), Intent.HISTORY, "context")
        text = t("result.earlier" if session.compacted_seq else "result.none")
        return ResultView(text, actions=(context,)) if session.started else None
    has_summary = record.ok and record.method != "trim"
    view = Action(t("action.read_summary" if has_summary else "action.details"), Intent.HISTORY, "compactions")
    facts = {"ago": ago(record.at, now), "cause": message(f"cause.{record.cause}")}
    if record.ok:
        undo = Action(t("action.undo"), Intent.UNDO, record)
        return ResultView(t("result.line", change=shrink_of(record), **facts), actions=(view, undo))
    cancelled = record.error == "CANCELLED"
    return ResultView(
        t("result.line_cancelled" if cancelled else "result.line_failed", **facts), not cancelled, (view,)
    )
