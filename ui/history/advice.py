"""What a session has cost, and what it would have cost at each preset."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLabel
from shiboken6 import isValid

from tray.advice.adviser import Adviser
from tray.advice.chart import cost_chart
from tray.advice.choice import Option, recommended
from tray.advice.compaction_costs import CostLine, compaction_costs, cost_line
from tray.advice.estimate import Estimate
from tray.advice.labels import amount_of, prices_line, subagents_line, switch_line, unused_line, verdict_of
from tray.controller import Controller
from tray.i18n import Translator, message
from tray.labels.history import apply_action
from tray.labels.notes import Note, notice_notes
from tray.labels.numbers import short_count
from tray.settings.prices import start_own_file
from tray.state import Snapshot
from ui.history.cost_chart import CostChartView
from ui.history.pages import headings
from ui.history.session_filter import SessionFilter
from ui.panels.notes import Notes
from ui.widgets.actions import Emit, changing_button
from ui.widgets.basics import STRETCH, box, button, column, label, row, scroll_area
from ui.widgets.table import Table
from ui.window import Page

_ROWS_IN_VIEW = 12
_FIGURES = ("usage.spent", "usage.cache_hit", "usage.cache_miss", "usage.output")


class AdvicePage(Page):
    def __init__(self, t: Translator, controller: Controller, sessions: SessionFilter, emit: Emit) -> None:
        super().__init__()
        self._t, self._controller, self._sessions = t, controller, sessions
        self._adviser = Adviser(controller, self._redraw, with_subagents=True)
        self._estimate: Estimate | None = None
        self._pick: Option | None = None
        self.figures: dict[str, QLabel] = {name: label(role="title") for name in _FIGURES}
        tiles = (column(label(t(name), "muted"), self.figures[name], spacing=0, margins=(14, 10)) for name in _FIGURES)
        self._remarks, self._prices = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.edit_prices = button(t("action.edit_prices"), "link", lambda: controller.tasks.start(self._edit_prices()))
        prices = row(self._prices, self.edit_prices)
        prices.setStretch(0, 1)
        self._spent = box(
            "plain", column(row(*(box("card", each) for each in tiles), spacing=10), self._remarks, prices)
        )
        self.chart, self._notes = CostChartView(t), Notes(emit)
        self.verdict, self._switch = label(wrap=True), label(role="muted", wrap=True)
        caveat = label(t("advice.caveat"), "muted", wrap=True)
        self.apply = changing_button("small", emit)
        verdict = row(self.verdict, self.apply, spacing=12)
        verdict.setStretch(0, 1)
        self._options = box(
            "plain", column(label(t("advice.chart"), "heading"), verdict, self._switch, self.chart, caveat)
        )
        self.compactions = Table(t("advice.each"), headings(t, CostLine._fields), "")
        explained = label(t("advice.lost_cache"), "muted", wrap=True)
        self._each = box("plain", column(label(t("advice.each"), "heading"), explained, self.compactions, spacing=4))
        scroll = scroll_area()
        scroll.setWidget(
            box("plain", column(14, self._spent, self._notes, self._options, self._each, STRETCH, spacing=16))
        )
        self.setLayout(column(scroll))

    def on_enter(self) -> None:
        self._adviser.expire()
        self._redraw()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t, session = self._t, self._sessions.offer_open(snapshot)
        estimate = self._adviser.estimate(session) if session else None
        if estimate is not self._estimate:
            self._estimate = estimate
            self._show_estimate(estimate)
        self._spent.setVisible(estimate is not None)
        self._options.setVisible(self.chart.chart is not None)
        self._each.setVisible(bool(self.compactions.rows()))
        self.apply.setVisible(self._pick is not None)
        if session and self._pick:
            self.apply.show_action(apply_action(t, session, min(self._pick.percents)))
        switch = switch_line(estimate, session.model_key) if estimate and session else None
        self._switch.setText(t(switch) if switch else "")
        self._switch.setVisible(switch is not None)
        notes = notice_notes(snapshot)
        if snapshot.prices_problem:
            notes.append(Note(t(snapshot.prices_problem), "error"))
        if session is None:
            notes.append(Note(t("state.no_session")))
        elif self._adviser.problem:
            notes.append(Note(t(self._adviser.problem), "error"))
        elif estimate is None:
            notes.append(Note(t("advice.loading")))
        if estimate and not estimate.can_tell():
            notes.append(Note(t("advice.too_short")))
        self._notes.show_notes(notes)

    def _show_estimate(self, estimate: Estimate | None) -> None:
        t = self._t
        self._pick = recommended(estimate) if estimate else None
        self.chart.show_chart(cost_chart(t, estimate) if estimate else None)
        lines = [cost_line(t, each, estimate.currency) for each in compaction_costs(estimate)] if estimate else []
        self.compactions.show_rows(lines[::-1])
        self.compactions.fit_height(_ROWS_IN_VIEW)
        if estimate is None:
            return
        tokens, verdict = estimate.spent.tokens, verdict_of(estimate)
        remarks = [t(line) for line in (unused_line(estimate), subagents_line(estimate)) if line]
        self.verdict.setText(t(verdict) if verdict else "")
        counts = map(short_count, (tokens.cache_hit, tokens.cache_miss, tokens.output))
        for figure, text in zip(self.figures.values(), (t(amount_of(estimate, estimate.spent)), *counts), strict=True):
            figure.setText(text)
        self._remarks.setText("\n".join(remarks))
        self._remarks.setVisible(bool(remarks))
        self._prices.setText(t(prices_line(estimate)))

    def _redraw(self) -> None:
        if isValid(self) and self.isVisible():  # the pages share the session filter
            self.show_snapshot(self._controller.snapshot)

    async def _edit_prices(self) -> None:
        file = self._controller.store.prices_file
        start_own_file(file, self._estimate.models if self._estimate else ())
        self._controller.set_notice(message("advice.editing", path=file))
        QDesktopServices.openUrl(QUrl.fromLocalFile(file))
