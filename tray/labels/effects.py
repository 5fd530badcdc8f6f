"""Looks up what a change of the threshold would do. The bridge works that out, and puts it in each report."""

from typing import NamedTuple

from tray.bridge.wire import ScopeThreshold, Session
from tray.settings.policy import Target, Threshold
from tray.settings.thresholds import PERCENT, Change


class Effect(NamedTuple):
    trigger_tokens: int
    limited: bool
    """Whether the window holds the trigger below the value."""
    compacts: bool


def effect_of(session: Session | None, threshold: Threshold) -> Effect | None:
    """If this value ruled the session. None where nothing can fire, or where the bridge is too old to say."""
    value = threshold.tokens or threshold.percent
    if session is None or session.choices is None or session.ceiling_tokens is None or value is None:
        return None
    bounds = session.choices.tokens if threshold.tokens else session.choices.percent
    limited = bounds.limited_from is not None and value >= bounds.limited_from
    unlimited = threshold.tokens or bounds.triggers[value - PERCENT.min]
    return Effect(session.ceiling_tokens if limited else unlimited, limited, value <= (bounds.compacts_up_to or 0))


def scope_of(session: Session | None, target: Target) -> ScopeThreshold | None:
    """None for a scope that does not cover this session."""
    scopes = session.threshold_scopes if session else ()
    return next((each for each in scopes if (each.scope, each.owner or "") == (target.scope, target.key)), None)


def effect_at(session: Session | None, threshold: Threshold, target: Target) -> Effect | None:
    """None too where a narrower scope shields the session from this one."""
    scope = scope_of(session, target)
    return effect_of(session, threshold) if scope and scope.reaches else None


def would_compact(session: Session | None, change: Change, target: Target) -> bool:
    """Whether this change would put the session over its trigger."""
    if isinstance(change, Threshold):
        effect = effect_at(session, change, target)
        return effect is not None and effect.compacts
    scope = scope_of(session, target)
    return scope is not None and {"on": scope.on_compacts, "default": scope.clear_compacts, "off": False}[change]
