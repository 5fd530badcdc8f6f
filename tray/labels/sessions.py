"""Words for a session, a threshold and a compaction."""

import math
from statistics import fmean

from tray.bridge.failures import failure_of
from tray.bridge.wire import AppliedThreshold, Compaction, Session
from tray.i18n import Message, Translator, message
from tray.labels.numbers import exact_count, short_count
from tray.settings.policy import Threshold
from tray.state import Snapshot
from tray.text import one_line, short_id

_FORECAST_TURNS_NEEDED = 3
_FORECAST_HORIZON = 99


def title_of(session: Session) -> Message:
    if title := one_line(session.task or session.title or ""):
        return message("text", text=title)
    return message("session.subagent" if session.parent_id else "session.untitled", id=short_id(session.id))


def value_of(threshold: Threshold | AppliedThreshold) -> str:
    """As it was set. Empty for DSH's own threshold, where no bridge has said what that is."""
    return exact_count(threshold.tokens) if threshold.tokens else f"{threshold.percent}%" if threshold.percent else ""


def entry_text(t: Translator, threshold: Threshold | AppliedThreshold) -> str:
    return (value_of(threshold) or t("on")) if threshold.enabled else t("off")


def threshold_of(snapshot: Snapshot, session: Session | None) -> Threshold:
    """The one that rules this session, as the bridge reports it, else the one for all sessions."""
    if session is None:
        return snapshot.policy.threshold or Threshold()
    return Threshold(session.threshold.enabled, session.threshold.percent, session.threshold.tokens)


def fired_percent(session: Session, trigger_tokens: int) -> int:
    """Halves go up, as in the bridge's `trigger_percent`, so that a preview agrees with the report that follows it."""
    return math.floor(trigger_tokens * 100 / (session.window_tokens or trigger_tokens) + 0.5)


def fired_value(session: Session, threshold: Threshold | AppliedThreshold, trigger_tokens: int) -> str:
    """A trigger in the unit that the threshold was set in."""
    return short_count(trigger_tokens) if threshold.tokens else f"{fired_percent(session, trigger_tokens)}%"


def limited_trigger(session: Session | None) -> int | None:
    """The trigger, if the window holds it below what was set."""
    return session.trigger_tokens if session and session.limited_by == "window" else None


def window_limit(session: Session) -> Message | None:
    trigger = limited_trigger(session)
    if trigger is None:
        return None
    why = message(
        "note.window_limit" if session.reserve_tokens else "note.window_limit.no_reserve",
        percent=fired_percent(session, trigger),
        reserve=short_count(session.reserve_tokens),
        headroom=short_count(session.headroom_tokens or 0),
    )
    fitted = session.trigger_if_fitted
    return message("note.window_limit.unfitted", why=why, trigger=short_count(fitted)) if fitted else why


def heading_of(threshold: Threshold | AppliedThreshold) -> Message:
    """What was set. `heading_for` says what fires."""
    if not threshold.enabled:
        return message("title.off")
    return message("title.on", value=value) if (value := value_of(threshold)) else message("title.bare")


def heading_for(snapshot: Snapshot, session: Session | None) -> Message:
    """The percent of the window at which this session fires. With no session, what was set for all of them."""
    if session and session.trigger_tokens and session.window_tokens:
        return message("title.on", value=f"{fired_percent(session, session.trigger_tokens)}%")
    return heading_of(threshold_of(snapshot, session)) if snapshot.installed else message("title.bare")


def change_of(record: Compaction) -> str:
    """Sizes that were rebuilt from the log are marked as estimates."""
    sizes = ("?" if count is None else short_count(count) for count in (record.before_tokens, record.after_tokens))
    return "≈" * record.estimated + " → ".join(sizes)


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
