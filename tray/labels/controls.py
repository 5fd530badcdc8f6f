"""The threshold's controls, and the words for what a change would do before it is made."""

from dataclasses import dataclass
from typing import Protocol

from tray.bridge.wire import Session
from tray.i18n import Message, Translator
from tray.labels.effects import effect_at, effect_of, scope_of, would_compact
from tray.labels.intents import Action, Intent
from tray.labels.numbers import full_count, percent_of, short_count
from tray.labels.projects import folder_name
from tray.labels.sessions import fired_value, threshold_of, value_of, window_limit
from tray.settings.policy import Scope, Target, Threshold
from tray.settings.thresholds import FIRST_TOKEN_LIMIT, PERCENT, TOKENS, Change
from tray.state import Snapshot

_SCOPES: tuple[Scope, ...] = ("global", "project", "model", "session")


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
    limited_from: int | None
    """The lowest percent that the window limits. From there on, every value fires at the same place."""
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


def limit_of(t: Translator, session: Session | None, threshold: Threshold) -> str:
    """Where this value would really fire, if the window limits it."""
    effect = effect_of(session, threshold)
    if session is None or effect is None or not effect.limited:
        return ""
    return t("threshold.highest", value=fired_value(session, threshold, effect.trigger_tokens))


def change_label(t: Translator, label: str, session: Session | None, change: Change, target: Target) -> str:
    """For a row of a menu or a list, which has no line under it to warn in."""
    if would_compact(session, change, target):
        return t("menu.on_compacts" if change == "on" else "menu.compacts", label=label)
    if session and isinstance(change, Threshold) and (effect := effect_at(session, change, target)) and effect.limited:
        return t("threshold.fires_at", label=label, value=fired_value(session, change, effect.trigger_tokens))
    return label


def _limit_hint(snapshot: Snapshot, session: Session, why: Message) -> Hint:
    t, threshold, trigger = snapshot.translator, threshold_of(snapshot, session), session.trigger_tokens or 0
    wanted, fired = value_of(threshold), fired_value(session, threshold, trigger)
    key = "threshold.limited.dsh" if session.threshold.scope == "dsh" else "threshold.limited"
    # Rounding can make the two look the same.
    return Hint(t(key, wanted=wanted, value=full_count(trigger) if fired == wanted else fired), detail=t(why))


def _resting_hint(snapshot: Snapshot, session: Session | None, stored: Threshold) -> Hint:
    t = snapshot.translator
    if session is None:
        return Hint(t("threshold.dsh_own")) if stored == Threshold() else Hint()
    if why := window_limit(session):
        return _limit_hint(snapshot, session, why)
    if not snapshot.policy.safeguards:
        return Hint(t("tail.none_between_turns"), detail=t("tail.none"))
    tail = session.retain_tokens or session.tail_tokens
    return Hint(t("tail.at_trigger", tail=short_count(tail))) if tail and not session.blocked_by else Hint()


def hint_for(t: Translator, session: Session, threshold: Threshold, advise: Advise) -> Hint:
    """For a value that is under the pointer, or is being typed."""
    if not session.threshold_scopes and session.blocked_by in (None, "off"):
        return Hint(t("threshold.no_preview"), True, t("bridge.outdated"))
    effect = effect_of(session, threshold)
    if effect is None:
        return Hint()
    trigger = effect.trigger_tokens
    value = fired_value(session, threshold, trigger) if effect.limited else value_of(threshold)
    advice = advise(session, trigger, value, brief=effect.compacts)
    if effect.compacts:
        sizes = {"used": short_count(session.used_tokens or 0), "trigger": short_count(trigger)}
        return Hint(t("threshold.compacts.advice", advice=advice) if advice else t("threshold.compacts", **sizes), True)
    return Hint(t(advice), detail=t("advice.caveat")) if advice else Hint(limit_of(t, session, threshold))


def _scope_choice(t: Translator, session: Session | None, scope: Scope, chosen: Scope) -> Action:
    project = session.project if session else None
    possible = {"global": True, "project": project}.get(scope, session)
    label = t(f"scope.{scope}") + (f" · {folder_name(project)}" if scope == "project" and project else "")
    return Action(label, Intent.CHOOSE_SCOPE if possible else None, scope, scope == chosen)


def _stored_at(snapshot: Snapshot, session: Session | None, target: Target) -> Threshold:
    scope = scope_of(session, target)
    return Threshold(scope.enabled, scope.percent, scope.tokens) if scope else snapshot.threshold_at(target)


def controls_of(snapshot: Snapshot, session: Session | None, target: Target) -> ControlsView:
    t, preview, stored = snapshot.translator, snapshot.preview_percent, _stored_at(snapshot, session, target)
    threshold = Threshold(percent=preview) if preview else stored
    scopes = tuple(_scope_choice(t, session, scope, target.scope) for scope in _SCOPES)
    scope = scope_of(session, target)
    affected = session if (scope.reaches if scope else target == snapshot.target_of(session)) else None
    # Each unit starts from the other's nearest value, so that changing the unit changes little.
    window = session.window_tokens if session else None
    percent = percent_of(threshold.tokens, window) if threshold.tokens and window else threshold.percent
    effect = effect_of(session, Threshold(percent=_on_slider(stored.percent)))
    tokens = stored.tokens or (effect.trigger_tokens if effect else session and session.trigger_tokens)
    warns = not stored.enabled and would_compact(session, "on", target)
    switch_warning = t("threshold.switch_compacts") if warns else ""
    return ControlsView(
        threshold=threshold,
        slider=_on_slider(percent),
        limited_from=affected.choices.percent.limited_from if affected and affected.choices else None,
        tokens=min(max(tokens or FIRST_TOKEN_LIMIT, TOKENS.min), TOKENS.max),
        scope=t(f"scope.{target.scope}"),
        scopes=scopes,
        subject=(session and session.id, target, stored.enabled),
        affected=affected,
        previewing=preview is not None,
        hint=Hint(switch_warning, True) if warns else _resting_hint(snapshot, session, stored),
        switch_warning=switch_warning,
    )


def _on_slider(percent: int | None) -> int:
    """DSH's own threshold can lie outside the slider's range, or be unknown."""
    return PERCENT.max if percent is None else min(max(percent, PERCENT.min), PERCENT.max)
