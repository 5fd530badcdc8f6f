"""One row of the history: what was summarised, trimmed and kept, and its checkpoint."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from tray.bridge.wire import Compaction
from tray.controller import Controller
from tray.i18n import Message, Translator, message
from tray.labels.history import Entry, facts_of, why_no_checkpoint
from tray.labels.intents import Action, Intent
from tray.problems import Problem
from tray.state import Connection, Snapshot
from ui.widgets.actions import Emit, changing_button
from ui.widgets.basics import STRETCH, ElidedLabel, box, button, column, label, refill, row, scroll_area
from ui.widgets.markdown import MarkdownView
from ui.window import fetch


def _fact(name: str, value: str) -> QWidget:
    text = ElidedLabel()
    text.setText(value)
    return box("plain", row(label(name, "muted"), STRETCH, text))


class EntryDetail(QWidget):
    def __init__(self, t: Translator, controller: Controller, emit: Emit) -> None:
        super().__init__()
        self._t, self._controller = t, controller
        self._shown_for: object = None
        self._facts = column(spacing=5)
        facts = scroll_area()
        facts.setFixedWidth(320)
        facts.setWidget(box("card", column(self._facts, STRETCH, spacing=0, margins=(14, 12))))
        self.checkpoint = MarkdownView(t("name.checkpoint"))
        self.reason = label(role="muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.reason.setMinimumWidth(1)
        self.checkpoint.setLayout(row(self.reason, margins=(40, 10)))
        self.copy = button(t("action.copy_checkpoint"), "button", self._copy)
        self.restore = changing_button("button", emit)
        footer = row(label(t("undo.explain"), "muted", wrap=True), self.copy, self.restore)
        footer.setStretch(0, 1)
        layout = column(row(facts, self.checkpoint, spacing=10), footer, spacing=10)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_entry(self, snapshot: Snapshot, entry: Entry) -> None:
        reason = why_no_checkpoint(snapshot, entry)
        restorable = isinstance(entry, Compaction) and entry.ok and snapshot.connection == Connection.CONNECTED
        self.restore.show_action(Action(self._t("action.undo"), Intent.UNDO if restorable else None, entry))
        shown_for = entry, reason, snapshot.session(entry.session_id) is None
        if shown_for == self._shown_for:
            return
        self._shown_for = shown_for
        refill(self._facts, [_fact(*each) for each in facts_of(self._t, entry)])
        self._show(reason or message("history.loading"))
        if reason is None and isinstance(entry, Compaction):
            fetch(self, self._controller, self._checkpoint_of(entry), lambda answer: self._take(shown_for, answer))

    async def _checkpoint_of(self, record: Compaction) -> str | Message:
        try:
            return await self._controller.queries.checkpoint(record) or message("history.no_checkpoint")
        except Problem as problem:
            return message("history.unreadable", cause=problem.message)

    def _take(self, asked_for: object, answer: str | Message | None) -> None:
        if asked_for == self._shown_for:
            self._show(answer)

    def _show(self, answer: str | Message | None) -> None:
        """The checkpoint, or why there is none."""
        self.checkpoint.show_markdown(answer if isinstance(answer, str) else "")
        self.reason.setText(self._t(answer) if isinstance(answer, Message) else "")
        self.reason.setVisible(isinstance(answer, Message))
        self.copy.setEnabled(isinstance(answer, str))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.checkpoint.source_text)
