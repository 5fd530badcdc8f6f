"""The threshold's controls, and what a change would do before it is made."""

from dataclasses import dataclass
from typing import Protocol

from msgspec.structs import replace

from tray.bridge.wire import Session
from tray.i18n import Message, Translator
from tray.labels.intents import Action, Intent
from tray.labels.numbers import percent_of, short_count
from tray.labels.sessions import value_of, window_limit
from tray.settings.policy import Scope, Target, Threshold
from tray.settings.scopes import resolve
from tray.settings.thresholds import DSH_PERCENT, FIRST_TOKEN_LIMIT, PERCENT, TOKENS, Change
from tray.state import Snapshot

_SCOPES: tuple[Scope, ...] = ("global", "model", "session")


class Advise(Protocol):
    def __call__(self, session: Session, trigger_tokens: int, value: str, *, brief: bool) -> Message | None:
        """Words the trade at this trigger, or None while there is nothing to say."""


@dataclass(frozen=True)
class Hint:
    """The one line under the presets."""

    text: str = ""
    warns: bool = False
    detail: str = ""


@dataclass(frozen=True)
class ControlsView:
    threshold: Threshold
    slider: int
    tokens: int
    """What the token field starts from."""
    scope: str
    scopes: tuple[Action, ...]
    subject: object
    """What a change would act on. When this changes, a half-made one is dropped."""
    affected: Session | None
    """The session on screen, unless a narrower threshold shields it from these controls."""
    previewing: bool
    hint: Hint
    switch_warning: str


def trigger_under(session: Session, threshold: Threshold) -> int | None:
    """The trigger if this threshold applied. The bridge's ceiling bounds it, as it will the real one."""
    can_fire = threshold.enabled and session.blocked_by in (None, "off")
    if not can_fire or session.window_tokens is None or session.ceiling_tokens is None:
        return None
    wanted = threshold.tokens or session.window_tokens * (threshold.percent or DSH_PERCENT) // 100
    return min(wanted, session.ceiling_tokens)


def compacts_under(session: Session, threshold: Threshold) -> bool:
    return replace(session, trigger_tokens=trigger_under(session, threshold)).falls_due_from(session)


def _threshold_after(snapshot: Snapshot, session: Session, change: Change, target: Target) -> Threshold:
    if isinstance(change, Threshold):
        entry: Threshold | None = change
    else:
        entry = None if change == "default" else replace(snapshot.threshold_at(target), enabled=change == "on")
    scopes = snapshot.scopes_from(Target("session", session.id))
    return resolve(lambda scope: entry if scope == target else snapshot.policy.at(scope), scopes).threshold


def would_compact(snapshot: Snapshot, session: Session | None, change: Change, target: Target) -> bool:
    """Whether this change would put the session over its trigger."""
    return session is not None and compacts_under(session, _threshold_after(snapshot, session, change, target))


def _is_ruled_from(snapshot: Snapshot, session: Session, target: Target) -> bool:
    unlikely = Threshold(tokens=1)
    return _threshold_after(snapshot, session, unlikely, target) == unlikely


def _resting_hint(snapshot: Snapshot, session: Session | None) -> Hint:
    t = snapshot.translator
    if session is None:
        return Hint()
    if limit := window_limit(session):
        return Hint(t("threshold.highest", percent=limit.values["percent"]), detail=t(limit))
    if not snapshot.policy.safeguards:
        return Hint(t("tail.none_between_turns"), detail=t("tail.none"))
    tail = session.retain_tokens or session.tail_tokens
    return Hint(t("tail.at_trigger", tail=short_count(tail))) if tail else Hint()


def hint_for(t: Translator, session: Session, threshold: Threshold, advise: Advise) -> Hint:
    """For a value that is under the pointer, or is being typed."""
    trigger = trigger_under(session, threshold)
    if trigger is None:
        return Hint()
    compacts = compacts_under(session, threshold)
    advice = advise(session, trigger, value_of(threshold), brief=compacts)
    if compacts:
        sizes = {"used": short_count(session.used_tokens or 0), "trigger": short_count(trigger)}
        return Hint(t("threshold.compacts.advice", advice=advice) if advice else t("threshold.compacts", **sizes), True)
    return Hint(t(advice), detail=t("advice.caveat")) if advice else Hint()


def controls_of(snapshot: Snapshot, session: Session | None, target: Target) -> ControlsView:
    t, preview, stored = snapshot.translator, snapshot.preview_percent, snapshot.threshold_at(target)
    threshold = Threshold(percent=preview) if preview else stored
    scopes = tuple(
        Action(
            t(f"scope.{scope}"),
            Intent.CHOOSE_SCOPE if session or scope == "global" else None,
            scope,
            scope == target.scope,
        )
        for scope in _SCOPES
    )
    # Each unit starts from the other's nearest value, so that changing the unit changes little.
    window = session.window_tokens if session else None
    percent = percent_of(threshold.tokens, window) if threshold.tokens and window else threshold.percent
    tokens = stored.tokens or (trigger_under(session, replace(stored, enabled=True)) if session else None)
    warns = not stored.enabled and would_compact(snapshot, session, "on", target)
    switch_warning = t("threshold.switch_compacts") if warns else ""
    return ControlsView(
        threshold=threshold,
        slider=min(max(DSH_PERCENT if percent is None else percent, PERCENT.min), PERCENT.max),
        tokens=min(max(tokens or FIRST_TOKEN_LIMIT, TOKENS.min), TOKENS.max),
        scope=t(f"scope.{target.scope}"),
        scopes=scopes,
        subject=(session and session.id, target, stored.enabled),
        affected=session if session and _is_ruled_from(snapshot, session, target) else None,
        previewing=preview is not None,
        hint=Hint(switch_warning, True) if warns else _resting_hint(snapshot, session),
        switch_warning=switch_warning,
    )
