"""What the tray icon shows."""

from dataclasses import dataclass
from typing import Literal

from tray.labels.numbers import icon_count
from tray.labels.sessions import NEAR_SHARE, heading_of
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


def icon_of(snapshot: Snapshot) -> IconView:
    if not snapshot.installed:
        return IconView()
    threshold = snapshot.threshold_at(snapshot.applied_target())
    digits = icon_count(threshold.tokens) if threshold.tokens else str(threshold.percent or "--")
    text = digits if threshold.enabled else "OFF"
    session = snapshot.current
    if snapshot.connection != Connection.CONNECTED:
        return IconView(text)
    if session is None:
        return IconView(text, "normal" if threshold.enabled else "off")
    limit = session.trigger_tokens or session.window_tokens
    fill = round(min((session.used_tokens or 0) / limit, 1) * _BAR_STEPS) / _BAR_STEPS if limit else 0
    if session.state == "compacting":
        return IconView(text, "compacting", 1)
    if not threshold.enabled:
        return IconView(text, "off", fill)
    if session.blocked_by or session.breaker:
        return IconView(text, "trouble", 1)
    return IconView(text, "near" if session.has_reached(NEAR_SHARE) else "normal", fill)


def tooltip_of(snapshot: Snapshot) -> str:
    """Also the menu's first row. It names a threshold alone only when that threshold is in force."""
    t, session = snapshot.translator, snapshot.current
    target = snapshot.applied_target()
    parts = [t(heading_of(snapshot.threshold_at(target)) if snapshot.installed else "title.bare")]
    if target.scope != "global":  # the menu's presets change this scope alone
        parts.append(t(f"title.{target.scope}"))
    if snapshot.connection != Connection.CONNECTED:
        parts.append(t(f"state.{snapshot.connection}"))
    elif session and session.blocked_by not in (None, "off"):
        parts.append(t("title.blocked"))
    elif session and session.breaker:
        parts.append(t("title.paused"))
    return " · ".join(parts)
