"""Every compaction in a list, beside the summary of the selected one."""

import asyncio

from PySide6.QtWidgets import QSplitter

from tray.bridge.wire import Compaction
from tray.controller import Controller
from tray.i18n import Message, Translator
from tray.labels.history import Entry, entry_card, with_error_text
from tray.labels.notes import notice_notes
from tray.labels.session_names import SessionNames
from tray.state import Snapshot
from ui.history.card_list import CardList
from ui.history.detail import EntryDetail
from ui.history.session_filter import SessionFilter
from ui.panels.notes import Notes
from ui.widgets.actions import Emit
from ui.widgets.basics import box, column, row
from ui.widgets.tick_box import TickBox
from ui.window import Loader, Page

_LIST_WIDTH = 220


def _read_entries(controller: Controller) -> list[Entry]:
    """Newest first."""
    entries: list[Entry] = [*controller.queries.history(), *controller.queries.unused_summaries()]
    return sorted(entries, key=lambda entry: entry.at)[::-1]


def _identity(entry: Entry) -> object:
    return type(entry), entry.session_id, entry.at


class CompactionsPage(Page):
    def __init__(self, t: Translator, controller: Controller, sessions: SessionFilter, emit: Emit) -> None:
        super().__init__()
        self._t, self._controller, self._sessions = t, controller, sessions
        self._entries: list[Entry] = []
        self._recorded_ids: list[str] = []
        self._listed: list[Entry] = []
        self._selected: Entry | None = None
        self._listed_for: object = None
        self._opening = False
        self._loader: Loader[list[Entry]] = Loader(self, controller, self._take)
        self.list = CardList(t("history.tab.compactions"))
        self.list.setMinimumWidth(_LIST_WIDTH)
        self.list.chosen.connect(self._on_chosen)
        self.show_unused = TickBox(t("history.show_unused"))
        self.show_unused.toggled.connect(lambda: self.show_snapshot(controller.snapshot))
        self.detail, self._notes = EntryDetail(t, controller, emit), Notes(emit)
        split = QSplitter(childrenCollapsible=False, handleWidth=10)
        split.addWidget(box("plain", column(self.list, row(self.show_unused, margins=(9, 0)), spacing=4)))
        split.addWidget(self.detail)
        split.setSizes([2600, 7400])  # Qt takes these as shares
        layout = column(6, split, self._notes, spacing=6)
        layout.setStretchFactor(split, 1)
        self.setLayout(layout)

    def on_open(self) -> None:
        """Whoever comes from the popover or a notification means the current session's latest compaction."""
        self._sessions.chosen, self._opening = "", True
        self.on_enter()

    def on_enter(self) -> None:
        self._loader.forget()
        self.show_snapshot(self._controller.snapshot)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        # A summary that is dropped unused adds a line, and shows in the snapshot only as the end of `ahead`.
        files = snapshot.home, snapshot.results, {each.id for each in snapshot.sessions if each.ahead}
        self._loader.want(files, lambda: asyncio.to_thread(_read_entries, self._controller))
        self._sessions.offer_all(snapshot, self._recorded_ids)
        names = self._sessions.names(snapshot)
        open_sessions = {each.id: (each.title, each.project, each.last) for each in snapshot.sessions}
        listed_for = self._sessions.chosen, self.show_unused.isChecked(), open_sessions, names.stored
        if listed_for != self._listed_for:
            self._listed_for = listed_for
            self._list(names)
        self.detail.setVisible(self._selected is not None)
        if self._selected:
            self._sessions.last_read = self._selected.session_id
            self.detail.show_entry(names, self._selected)
        self._notes.show_notes(notice_notes(snapshot))

    def _take(self, answer: list[Entry] | Message) -> None:
        entries = [] if isinstance(answer, Message) else answer
        self.list.when_empty = self._t(answer if isinstance(answer, Message) else "history.empty")
        self.list.viewport().update()
        snapshot = self._controller.snapshot
        if entries != self._entries or self._opening:
            self._entries, self._listed_for = entries, None
            self._recorded_ids = list(dict.fromkeys(entry.session_id for entry in entries))
        if self._opening:
            current = snapshot.current and snapshot.current.id
            own = (each for each in entries if isinstance(each, Compaction) and each.session_id == current)
            self._selected, self._opening = next(own, None), False
        if self.isVisible():  # the pages share the session filter
            self.show_snapshot(snapshot)

    def _list(self, names: SessionNames) -> None:
        """Keeps the selection on its entry, or else moves it to the newest."""
        wanted = self._selected and _identity(self._selected)
        entries = [each for each in self._entries if self._sessions.chosen in ("", each.session_id)]
        used = [each for each in entries if isinstance(each, Compaction)]
        self.show_unused.setVisible(len(used) < len(entries))
        shown = entries if self.show_unused.isChecked() else used
        self._listed = [with_error_text(names.snapshot, each) for each in shown]
        self.list.show_cards([entry_card(names, each) for each in self._listed])
        index = next((index for index, each in enumerate(self._listed) if _identity(each) == wanted), 0)
        self._selected = self._listed[index] if self._listed else None
        self.list.choose(index)

    def _on_chosen(self, index: int) -> None:
        self._selected = self._listed[index]
        self.show_snapshot(self._controller.snapshot)
