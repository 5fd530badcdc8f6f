"""What a session is doing, in a word, and whether it needs the user."""

from datetime import datetime
from typing import Literal

from tray.bridge.wire import DroppedDraft, Session
from tray.i18n import Message, message
from tray.state import Snapshot

Trouble = Literal["blocked", "paused", "failed"]

# The user chose these, so a mark on the icon would only nag.
_CHOSEN_BLOCKS = ("off", "auto_disabled", "no_engine")
_DROP_SHOWN_SECONDS = 600


def was_cancelled(session: Session) -> bool:
    return session.last is not None and session.last.error == "CANCELLED"


def has_failed(session: Session) -> bool:
    return session.last is not None and not session.last.ok and not was_cancelled(session)


def trouble_of(session: Session) -> Trouble | None:
    if session.blocked_by not in (None, "off"):
        return "blocked"
    if session.breaker:
        return "paused"
    return "failed" if has_failed(session) and session.state != "compacting" else None


def needs_attention(session: Session) -> bool:
    """Whether compaction has stopped working for a session that is still in use."""
    finished = session.archived or (session.parent_id is not None and session.state == "idle")
    trouble = trouble_of(session)
    if finished or trouble is None or (trouble == "paused" and was_cancelled(session)):
        return False
    return session.blocked_by not in _CHOSEN_BLOCKS or has_failed(session)


def attention_elsewhere(snapshot: Snapshot, session: Session | None) -> str:
    count = sum(needs_attention(each) for each in snapshot.sessions if session is None or each.id != session.id)
    return snapshot.translator("session.others_need_attention", count=count) if count else ""


def ahead_of(session: Session) -> Message | None:
    """The state of the summary that the next compaction will use."""
    if session.ahead is None or session.state == "compacting":
        return None
    return message("draft.edited" if session.draft_origin == "edited" else f"ahead.{session.ahead}")


def recent_drop(session: Session, now: datetime) -> DroppedDraft | None:
    """A dropped draft is news until the user has been back to the session, and has had time to see it."""
    dropped = session.draft_dropped
    is_old = dropped and session.typed_at > dropped.at and now.timestamp() - dropped.at / 1000 > _DROP_SHOWN_SECONDS
    return None if is_old else dropped


def status_of(session: Session) -> Message:
    """The one thing most worth knowing about a session."""
    activity = message(f"activity.{session.state}")
    if session.state == "compacting":
        return activity
    if trouble := trouble_of(session):
        return message(f"trouble.{trouble}")
    if session.blocked_by == "off":
        return message("session.off", activity=activity)
    if session.has_reached():
        return message("session.over")
    return ahead_of(session) or activity
