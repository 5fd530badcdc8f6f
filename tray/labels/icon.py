"""What the tray icon shows."""

from dataclasses import dataclass
from typing import Literal

from tray.bridge.wire import Session
from tray.labels.activity import ahead_of, attention_elsewhere, trouble_of
from tray.labels.numbers import icon_count
from tray.labels.sessions import fired_percent, heading_for, threshold_of
from tray.settings.policy import Target, Threshold
from tray.state import Connection, Snapshot

Look = Literal["normal", "near", "compacting", "trouble", "off", "disconnected"]
# The bar has few pixels, and each new icon is a round trip to the panel.
_BAR_STEPS = 28


@dataclass(frozen=True)
class IconView:
    text: str = "--"
    look: Look = "disconnected"
    fill: float = 0
    """Usage as a share of the trigger."""
    marked: bool = False
    """Whether any session needs attention."""


def _look_and_fill(session: Session) -> tuple[Look, float]:
    limit = session.trigger_tokens or session.window_tokens
    fill = round(min((session.used_tokens or 0) / limit, 1) * _BAR_STEPS) / _BAR_STEPS if limit else 0
    if session.condition == "compacting":
        return "compacting", 1
    if not session.threshold.enabled:
        return "off", fill
    if trouble_of(session):
        return "trouble", 1
    return "near" if session.near else "normal", fill


def _text_of(threshold: Threshold, session: Session | None) -> str:
    """The percent of the window at which the session fires. With no session it is what was set."""
    if not threshold.enabled:
        return "OFF"
    if session and session.trigger_tokens and session.window_tokens:
        return str(fired_percent(session, session.trigger_tokens))
    return icon_count(threshold.tokens) if threshold.tokens else str(threshold.percent or "ON")


def icon_of(snapshot: Snapshot, session: Session | None) -> IconView:
    if not snapshot.installed:
        return IconView()
    threshold = threshold_of(snapshot, session)
    text = _text_of(threshold, session)
    if snapshot.connection != Connection.CONNECTED:
        return IconView(text)
    marked = any(each.needs_attention for each in snapshot.sessions)
    if session is None:
        return IconView(text, "normal" if threshold.enabled else "off", 0, marked)
    return IconView(text, *_look_and_fill(session), marked)


def headline_of(snapshot: Snapshot, session: Session | None) -> str:
    """It names a threshold alone only when that threshold is in force."""
    t, source = snapshot.translator, snapshot.source_of(session, "threshold") if session else Target()
    parts = [t(heading_for(snapshot, session))]
    if session and source.scope == "session" and source.key != session.id:
        parts.append(t("title.inherited"))
    elif source.scope != "global":  # the menu's presets change this scope alone
        parts.append(t(f"title.{source.scope}"))
    if session and session.id == snapshot.pinned_id:
        parts.append(t("session.pinned"))
    if snapshot.connection != Connection.CONNECTED:
        parts.append(t(f"state.{snapshot.connection}"))
    elif session and (trouble := trouble_of(session)):
        parts.append(t(trouble))
    elif session and (ahead := ahead_of(session)):
        parts.append(t(ahead))
    return " · ".join(parts)


def tooltip_of(snapshot: Snapshot, session: Session | None) -> str:
    """Also the menu's first row."""
    return " · ".join(filter(None, (headline_of(snapshot, session), attention_elsewhere(snapshot, session))))
