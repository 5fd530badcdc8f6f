"""What a session is doing, in a word, and whether it needs the user."""

from datetime import datetime
from typing import Literal, get_args

from tray.bridge.wire import DroppedDraft, Session
from tray.i18n import Message, message
from tray.state import Snapshot

Trouble = Literal["blocked", "paused", "failed"]

_DROP_SHOWN_SECONDS = 600


def trouble_of(session: Session) -> Message | None:
    """The bridge chooses a session's condition. These are the words for those in which compaction does not work."""
    return message(f"trouble.{session.condition}") if session.condition in get_args(Trouble) else None


def attention_elsewhere(snapshot: Snapshot, session: Session | None) -> str:
    count = sum(each.needs_attention for each in snapshot.sessions if session is None or each.id != session.id)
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
    if session.condition == "off":
        return message("session.off", activity=activity)
    if session.condition == "due":
        return message("session.over")
    return trouble_of(session) or ahead_of(session) or activity
