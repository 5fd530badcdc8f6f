"""What fills a session's context, its largest results, and how its size has changed."""

import asyncio

from tray.bridge.context import ContextView
from tray.bridge.wire import Session
from tray.controller import Controller
from tray.i18n import Message, Translator, message
from tray.labels import context as labels
from tray.labels.chart import Chart, chart_of
from tray.labels.intents import Action, Intent
from tray.labels.notes import Note, notice_notes
from tray.state import Snapshot
from ui.history.chart import UsageChart
from ui.history.results import Results
from ui.history.session_filter import SessionFilter
from ui.history.shares import Shares
from ui.panels.notes import Notes
from ui.widgets.actions import Emit, changing_button
from ui.widgets.basics import STRETCH, box, button, column, label, row, scroll_area
from ui.window import Loader, Page


class ContextPage(Page):
    def __init__(self, t: Translator, controller: Controller, sessions: SessionFilter, emit: Emit) -> None:
        super().__init__()
        self._t, self._controller, self._sessions = t, controller, sessions
        self._session_id = ""
        self._answer: ContextView | Message = message("context.loading")
        self._viewer: Loader[ContextView] = Loader(self, controller, self._take_view)
        self._charter: Loader[list[Chart]] = Loader(self, controller, self._take_chart)
        self.total, self.forecast = label(role="title"), label(role="muted", wrap=True)
        self.hand_off = changing_button("link", emit)
        self.shares, self.results, self.chart = Shares(t("context.shares")), Results(t, controller), UsageChart(t)
        self._notes, self.waiting = Notes(emit), label(role="note-good", wrap=True)
        self.take_back = button(t("put_away.take_back_all"), "link", self._take_back)
        waits = row(self.waiting, self.take_back, margins=(10, 7))
        waits.setStretch(0, 1)
        self._waits = box("note-good", waits)
        heading = column(row(self.total, STRETCH, self.hand_off), self.forecast, spacing=2)
        self._top = box("plain", column(heading, self.shares))
        layout = column(self._top, self._notes, self._waits, self.results, self.chart, spacing=12, margins=(4, 8))
        layout.setStretchFactor(self.results, 1)
        layout.addStretch(0)
        scroll = scroll_area()
        scroll.setWidget(box("plain", layout))
        self.setLayout(column(scroll))

    def on_open(self) -> None:
        """Whoever comes from the popover means the current session."""
        self._sessions.chosen = ""
        self.show_snapshot(self._controller.snapshot)

    def on_enter(self) -> None:
        self._viewer.forget()
        self.show_snapshot(self._controller.snapshot)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        session = self._sessions.offer_open(snapshot)
        if session is None or session.id != self._session_id:
            self._session_id = session.id if session else ""
            self._answer = message("context.loading" if session else "state.no_session")
            self._viewer.forget()
            self._charter.forget()
            self.chart.show_chart(None)
        if session and not self.window().isMinimized():
            self._load(session)
        view = self._answer if isinstance(self._answer, ContextView) and self._answer.groups else None
        for widget in (self._top, self.results, self.chart):
            widget.setVisible(view is not None)
        # The view is read again only when the report changes, so it offers no Take back ahead of the report.
        self._waits.setVisible(bool(view and view.waiting and session and session.put_away_waiting))
        if session and view:
            self._show_view(snapshot, session, view)
        self._notes.show_notes([*self._notes_of(session), *notice_notes(snapshot)])

    def _load(self, session: Session) -> None:
        size = session.id, session.pid, session.used_tokens, session.trigger_tokens, session.last
        key = size, session.put_away_waiting, self._controller.snapshot.policy
        self._viewer.want(key, lambda: self._controller.context.view(session.id, labels.MOST_ITEMS))
        self._charter.want(size, lambda: self._chart_of(session))

    def _show_view(self, snapshot: Snapshot, session: Session, view: ContextView) -> None:
        t = self._t
        self.total.setText(t(labels.total_line(view)))
        self.forecast.setText(t(labels.forecast_line(view)))
        intent = Intent.HAND_OFF if labels.can_hand_off(session) else None
        self.hand_off.show_action(Action(t("action.hand_off"), intent, session.id))
        self.shares.show_shares(labels.shares_of(t, view))
        self.results.show_view(session, view)
        price = snapshot.prices.get(session.model_key)
        effect = labels.effect_line(view.waiting_freed_tokens, view.waiting_uncached_tokens, price)
        self.waiting.setText(
            t("put_away.waits_and", waits=message("put_away.waits", count=len(view.waiting)), effect=effect)
        )

    def _notes_of(self, session: Session | None) -> list[Note]:
        t, notes = self._t, []
        if isinstance(self._answer, Message):
            notes.append(Note(t(self._answer)))
        elif not self._answer.groups:
            notes.append(Note(t("context.empty")))
        if session and (line := labels.fixed_part_line(session)):
            notes.append(Note(t(line), "warning"))
        if session and (line := labels.refusal_line(session)):
            offer = Action(t("put_away.last_step"), Intent.PUT_AWAY_LAST_STEP, session.id)
            notes.append(Note(t(line), "error", (offer,)))
        return notes

    async def _chart_of(self, session: Session) -> list[Chart]:
        """Empty before the session's first reply."""
        queries = self._controller.queries
        chart = chart_of(self._t, session, await queries.timeline(session), await asyncio.to_thread(queries.history))
        return [chart] if chart else []

    def _take_view(self, answer: ContextView | Message) -> None:
        self._answer = answer
        if self.isVisible():  # the pages share the session filter
            self.show_snapshot(self._controller.snapshot)

    def _take_chart(self, answer: list[Chart] | Message) -> None:
        self.chart.show_chart(answer[0] if isinstance(answer, list) and answer else None)

    def _take_back(self) -> None:
        self._controller.set_notice(None)
        self._controller.tasks.start(self._controller.context.take_back(self._session_id))
