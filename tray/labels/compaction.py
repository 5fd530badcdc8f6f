"""Compact now, the compaction that is under way, and the last result."""

from dataclasses import dataclass
from datetime import datetime

from tray.bridge.wire import Compaction, Session
from tray.i18n import Message, Translator, message
from tray.labels.context import can_hand_off
from tray.labels.intents import Action, CompactRequest, Intent
from tray.labels.numbers import ago, elapsed, short_count
from tray.labels.sessions import change_of, method_of
from tray.state import Snapshot

_CANNOT_COMPACT = ("no_engine", "unsupported")


@dataclass(frozen=True)
class CompactView:
    action: Action
    explanation: str


@dataclass(frozen=True)
class ResultView:
    text: str
    failed: bool = False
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


def outline_action(t: Translator, session: Session) -> Action:
    return Action(t("action.outline"), Intent.COMPACT, CompactRequest(session.id, model=False))


def hand_off_action(t: Translator, session: Session) -> Action:
    return Action(t("action.hand_off"), Intent.HAND_OFF if can_hand_off(session) else None, session.id)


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
    explanation = _tail_of(snapshot, session) if can_compact(session) else ""
    return CompactView(compact_action(snapshot.translator, session), explanation)


def progress_of(session: Session, now: datetime) -> Message:
    since = session.compacting_since
    return message("result.running", time=elapsed(now.timestamp() - since / 1000 if since else 0))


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
        return ResultView(t("result.earlier" if session.compacted_seq else "result.none")) if session.started else None
    facts = {"ago": ago(record.at, now), "cause": message(f"cause.{record.cause}")}
    if record.ok:
        return ResultView(t("result.line", change=shrink_of(record), **facts))
    key = "result.line_cancelled" if record.error == "CANCELLED" else "result.line_failed"
    return ResultView(t(key, **facts), failed=session.failure is not None)
