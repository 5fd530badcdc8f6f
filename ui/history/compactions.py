"""Every compaction in a table, above the detail of the selected one."""

import asyncio
from contextlib import suppress

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QSplitter

from tray.advice.adviser import own_prices_file
from tray.advice.labels import cost_of
from tray.advice.prices import Prices, read_prices
from tray.bridge.wire import Compaction
from tray.controller import Controller
from tray.i18n import Translator
from tray.labels.history import Entry, EntryRow, entry_row, session_options, with_error_text
from tray.labels.notes import notice_notes
from tray.problems import Problem
from tray.state import Snapshot
from ui.history.detail import EntryDetail
from ui.history.pages import headings
from ui.history.session_filter import SessionFilter
from ui.panels.notes import Notes
from ui.widgets.actions import Emit
from ui.widgets.basics import column
from ui.widgets.table import Table
from ui.window import Page, fetch

Loaded = tuple[list[Entry], Prices]


def _load(controller: Controller) -> Loaded:
    """Newest first."""
    entries: list[Entry] = [*controller.queries.history(), *controller.queries.unused_summaries()]
    prices: Prices = {}
    with suppress(Problem):  # costs are then tokens, and the advice page says why
        prices = read_prices(own_prices_file(controller))
    return sorted(entries, key=lambda entry: entry.at)[::-1], prices


def _identity(entry: Entry) -> object:
    return type(entry), entry.session_id, entry.at


class CompactionsPage(Page):
    def __init__(self, t: Translator, controller: Controller, sessions: SessionFilter, emit: Emit) -> None:
        super().__init__()
        self._t, self._controller, self._sessions = t, controller, sessions
        self._entries: list[Entry] = []
        self._prices: Prices = {}
        self._recorded_ids: list[str] = []
        self._listed: list[Entry] = []
        self._selected: Entry | None = None
        self._loaded_for: object = None
        self._listed_for: object = None
        self._loading = self._opening = False
        self.table = Table(t("history.tab.compactions"), headings(t, EntryRow._fields), t("history.empty"), 230)
        self.table.selectionModel().currentRowChanged.connect(self._on_row_chosen)
        self.detail, self._notes = EntryDetail(t, controller, emit), Notes(emit)
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        split.addWidget(self.table)
        split.addWidget(self.detail)
        split.setSizes([230, 390])
        layout = column(4, split, self._notes)
        layout.setStretchFactor(split, 1)
        self.setLayout(layout)

    def on_open(self) -> None:
        """Whoever comes from the popover or a notification means the current session's latest compaction."""
        self._sessions.chosen, self._opening = "", True
        self.on_enter()

    def on_enter(self) -> None:
        self._loaded_for = None
        self.show_snapshot(self._controller.snapshot)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        # A summary that is dropped unused adds a line, and shows in the snapshot only as the end of `ahead`.
        loaded_for = snapshot.home, snapshot.results, {each.id for each in snapshot.sessions if each.ahead}
        if loaded_for != self._loaded_for and not self._loading:
            self._loaded_for, self._loading = loaded_for, True
            fetch(self, self._controller, asyncio.to_thread(_load, self._controller), self._take)
        self._sessions.offer_all(snapshot, self._recorded_ids)
        listed_for = self._sessions.chosen, {each.id: (each.title, each.last) for each in snapshot.sessions}
        if listed_for != self._listed_for:
            self._listed_for = listed_for
            self._list(snapshot)
        self.detail.setVisible(self._selected is not None)
        if self._selected:
            self.detail.show_entry(snapshot, self._selected)
        self._notes.show_notes(notice_notes(snapshot))

    def _take(self, loaded: Loaded | None) -> None:
        self._entries, self._prices = loaded or ([], {})
        self._recorded_ids = list(dict.fromkeys(entry.session_id for entry in self._entries))
        self._loading, self._listed_for = False, None
        snapshot = self._controller.snapshot
        if self._opening:
            current = snapshot.current and snapshot.current.id
            own = (each for each in self._entries if isinstance(each, Compaction) and each.session_id == current)
            self._selected, self._opening = next(own, None), False
        if self.isVisible():  # the pages share the session filter
            self.show_snapshot(snapshot)

    def _list(self, snapshot: Snapshot) -> None:
        """Keeps the selection on its entry, or else moves it to the newest."""
        chosen, names = self._sessions.chosen, session_options(snapshot, self._recorded_ids)
        wanted = self._selected and _identity(self._selected)
        self._listed = [with_error_text(snapshot, each) for each in self._entries if chosen in ("", each.session_id)]
        self.table.show_rows(
            [entry_row(self._t, each, names[each.session_id], cost_of(each, self._prices)) for each in self._listed]
        )
        index = next((index for index, each in enumerate(self._listed) if _identity(each) == wanted), 0)
        self._selected = self._listed[index] if self._listed else None
        if index != self.table.currentIndex().row():
            self.table.selectRow(index)

    def _on_row_chosen(self, index: QModelIndex) -> None:
        if index.isValid():
            self._selected = self._listed[index.row()]
            self.detail.show_entry(self._controller.snapshot, self._selected)
