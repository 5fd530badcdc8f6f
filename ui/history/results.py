"""The largest results in a context, beside the text of one, with the button that puts them away."""

from collections.abc import Coroutine
from datetime import UTC, datetime
from typing import Any

from PySide6.QtCore import QItemSelectionModel
from PySide6.QtWidgets import QPlainTextEdit, QSplitter, QTableView, QWidget

from tray.bridge.context import ContextItem, ContextView, PutAway
from tray.bridge.wire import Session
from tray.controller import Controller
from tray.i18n import Message, Translator, message
from tray.labels.context import ItemRow, effect_line, item_row
from tray.text import plain_text
from ui.history.pages import headings
from ui.widgets.basics import ElidedLabel, button, column, label, plain_tooltip, row
from ui.widgets.table import Table
from ui.window import Loader


class Results(QWidget):
    def __init__(self, t: Translator, controller: Controller) -> None:
        super().__init__()
        self._t, self._controller = t, controller
        self._session: Session | None = None
        self._view: ContextView | None = None
        self._items: tuple[ContextItem, ...] = ()
        self._is_filling = False
        self._reader: Loader[str] = Loader(self, controller, self._show_text)
        self._previewer: Loader[PutAway] = Loader(self, controller, self._show_preview)
        self.table = Table(t("context.largest"), headings(t, ItemRow._fields), t("context.no_items"))
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.table.selectionModel().selectionChanged.connect(self._show_choice)
        self.text = QPlainTextEdit(readOnly=True, undoRedoEnabled=False, placeholderText=t("context.read_hint"))
        self.text.setAccessibleName(t("context.text"))
        split = QSplitter(childrenCollapsible=False, handleWidth=10)
        split.setMinimumHeight(150)
        split.addWidget(self.table)
        split.addWidget(self.text)
        split.setSizes([5000, 5000])  # Qt takes these as shares
        self.put_away, self.effect = button("", "small", self._put_away), ElidedLabel("muted")
        self.put_away.setToolTip(plain_tooltip(t("put_away.explained")))
        self.take_back = button(t("put_away.take_back"), "link", self._take_back)
        footer = row(self.put_away, self.take_back, self.effect, spacing=10)
        footer.setStretchFactor(self.effect, 1)
        layout = column(label(t("context.largest"), "heading"), split, footer, spacing=6)
        layout.setStretchFactor(split, 1)
        self.setLayout(layout)

    def show_view(self, session: Session, view: ContextView) -> None:
        """The choice stays on its results while the list changes."""
        is_same_session = self._session is not None and self._session.id == session.id
        chosen = {item.id for item in self._chosen()} if is_same_session else set()
        is_new_order = not is_same_session or [each.id for each in view.items] != [each.id for each in self._items]
        self._session, self._view, self._items = session, view, view.items
        self._is_filling, now = True, datetime.now(UTC)
        self.table.show_rows([item_row(self._t, item, now) for item in view.items])
        if is_new_order:
            self.table.clearSelection()
            flags = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows
            for index in (index for index, item in enumerate(view.items) if item.id in chosen):
                self.table.selectionModel().setCurrentIndex(self.table.model().index(index, 0), flags)
        self._is_filling = False
        self._show_choice()

    def _chosen(self) -> list[ContextItem]:
        """In the order in which they were chosen."""
        return [self._items[index.row()] for index in self.table.selectionModel().selectedRows()]

    def _chosen_ids(self, *, waiting: bool) -> list[int]:
        return [item.id for item in self._chosen() if item.waiting == waiting]

    def _show_choice(self) -> None:
        session, view, actions = self._session, self._view, self._controller.context
        if self._is_filling or session is None or view is None:
            return
        if chosen := self._chosen():
            self._reader.want((session.id, chosen[-1].id), lambda: actions.text_of(session.id, chosen[-1].id))
        else:
            self._reader.forget()
            self.text.clear()
        ids, blocked = self._chosen_ids(waiting=False), view.put_away_blocked
        self.put_away.setText(self._t("put_away.action_count", count=len(ids)) if ids else self._t("put_away.action"))
        self.take_back.setVisible(bool(self._chosen_ids(waiting=True)))
        if ids and not blocked:
            self.put_away.setEnabled(True)
            self._previewer.want((session.id, ids, view), lambda: actions.preview(session.id, ids))
        else:
            self.put_away.setEnabled(False)
            self._previewer.forget()
            self._show_preview(message(f"put_away.refused.{blocked}" if blocked else "context.choose"))

    def _show_text(self, answer: str | Message) -> None:
        self.text.setPlainText(plain_text(answer) if isinstance(answer, str) else self._t(answer))

    def _show_preview(self, answer: PutAway | Message) -> None:
        if isinstance(answer, PutAway):
            price = self._controller.snapshot.prices.get(self._session.model_key if self._session else "")
            answer = effect_line(answer.freed_tokens, answer.uncached_tokens, price)
        self.effect.setText(self._t(answer))
        self.effect.setToolTip(plain_tooltip(self.effect.text()))

    def _put_away(self) -> None:
        if self._session:
            self._start(self._controller.context.put_away(self._session.id, self._chosen_ids(waiting=False)))
            self.table.clearSelection()

    def _take_back(self) -> None:
        if self._session:
            self._start(self._controller.context.take_back(self._session.id, self._chosen_ids(waiting=True)))

    def _start(self, work: Coroutine[Any, Any, object]) -> None:
        self._controller.set_notice(None)
        self._controller.tasks.start(work)
