"""The numbers around the usage bar."""

from dataclasses import dataclass

from tray.bridge.wire import Session
from tray.i18n import Translator
from tray.labels.numbers import full_count, percent_of, short_count
from tray.labels.sessions import NEAR_SHARE, forecast_of


@dataclass(frozen=True)
class Bar:
    """Shares of the window."""

    used: float = 0
    trigger: float | None = None
    ceiling: float = 1
    near: bool = False
    estimated: bool = False


@dataclass(frozen=True)
class UsageView:
    headline: str
    share: str
    forecast: str
    bar: Bar
    used: str
    trigger: str
    window: str
    spoken: str


def previewed_trigger(session: Session, percent: int) -> int | None:
    """The trigger under a slider that is still held. The bridge's ceiling bounds it, as it will the real one."""
    if session.window_tokens is None or session.ceiling_tokens is None or session.blocked_by not in (None, "off"):
        return None
    return min(session.window_tokens * percent // 100, session.ceiling_tokens)


def usage_of(t: Translator, session: Session) -> UsageView:
    used, window, trigger = session.used_tokens or 0, session.window_tokens, session.trigger_tokens
    roughly = "≈" if session.estimated else ""
    known = session.used_tokens is not None
    bar = Bar(estimated=session.estimated)
    share = t("usage.no_window")
    if window:
        ceiling = (session.ceiling_tokens or window) / window
        bar = Bar(
            min(used / window, 1),
            trigger and trigger / window,
            ceiling,
            session.has_reached(NEAR_SHARE),
            session.estimated,
        )
        share = t("usage.share", percent=percent_of(used, window)) if known else ""
    forecast = forecast_of(session)
    figures = {
        "used": roughly + full_count(used) if known else full_count(None),
        "trigger": t("off") if session.blocked_by == "off" else full_count(trigger),
        "window": full_count(window),
    }
    return UsageView(
        headline=roughly + short_count(used) if known else full_count(None),
        share=share,
        forecast=t("usage.estimate") if session.estimated else t(forecast) if forecast else "",
        bar=bar,
        spoken=t("usage.spoken", **figures),
        **figures,
    )
