"""Words for a session, a threshold and a compaction."""

import math
from statistics import fmean

from tray.bridge.failures import failure_of
from tray.bridge.wire import AppliedThreshold, Compaction, Session
from tray.i18n import Message, message
from tray.labels.numbers import exact_count, percent_of, short_count
from tray.settings.policy import Target, Threshold
from tray.settings.thresholds import DSH_PERCENT
from tray.state import Snapshot
from tray.text import one_line, short_id

NEAR_SHARE = 0.9
_FORECAST_TURNS_NEEDED = 3
_FORECAST_HORIZON = 99


def title_of(session: Session) -> Message:
    if title := one_line(session.task or session.title or ""):
        return message("text", text=title)
    return message("session.subagent" if session.parent_id else "session.untitled", id=short_id(session.id))


def value_of(threshold: Threshold | AppliedThreshold) -> str:
    return exact_count(threshold.tokens) if threshold.tokens else f"{threshold.percent or DSH_PERCENT}%"


def threshold_of(snapshot: Snapshot, session: Session | None) -> Threshold:
    """The one that rules this session, as the bridge reports it, else the one for all sessions."""
    if session is None:
        return snapshot.threshold_at(Target())
    return Threshold(session.threshold.enabled, session.threshold.percent, session.threshold.tokens)


def window_limit(session: Session) -> Message | None:
    if session.limited_by != "window" or not session.trigger_tokens or not session.window_tokens:
        return None
    return message(
        "note.window_limit" if session.reserve_tokens else "note.window_limit.no_reserve",
        percent=percent_of(session.trigger_tokens, session.window_tokens),
        reserve=short_count(session.reserve_tokens),
        headroom=short_count(session.headroom_tokens or 0),
    )


def heading_of(threshold: Threshold | AppliedThreshold) -> Message:
    return message("title.on", value=value_of(threshold)) if threshold.enabled else message("title.off")


def change_of(record: Compaction) -> str:
    return " → ".join(
        "?" if count is None else short_count(count) for count in (record.before_tokens, record.after_tokens)
    )


def method_of(record: Compaction) -> Message | None:
    """None for a plain summary, which needs no name."""
    return None if record.method in (None, "summary") else message(f"result.method.{record.method}")


def outcome_of(record: Compaction) -> Message:
    if record.ok:
        return message("text", text=change_of(record))
    return (
        message("result.cancelled")
        if record.error == "CANCELLED"
        else message("result.failed", cause=failure_of(record))
    )


def turns_to_go(session: Session) -> int | None:
    if (
        session.trigger_tokens is None
        or session.used_tokens is None
        or len(session.turn_growth) < _FORECAST_TURNS_NEEDED
    ):
        return None
    room = session.trigger_tokens - session.used_tokens
    return math.ceil(room / fmean(session.turn_growth)) if room > 0 else None


def forecast_of(session: Session) -> Message | None:
    if session.has_reached():
        return message("forecast.due") if session.state != "compacting" and not session.breaker else None
    turns = turns_to_go(session)
    if turns is None:
        return None
    return (
        message("forecast.far", count=_FORECAST_HORIZON)
        if turns > _FORECAST_HORIZON
        else message("forecast.turns", count=turns)
    )
