"""The threshold's controls, and the words for what a change would do before it is made."""

from dataclasses import dataclass
from typing import Protocol

from tray.bridge.wire import Session
from tray.i18n import Message, Translator, message
from tray.labels.effects import effect_at, effect_of, scope_of, would_compact
from tray.labels.intents import Action, Intent
from tray.labels.numbers import full_count, short_count
from tray.labels.projects import folder_name
from tray.labels.sessions import entry_text, fired_percent, fired_value, threshold_of, value_of, window_limit
from tray.labels.usage import used_of
from tray.settings.policy import Scope, Target, Threshold
from tray.settings.thresholds import PERCENT, Change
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
    """The controls show where the session on screen fires, so that they never contradict the title."""

    threshold: Threshold
    knob: float | None
    """The percent of the window at which the threshold fires, or would fire once it is switched on."""
    highest: int
    """The slider's end. Beyond it, every value fires at the same place."""
    preset: int | None
    trigger: str
    scope: str
    scopes: tuple[tuple[Action, ...], ...]
    target: Target
    session: Session | None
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
    if session and (why := window_limit(session)):
        return _limit_hint(snapshot, session, why)
    if stored == Threshold() or (session and session.threshold.scope == "dsh"):
        return Hint(t("threshold.dsh_own"))
    if not stored.enabled:
        return Hint()
    return Hint(t("threshold.in_tokens" if stored.tokens else "threshold.in_percent", value=value_of(stored)))


def hint_for(t: Translator, session: Session, threshold: Threshold, advise: Advise) -> Hint:
    """For a value that is under the pointer, or is being typed."""
    effect = effect_of(session, threshold)
    if effect is None:
        return Hint()
    trigger = effect.trigger_tokens
    value = fired_value(session, threshold, trigger) if effect.limited else value_of(threshold)
    advice = advise(session, trigger, value, brief=effect.compacts)
    if effect.compacts:
        sizes = {"used": used_of(session), "trigger": short_count(trigger)}
        return Hint(t("threshold.compacts.advice", advice=advice) if advice else t("threshold.compacts", **sizes), True)
    return Hint(t(advice), detail=t("advice.caveat")) if advice else Hint(limit_of(t, session, threshold))


def _scope_choice(t: Translator, session: Session | None, scope: Scope, chosen: Scope) -> Action:
    """A scope that a narrower one hides from this session is changed in Settings, where its own value is shown."""
    project = session.project if session else None
    label = t(f"scope.{scope}") + (f" · {folder_name(project)}" if scope == "project" and project else "")
    reported = [each for each in session.threshold_scopes if each.scope == scope] if session else []
    if scope != chosen and reported and not any(each.reaches for each in reported):
        return Action(t("scope.in_settings", scope=label), Intent.SETTINGS, "compaction", False)
    possible = {"global": True, "project": project}.get(scope, session)
    return Action(label, Intent.CHOOSE_SCOPE if possible else None, scope, scope == chosen)


def _scope_menu(snapshot: Snapshot, session: Session | None, target: Target) -> tuple[tuple[Action, ...], ...]:
    t, scope = snapshot.translator, scope_of(session, target)
    choices = tuple(_scope_choice(t, session, each, target.scope) for each in _SCOPES)
    if target.scope == "global" or scope is None or not scope.is_set:
        return (choices,)
    label = change_label(t, t("scope.clear", scope=message(f"title.{target.scope}")), session, "default", target)
    return choices, (Action(label, Intent.CLEAR_OVERRIDE, target),)


def _trigger_under(session: Session | None, threshold: Threshold, *, is_in_force: bool) -> int | None:
    if session and is_in_force and session.trigger_tokens:
        return session.trigger_tokens
    effect = effect_of(session, threshold) if threshold.tokens or PERCENT.accepts(threshold.percent) else None
    return effect.trigger_tokens if effect else None


def controls_of(snapshot: Snapshot, session: Session | None, target: Target) -> ControlsView:
    t, preview, stored = snapshot.translator, snapshot.preview_percent, threshold_of(snapshot, session)
    threshold = Threshold(percent=preview) if preview else stored
    trigger = _trigger_under(session, threshold, is_in_force=preview is None)
    knob: float | None = threshold.percent
    percent, number = threshold.percent, value_of(threshold)
    if session and session.window_tokens and trigger:
        knob, percent = 100 * trigger / session.window_tokens, fired_percent(session, trigger)
        number = full_count(trigger)
    limited_from = session.choices.percent.limited_from if session and session.choices else None
    warns = not stored.enabled and would_compact(session, "on", target)
    switch_warning = t("threshold.switch_compacts") if warns else ""
    return ControlsView(
        threshold=threshold,
        knob=knob,
        highest=limited_from or PERCENT.max,
        preset=percent if threshold.enabled else None,
        trigger=number if threshold.enabled else entry_text(t, threshold),
        scope=t(f"scope.{target.scope}"),
        scopes=_scope_menu(snapshot, session, target),
        target=target,
        session=session,
        previewing=preview is not None,
        hint=Hint(switch_warning, True) if warns else _resting_hint(snapshot, session, stored),
        switch_warning=switch_warning,
    )
