"""One removed message in plain text, a page at a time, with the button that gives it back to the agent."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget
from shiboken6 import isValid

from tray.bridge.recall import MessagePage
from tray.bridge.wire import Session
from tray.controller import Controller
from tray.i18n import Message, Translator
from tray.labels.recall import heading_of, place_of, send_view, terms_in
from tray.state import Snapshot
from tray.text import plain_text
from ui.theme import colours
from ui.widgets.basics import STRETCH, ElidedLabel, box, button, column, label, plain_tooltip, row
from ui.window import Loader

_MOST_MARKS = 300
_PAGE_LENGTH = 100_000  # as in the bridge's routes/recall.mjs
_BEFORE_A_HIT = 2000
_REPORT_SECONDS = 2


def _sending(session: Session, message_id: int) -> tuple[object, ...]:
    """DSH drops what was waiting when a session closes, so each opening of a session counts as another."""
    return session.id, session.pid, session.loaded_seq, message_id


class MessageReader(QWidget):
    def __init__(self, t: Translator, controller: Controller) -> None:
        super().__init__()
        self._t, self._controller = t, controller
        self._session_id, self._query, self._hit_offset = "", "", 0
        self._later = ""
        self.page: MessagePage | None = None
        self._seen_waiting: set[tuple[object, ...]] = set()
        self._loader: Loader[MessagePage] = Loader(self, controller, self._take)
        self.heading, self.state = ElidedLabel("muted"), ElidedLabel("muted")
        self.text = QPlainTextEdit(readOnly=True, undoRedoEnabled=False)
        self.text.setAccessibleName(t("name.message"))
        flags = Qt.TextInteractionFlag
        self.text.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.place = label(role="muted")
        self.earlier = button(t("action.previous_page"), "link", self._turn_back)
        self.later = button(t("action.next_page"), "link", self._turn_on)
        self._pager = box("plain", row(self.place, STRETCH, self.earlier, self.later, spacing=14))
        self.copy = button(t("action.copy_checkpoint"), "link", self._copy)
        self.send = button("", "small", self._send)
        self.send.setToolTip(plain_tooltip(t("recall.send_explained")))
        top, footer = row(self.heading, self.copy), row(self.send, self.state)
        top.setStretch(0, 1)
        footer.setStretch(1, 1)
        self.later_hint = ElidedLabel("warning")
        self.setLayout(column(top, self.later_hint, self.text, self._pager, footer, spacing=4))
        self.clear()

    def clear(self) -> None:
        self._loader.forget()
        self._show(None, "")

    def open(self, session_id: str, message_id: int, query: str = "", hit_offset: int = 0, later: str = "") -> None:
        """A long message opens at the page that holds the hit. `later` tells of a message that may overrule it."""
        self._later = later
        self._query, self._hit_offset = query, hit_offset
        self._load(session_id, message_id, hit_offset - _BEFORE_A_HIT if hit_offset > _PAGE_LENGTH / 2 else 0)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        session = snapshot.session(self._session_id)
        if session:
            self._seen_waiting |= {_sending(session, each) for each in session.recall_waiting}
        if self.page:
            was_waiting = session is not None and _sending(session, self.page.id) in self._seen_waiting
            view = send_view(self._t, session, self.page, was_waiting=was_waiting)
            self.send.setText(view.label)
            self.send.setEnabled(view.possible)
            self.state.setText(view.state)

    def _load(self, session_id: str, message_id: int, offset: int) -> None:
        if session_id != self._session_id:
            self.clear()
        self._session_id = session_id
        self._loader.forget()
        self._loader.want(None, lambda: self._controller.recall.page(session_id, message_id, offset))

    def _take(self, answer: MessagePage | Message) -> None:
        if isinstance(answer, Message):
            self._show(None, self._t(answer))
            return
        text = plain_text(answer.text)
        self._show(answer, text)
        self._mark(terms_in(text, self._query), self._hit_offset - answer.offset)

    def _show(self, page: MessagePage | None, text: str) -> None:
        self.page = page
        self.text.setExtraSelections([])
        self.text.setPlainText(text)
        self.heading.setText(heading_of(self._t, page) if page else "")
        self.heading.setToolTip(plain_tooltip(self.heading.text()))
        self.later_hint.setText(self._later)
        self.later_hint.setVisible(bool(page and self._later))
        self.place.setText(place_of(self._t, page) if page else "")
        self._pager.setVisible(bool(self.place.text()))
        self.earlier.setEnabled(bool(page and page.offset))
        self.later.setEnabled(bool(page and page.next_offset))
        for widget in (self.copy, self.send, self.state):
            widget.setVisible(page is not None)
        self.show_snapshot(self._controller.snapshot)

    def _mark(self, terms: list[str], hit_position: int) -> None:
        """Marks the terms, and scrolls to the first one's match that is nearest to the hit."""
        document, ground = self.text.document(), QColor(colours().near)
        ground.setAlphaF(0.4)
        matches: list[list[QTextCursor]] = [[] for _ in terms]
        for term, found in zip(terms, matches, strict=True):
            cursor = QTextCursor(document)
            while len(found) < _MOST_MARKS and not (cursor := document.find(term, cursor)).isNull():
                found.append(cursor)
        marks = []
        for cursor in [cursor for found in matches for cursor in found][:_MOST_MARKS]:
            marks.append(QTextEdit.ExtraSelection())
            marks[-1].cursor = cursor
            marks[-1].format.setBackground(ground)
        self.text.setExtraSelections(marks)
        if 0 <= hit_position < document.characterCount():
            starts = (cursor.selectionStart() for found in matches[:1] for cursor in found)
            cursor = QTextCursor(document)
            cursor.setPosition(min(starts, key=lambda start: abs(start - hit_position), default=hit_position))
            self.text.setTextCursor(cursor)
            self.text.centerCursor()

    def _turn_back(self) -> None:
        if self.page:
            self._load(self._session_id, self.page.id, max(self.page.offset - _PAGE_LENGTH, 0))

    def _turn_on(self) -> None:
        if self.page and self.page.next_offset:
            self._load(self._session_id, self.page.id, self.page.next_offset)

    def _copy(self) -> None:
        if self.page:
            self._controller.tasks.start(self._copy_whole(self._session_id, self.page.id))

    async def _copy_whole(self, session_id: str, message_id: int) -> None:
        QGuiApplication.clipboard().setText(await self._controller.recall.whole_text(session_id, message_id))

    def _send(self) -> None:
        if self.page:
            self._controller.set_notice(None)
            self._controller.tasks.start(self._send_and_show(self._session_id, self.page.id))

    async def _send_and_show(self, session_id: str, message_id: int) -> None:
        """A working agent may take the message so soon that no report ever lists it as waiting."""

        def is_waiting(snapshot: Snapshot) -> bool:
            session = snapshot.session(session_id)
            return session is not None and message_id in session.recall_waiting

        await self._controller.recall.send(session_id, message_id)
        await self._controller.store.until(is_waiting, _REPORT_SECONDS)
        if isValid(self) and (session := self._controller.snapshot.session(session_id)):
            self._seen_waiting.add(_sending(session, message_id))
            self.show_snapshot(self._controller.snapshot)
