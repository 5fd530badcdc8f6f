"""Searches and browses the messages that a session's compactions have removed. Nothing here is stored."""

import asyncio

from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QSplitter, QTableView

from tray.bridge.recall import Hit, MessageList
from tray.bridge.wire import Compaction
from tray.controller import Controller
from tray.i18n import Message, Translator, message
from tray.labels.notes import Note, notice_notes
from tray.labels.recall import MessageRow, count_line, hit_card, later_of, message_row
from tray.state import Connection, Snapshot
from ui.history.card_list import CardList
from ui.history.reader import MessageReader
from ui.history.session_filter import SessionFilter
from ui.panels.notes import Notes
from ui.widgets.actions import Emit
from ui.widgets.basics import ElidedLabel, button, column, label, row
from ui.widgets.table import Table
from ui.window import Loader, Page

Listing = tuple[MessageList, list[MessageRow]]
_TYPING_PAUSE_MS = 250
_MOST_HITS = 30
_HITS_WIDTH = 280


class SearchPage(Page):
    def __init__(self, t: Translator, controller: Controller, sessions: SessionFilter, emit: Emit) -> None:
        super().__init__()
        self._t, self._controller, self._sessions = t, controller, sessions
        self._session_id = self._query = ""
        self._compaction: Compaction | None = None
        """The compaction whose messages are listed, or None for all of the session's."""
        self._ids: list[int] = []
        self._lacks_a_source = False
        self._hits: tuple[Hit, ...] = ()
        self._open_id: int | None = None
        self._lister: Loader[Listing] = Loader(self, controller, self._take_listing)
        self._searcher: Loader[tuple[Hit, ...]] = Loader(self, controller, self._take_hits)

        self.field = QLineEdit(placeholderText=t("recall.placeholder"), clearButtonEnabled=True)
        self.field.setAccessibleName(t("recall.placeholder"))
        self.field.setFixedWidth(_HITS_WIDTH)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._search)
        self.field.textChanged.connect(lambda: self._pause.start())
        self.field.returnPressed.connect(self._on_enter_key)
        self.count = ElidedLabel("muted")
        self.show_all = button(t("action.show_all_removed"), "link", lambda: self.browse(None))
        self.hits = CardList(t("name.hits"), body_lines=2)
        self.hits.setFixedWidth(_HITS_WIDTH)
        self.hits.chosen.connect(self._open_hit)
        self.hits.clicked.connect(lambda index: self._open_hit(index.row()))
        self.messages = Table(t("name.removed"), ["" for _ in MessageRow._fields], "")
        self.messages.horizontalHeader().hide()
        self.messages.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.messages.selectionModel().currentRowChanged.connect(self._on_row_chosen)
        self.reader = MessageReader(t, controller)
        self._split = QSplitter(childrenCollapsible=False, handleWidth=10)
        self._split.addWidget(self.messages)
        self._split.addWidget(self.reader)
        self.reason = label(role="muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._notes = Notes(emit)
        top, body = row(self.field, self.count, self.show_all, spacing=10), row(self.hits, self._split, spacing=10)
        top.setStretchFactor(self.count, 1)
        body.addWidget(self.reason)
        layout = column(8, top, body, self._notes, spacing=6)
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)
        self._arrange()

    def on_open(self) -> None:
        """Whoever comes from the popover means the current session."""
        self._sessions.chosen = self._sessions.last_read = ""
        self.start_search()

    def start_search(self) -> None:
        self._compaction = None
        self.show_snapshot(self._controller.snapshot)
        self.field.setFocus()
        self.field.selectAll()

    def browse(self, compaction: Compaction | None) -> None:
        self.field.clear()
        self._compaction = compaction
        self._search()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        session_id = self._sessions.offer_any(snapshot)
        if session_id != self._session_id:
            self._session_id, self._open_id = session_id, None
            self._take_listing(message("recall.loading"))
        if self._compaction and (self._query or self._compaction.session_id != session_id):
            self._compaction = None
        self.show_all.setVisible(self._compaction is not None)
        if session_id and snapshot.connection == Connection.CONNECTED:
            self._load(snapshot)
        else:
            self._lister.forget()
            self._take_listing(message("session.none" if snapshot.connection == "connected" else "recall.needs_dsh"))
        self.reader.show_snapshot(snapshot)
        self._show_notes(snapshot)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Escape ends a search before it closes the window."""
        if event.key() == Qt.Key.Key_Escape and self.field.text():
            self.field.clear()
            self.field.setFocus()
        else:
            event.ignore()

    def _show_notes(self, snapshot: Snapshot) -> None:
        """A search tells of a deleted source too, and it is said only once."""
        notes = notice_notes(snapshot)
        gone = Note(self._t("recall.sources_deleted"), "warning")
        self._notes.show_notes([gone, *notes] if self._lacks_a_source and gone not in notes else notes)

    def _load(self, snapshot: Snapshot) -> None:
        recall, session_id, query = self._controller.recall, self._session_id, self._query
        session, end_seq = snapshot.session(session_id), self._compaction.end_seq if self._compaction else None
        log = session_id, session and session.last, snapshot.peers

        async def listing() -> Listing:
            listed = await recall.messages(session_id, end_seq)
            return listed, await asyncio.to_thread(lambda: [message_row(self._t, each) for each in listed.messages])

        self._lister.want((log, end_seq, session and session.recall_searches), listing)
        if query:
            self._searcher.want((log, query), lambda: recall.search(session_id, query, _MOST_HITS))
        else:
            self._searcher.forget()

    def _search(self) -> None:
        self._pause.stop()
        if (query := self.field.text().strip()) != self._query:
            self._query = query
            if not query:
                self._take_hits(message("recall.searching"))
            self._arrange()
        if self.isVisible():  # the pages share the session filter
            self.show_snapshot(self._controller.snapshot)

    def _on_enter_key(self) -> None:
        self._search()
        self.hits.setFocus()

    def _arrange(self) -> None:
        """Beside the hits there is less width, so the list of messages moves above the one that is open."""
        has_messages = bool(self._ids)
        self.reason.setVisible(not has_messages)
        self._split.setVisible(has_messages)
        self.hits.setVisible(has_messages and bool(self._query))
        orientation = Qt.Orientation.Vertical if self._query else Qt.Orientation.Horizontal
        if orientation != self._split.orientation() or not has_messages:
            self._split.setOrientation(orientation)
            self._split.setSizes([4000, 6000])

    def _take_listing(self, answer: Listing | Message) -> None:
        listed, rows = (MessageList(()), []) if isinstance(answer, Message) else answer
        self.reason.setText(self._t(answer if isinstance(answer, Message) else "recall.nothing_removed"))
        self.count.setText(count_line(self._t, listed, self._compaction) if rows else "")
        self._lacks_a_source = bool(listed.deleted_sources)
        self._show_notes(self._controller.snapshot)
        ids = [each.id for each in listed.messages]
        is_new, self._ids = ids != self._ids, ids
        self.messages.show_rows(rows)
        self._arrange()
        if not ids:
            self._open_id = None
            self.reader.clear()
            self._searcher.forget()
            self._take_hits(message("recall.searching"))
        elif self._open_id not in ids:
            self.messages.clearSelection()
            self._open_message(ids[0])
        if is_new:
            self._show_place()

    def _take_hits(self, answer: tuple[Hit, ...] | Message) -> None:
        self._hits = () if isinstance(answer, Message) else answer
        self.hits.when_empty = self._t(answer if isinstance(answer, Message) else "recall.no_hits")
        self.hits.show_cards([])
        self.hits.show_cards([hit_card(self._t, each, self._query) for each in self._hits])
        self.hits.choose(0)

    def _open_hit(self, index: int) -> None:
        hit = self._hits[index]
        self._open_message(hit.id, hit.offset, later_of(self._t, hit))
        self._show_place()

    def _open_message(self, message_id: int, offset: int = 0, later: str = "") -> None:
        self._open_id = message_id
        self.reader.open(self._session_id, message_id, self._query, offset, later)

    def _show_place(self) -> None:
        """Puts the open message in the middle of the list, among those that came before and after it."""
        if self._open_id in self._ids:
            self.messages.selectRow(self._ids.index(self._open_id))
            middle = QTableView.ScrollHint.PositionAtCenter
            # The list may only just have been shown, and gets its size when Qt next lays the page out.
            QTimer.singleShot(0, self, lambda: self.messages.scrollTo(self.messages.currentIndex(), middle))

    def _on_row_chosen(self, index: QModelIndex) -> None:
        if index.isValid() and self._ids[index.row()] != self._open_id:
            self._open_message(self._ids[index.row()])
