"""The tray menu as data. It is a complete interface, because a click on GNOME opens nothing else."""

from tray.bridge.wire import Session
from tray.labels.compaction import cancel_action, compact_action
from tray.labels.controls import change_label, controls_of
from tray.labels.icon import tooltip_of
from tray.labels.intents import Action, Intent, ThresholdChange
from tray.labels.session_list import unpin_action
from tray.labels.sessions import threshold_of, title_of, value_of
from tray.settings.policy import Threshold
from tray.settings.thresholds import PERCENT_PRESETS, Change
from tray.state import Connection, Snapshot

Group = tuple[Action, ...]

_TITLE_LENGTH = 40


def _threshold_rows(snapshot: Snapshot, session: Session | None) -> Group:
    t, shown, target = snapshot.translator, threshold_of(snapshot, session), snapshot.target_of(session)

    def row(label: str, change: Change, checked: bool) -> Action:
        label = change_label(t, label, session, change, target)
        return Action(label, Intent.CHANGE_THRESHOLD, ThresholdChange(change, target), checked)

    presets = [Threshold(percent=each) for each in PERCENT_PRESETS]
    lit = controls_of(snapshot, session, target).preset
    switch = row(t("action.off"), "off" if shown.enabled else "on", not shown.enabled)
    return *(row(value_of(preset), preset, preset.percent == lit) for preset in presets), switch


def _session_rows(snapshot: Snapshot, session: Session | None) -> Group:
    t = snapshot.translator
    title = t(title_of(session)) if session else ""
    about = Action(title if len(title) <= _TITLE_LENGTH else f"{title[:_TITLE_LENGTH]}…") if session else None
    cancel = cancel_action(t("action.cancel_compaction"), session)
    return tuple(filter(None, (about, unpin_action(snapshot, session), compact_action(t, session), cancel)))


def menu_of(snapshot: Snapshot, session: Session | None) -> tuple[Group, ...]:
    t = snapshot.translator
    groups: list[Group] = [(Action(tooltip_of(snapshot, session)), Action(t("action.open"), Intent.OPEN))]
    if snapshot.connection == Connection.NOT_CONNECTED:
        groups.append((Action(t("action.connect_menu"), Intent.OPEN),))
    if snapshot.installed:
        groups += _threshold_rows(snapshot, session), _session_rows(snapshot, session)
    groups.append((Action(t("action.history"), Intent.HISTORY), Action(t("action.settings"), Intent.SETTINGS)))
    return *groups, (Action(t("action.quit"), Intent.QUIT),)
