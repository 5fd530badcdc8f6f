"""The tray menu as data. It is a complete interface, because a click on GNOME opens nothing else."""

from tray.labels.icon import tooltip_of
from tray.labels.intents import Action, Intent
from tray.labels.sessions import title_of, value_of
from tray.settings.policy import Threshold
from tray.settings.thresholds import PERCENT_PRESETS, TOKEN_PRESETS
from tray.state import Connection, Snapshot

_TITLE_LENGTH = 40


def compact_action(snapshot: Snapshot, *, short: bool = False) -> Action:
    """A second click joins the first. Cancelling is a control of its own, so that a double click cannot do it."""
    t, session = snapshot.translator, snapshot.current
    state = "idle" if session is None else "queued" if session.queued else session.state
    text = t(f"compact_{'short' if short else 'button'}.{state}")
    if session is None or not session.started or session.blocked_by == "no_engine" or state == "compacting":
        return Action(text)
    return Action(text, Intent.COMPACT, session.id)


def cancel_action(snapshot: Snapshot) -> Action | None:
    session = snapshot.current
    return (
        Action(snapshot.translator("action.cancel_queued"), Intent.CANCEL_COMPACTION, session.id)
        if session and session.queued
        else None
    )


def menu_of(snapshot: Snapshot) -> tuple[tuple[Action, ...], ...]:
    """Groups of rows."""
    t, session = snapshot.translator, snapshot.current
    sections: list[tuple[Action, ...]] = [(Action(tooltip_of(snapshot)), Action(t("action.open"), Intent.OPEN))]
    if snapshot.connection == Connection.NOT_CONNECTED:
        sections.append((Action(t("action.connect_menu"), Intent.OPEN),))
    if snapshot.installed:
        shown = snapshot.threshold_at(snapshot.applied_target())
        presets = (
            [Threshold(tokens=count) for count in TOKEN_PRESETS]
            if shown.tokens
            else [Threshold(percent=each) for each in PERCENT_PRESETS]
        )
        rows = [Action(value_of(preset), Intent.SET_APPLIED_THRESHOLD, preset, preset == shown) for preset in presets]
        switch = Action(
            t("action.off"), Intent.SET_APPLIED_THRESHOLD, "off" if shown.enabled else "on", not shown.enabled
        )
        sections.append((*rows, switch))
        title = t(title_of(session)) if session else ""
        about = [Action(title if len(title) <= _TITLE_LENGTH else f"{title[:_TITLE_LENGTH]}…")] if session else []
        sections.append((*about, *filter(None, (compact_action(snapshot), cancel_action(snapshot)))))
    sections.append((Action(t("action.history"), Intent.HISTORY), Action(t("action.settings"), Intent.SETTINGS)))
    return (*sections, (Action(t("action.quit"), Intent.QUIT),))
