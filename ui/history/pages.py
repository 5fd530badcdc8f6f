"""The pages of the history window."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit

from tray.bridge.wire import Compaction, Sample
from tray.controller import Controller
from tray.guard.runner import now_ms
from tray.i18n import Translator
from tray.labels.chart import chart_of
from tray.labels.intents import Action, Intent
from tray.labels.notes import notice_notes
from tray.labels.numbers import local_time
from tray.labels.reports import GuardRow, HistoryRow, breakdown_of, guard_row, history_row, last_result_of, size_of
from tray.labels.view import session_choices, session_view
from tray.problems import Problem
from tray.state import Connection, Snapshot
from ui.history.chart import UsageChart
from ui.panels.notes import Notes
from ui.panels.session import SessionPicker
from ui.widgets.actions import Emit, changing_button
from ui.widgets.basics import STRETCH, button, column, label, row
from ui.widgets.table import Table
from ui.window import Page, fetch


def _headings(t: Translator, names: tuple[str, ...]) -> list[str]:
    return [t(f"column.{name}") for name in names]


class CompactionsPage(Page):
    def __init__(self, t: Translator, controller: Controller, emit: Emit) -> None:
        super().__init__()
        self._t, self._controller = t, controller
        self._records: list[Compaction] = []
        self._listed_for: object = None
        self._charted_for: object = None
        self._fetching = False
        self._picker = SessionPicker(t, lambda: session_choices(controller.snapshot), emit)
        self.chart = UsageChart(t)
        self.table = Table(t("history.tab.compactions"), _headings(t, HistoryRow._fields), t("history.empty"))
        self.table.selectionModel().selectionChanged.connect(lambda *_: self._show_undo())
        self._notes, self.undo = Notes(emit), changing_button("button", emit)
        footer = row(label(t("undo.explain"), "muted", wrap=True), self.undo, spacing=14)
        footer.setStretch(0, 1)
        self.setLayout(column(12, self._picker, self.chart, self.table, self._notes, footer, spacing=10))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        session = snapshot.current
        listed_for = snapshot.home, snapshot.results, {each.id: each.title for each in snapshot.sessions}
        if listed_for != self._listed_for:
            self._listed_for = listed_for
            self._records = self._history()
            self.table.show_rows([history_row(snapshot, record) for record in self._records])
        self._picker.show_view(session_view(snapshot))
        self.chart.setVisible(session is not None)
        charted_for = session and (session.id, session.used_tokens, session.trigger_tokens, session.last)
        if session and charted_for != self._charted_for and not self._fetching:
            self._charted_for, self._fetching = charted_for, True

            def take(samples: list[Sample] | None) -> None:
                self._fetching = False
                self.chart.show_chart(chart_of(self._t, session, samples or [], self._records))
                self.show_snapshot(self._controller.snapshot)

            fetch(self, self._controller, self._controller.queries.timeline(session), take)
        self._notes.show_notes(notice_notes(snapshot))
        self._show_undo()

    def _history(self) -> list[Compaction]:
        try:
            return self._controller.queries.history()[::-1]
        except Problem as problem:
            self._controller.set_notice(problem.message, "error")
            return []

    def _show_undo(self) -> None:
        chosen = [self._records[index.row()] for index in self.table.selectionModel().selectedRows()]
        possible = chosen and chosen[0].ok and self._controller.snapshot.connection == Connection.CONNECTED
        text = self._t("action.undo_selected")
        self.undo.show_action(Action(text, Intent.UNDO, chosen[0]) if possible else Action(text))


class ResultPage(Page):
    def __init__(self, t: Translator, controller: Controller, emit: Emit) -> None:
        super().__init__()
        self._t, self._controller = t, controller
        self._shown_for: object = None
        self._picker = SessionPicker(t, lambda: session_choices(controller.snapshot), emit)
        self.total, self.parts, self._last = label(role="title"), label(), label(role="muted", wrap=True)
        self.text = QPlainTextEdit(readOnly=True, placeholderText=t("history.checkpoint"))
        self.text.setAccessibleName(t("name.checkpoint"))
        self.reveal = button(t("action.show_checkpoint"), "button", self._fetch)
        self.copy = button(
            t("action.copy"), "button", lambda: QGuiApplication.clipboard().setText(self.text.toPlainText())
        )
        self._notes = Notes(emit)
        self._hint = label(t("history.parts_hint"), "muted")
        sizes = column(self.total, self.parts, self._hint, spacing=2)
        parts = self._picker, sizes, self._last, row(self.reveal, self.copy, STRETCH), self.text, self._notes
        self.setLayout(column(12, *parts, spacing=10))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t, session = self._t, snapshot.current
        self._picker.show_view(session_view(snapshot))
        self.total.setText(size_of(t, session) if session else t("state.no_session"))
        self.parts.setText(breakdown_of(t, session) if session else "")
        self._hint.setVisible(bool(self.parts.text()))
        self._last.setText(last_result_of(snapshot, session) if session else "")
        self._notes.show_notes(notice_notes(snapshot))
        shown_for = session and (session.id, session.compacted_seq)
        if shown_for != self._shown_for:
            self._shown_for = shown_for
            self._take("")
        self.reveal.setEnabled(bool(session and session.compacted_seq))
        self.copy.setEnabled(not self.text.document().isEmpty())

    def _fetch(self) -> None:
        asked_for = self._shown_for
        fetch(
            self,
            self._controller,
            self._controller.queries.latest_checkpoint(),
            lambda text: self._take(text) if asked_for == self._shown_for else None,
        )

    def _take(self, text: str | None) -> None:
        self.text.setPlainText(text or "")
        self.copy.setEnabled(bool(text))


class GuardPage(Page):
    def __init__(self, t: Translator, controller: Controller, emit: Emit) -> None:
        super().__init__()
        self.table = Table(t("history.tab.guard"), _headings(t, GuardRow._fields), t("state.no_session"))
        self.setLayout(column(8, self.table, label(t("settings.guard_intro"), "muted", wrap=True)))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.table.show_rows([guard_row(snapshot, session, now_ms()) for session in snapshot.sessions])


class AlertsPage(Page):
    def __init__(self, t: Translator, controller: Controller, emit: Emit) -> None:
        super().__init__()
        self.table = Table(
            t("history.tab.alerts"), _headings(t, ("time", "notification", "details")), t("history.no_alerts"), 340
        )
        self.setLayout(column(8, self.table))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t = snapshot.translator
        self.table.show_rows(
            [(local_time(alert.at), t(alert.heading), t(alert.body)) for alert in reversed(snapshot.alerts)]
        )
