"""The numbers around the usage bar."""

from dataclasses import dataclass

from tray.bridge.wire import Session
from tray.i18n import Translator
from tray.labels.activity import ahead_of
from tray.labels.numbers import full_count, percent_of, short_count
from tray.labels.sessions import forecast_of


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
    forecast_detail: str
    bar: Bar
    used: str
    trigger: str
    window: str
    spoken: str


def used_of(session: Session, *, in_full: bool = False) -> str:
    """A guess is marked as one."""
    if session.used_tokens is None:
        return full_count(None)
    return "≈" * session.estimated + (full_count if in_full else short_count)(session.used_tokens)


def bar_of(session: Session) -> Bar:
    window, trigger = session.window_tokens, session.trigger_tokens
    if not window:
        return Bar(estimated=session.estimated)
    return Bar(
        used=min((session.used_tokens or 0) / window, 1),
        trigger=trigger and trigger / window,
        ceiling=(session.ceiling_tokens or window) / window,
        near=session.near,
        estimated=session.estimated,
    )


def _forecast(t: Translator, session: Session) -> tuple[str, str]:
    """What comes next in a few words, and at more length."""
    if ahead := ahead_of(session):
        return t(ahead), t("ahead.detail" if session.draft_origin in (None, "ahead") else "draft.detail")
    if session.just_compacted:
        return t("usage.estimate"), t("usage.estimate.compacted")
    forecast = forecast_of(session)
    if forecast is None and session.estimated:
        return t("usage.estimate"), t("usage.estimate.guess")
    return t(forecast) if forecast else "", ""


def usage_of(t: Translator, session: Session) -> UsageView:
    used, window = session.used_tokens, session.window_tokens
    share = "" if window else t("usage.no_window")
    if window and used is not None:
        percent = "≈" * session.estimated + str(percent_of(used, window))
        share = t("usage.share", percent=percent, window=short_count(window))
    figures = {
        "used": used_of(session, in_full=True),
        "trigger": t("off") if session.blocked_by == "off" else full_count(session.trigger_tokens),
        "window": full_count(window),
    }
    forecast, detail = _forecast(t, session)
    spoken = t("usage.spoken", **figures)
    return UsageView(used_of(session), share, forecast, detail, bar_of(session), spoken=spoken, **figures)
