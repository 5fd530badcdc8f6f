"""The pages of the history window that only show: the usage chart, and the diagnostics."""

import asyncio

from tray.bridge.wire import Session
from tray.controller import Controller
from tray.guard.runner import now_ms
from tray.i18n import Translator
from tray.labels.chart import Chart, chart_of
from tray.labels.numbers import local_time
from tray.labels.reports import GuardRow, breakdown_of, guard_row, usage_of
from tray.state import Snapshot
from ui.history.chart import UsageChart
from ui.history.session_filter import SessionFilter
from ui.widgets.basics import column, label
from ui.widgets.table import Table
from ui.window import Page, fetch


def headings(t: Translator, names: tuple[str, ...]) -> list[str]:
    return [t(f"column.{name}") for name in names]


class ContextPage(Page):
    def __init__(self, t: Translator, controller: Controller, sessions: SessionFilter) -> None:
        super().__init__()
        self._t, self._controller, self._sessions = t, controller, sessions
        self._charted_for: object = None
        self._fetching = False
        self.total, self.parts = label(role="title"), label()
        self._hint = label(t("history.parts_hint"), "muted")
        self.chart = UsageChart(t)
        layout = column(14, self.total, self.parts, self._hint, 14, self.chart, spacing=2)
        layout.setStretchFactor(self.chart, 1)
        self.setLayout(layout)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t, session = self._t, self._sessions.offer_open(snapshot)
        self.total.setText(usage_of(t, session) if session else t("state.no_session"))
        self.parts.setText(breakdown_of(t, session) if session else "")
        self._hint.setVisible(bool(self.parts.text()))
        charted_for = session and (session.id, session.used_tokens, session.trigger_tokens, session.last)
        if charted_for != self._charted_for and not self._fetching:
            self._charted_for, self._fetching = charted_for, True
            fetch(self, self._controller, self._chart_of(session), self._take)

    async def _chart_of(self, session: Session | None) -> Chart | None:
        if session is None:
            return None
        queries = self._controller.queries
        return chart_of(self._t, session, await queries.timeline(session), await asyncio.to_thread(queries.history))

    def _take(self, chart: Chart | None) -> None:
        self._fetching = False
        self.chart.show_chart(chart)
        if self.isVisible():  # the pages share the session filter
            self.show_snapshot(self._controller.snapshot)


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
