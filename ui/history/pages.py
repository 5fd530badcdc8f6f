"""The diagnostics page of the history window, and the headings of that window's tables."""

from tray.guard.runner import now_ms
from tray.i18n import Translator
from tray.labels.numbers import local_time
from tray.labels.reports import GuardRow, guard_row
from tray.state import Snapshot
from ui.widgets.basics import column, label
from ui.widgets.table import Table
from ui.window import Page


def headings(t: Translator, names: tuple[str, ...]) -> list[str]:
    return [t(f"column.{name}") for name in names]


class DiagnosticsPage(Page):
    """The guard's report, above the notifications since the app started."""

    def __init__(self, t: Translator) -> None:
        super().__init__()
        self.guard = Table(t("history.guard"), headings(t, GuardRow._fields), t("state.no_session"))
        self.alerts = Table(
            t("history.alerts"), headings(t, ("time", "notification", "details")), t("history.no_alerts"), 340
        )
        explained = label(t("settings.guard_intro"), "muted", wrap=True)
        guard_heading, alerts_heading = label(t("history.guard"), "heading"), label(t("history.alerts"), "heading")
        self.setLayout(column(12, guard_heading, explained, self.guard, 10, alerts_heading, self.alerts, spacing=2))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t = snapshot.translator
        self.guard.show_rows([guard_row(snapshot, session, now_ms()) for session in snapshot.sessions])
        self.alerts.show_rows(
            [(local_time(alert.at), t(alert.heading), t(alert.body)) for alert in reversed(snapshot.alerts)]
        )
