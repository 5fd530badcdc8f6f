"""Asks for the goal of a new session that continues another one, and follows the hand-off to its end."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeySequence, QShortcut
from shiboken6 import isValid

from tray.bridge.context import Handoff
from tray.controller import Controller
from tray.i18n import Message
from tray.labels.context import handoff_line, handoff_result
from tray.labels.notes import Note
from tray.labels.sessions import title_of
from tray.problems import Problem
from tray.state import Snapshot
from ui.editors.window import EditorWindow
from ui.panels.notes import Notes
from ui.widgets.actions import Emit
from ui.widgets.basics import STRETCH, button, column, label, row


class HandoffDialog(EditorWindow):
    """A hand-off that has been asked for goes on when this window is closed."""

    def __init__(self, controller: Controller, emit: Emit, session_id: str) -> None:
        super().__init__(controller, QSize(540, 380))
        self._session_id = session_id
        self._title: Message | str = ""
        self._is_running = False
        self._outcome: Handoff | Message | None = None
        self._default = controller.snapshot.translator("handoff.default_goal")
        self._prompt, self.notes = label(), Notes(emit)
        self.cancel, self._close = button("", "secondary", self._cancel), button("", "secondary", self.close)
        self.start = button("", "primary", self.save)
        top = column(self.heading, self.explanation, spacing=2)
        goal = column(self._prompt, self.editor, spacing=4)
        buttons = row(self.cancel, STRETCH, self._close, self.start)
        self.setLayout(column(top, goal, self.notes, self.closing, buttons, spacing=10, margins=(20, 16)))
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.save)
        self.editor.show_text(self._default)
        self.editor.selectAll()
        self.editor.setFocus()

    def has_unsaved_text(self) -> bool:
        return self.editor.text().strip() not in ("", self._default) and not self._is_running and not self._is_done()

    def save(self) -> None:
        if self.start.isEnabled():
            self._is_running, self._outcome = True, None
            self.controller.tasks.start(self._hand_off(self.editor.text()))
            self.show_snapshot(self.controller.snapshot)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t, session = snapshot.translator, snapshot.session(self._session_id)
        self._title = title_of(session) if session else self._title
        progress = handoff_line(session) if session and not self._is_done() else None
        is_busy = self._is_running or progress is not None
        self.show_frame(t("handoff.action"), t("handoff.heading", title=self._title), t("handoff.explained"))
        self._prompt.setText(t("handoff.goal"))
        self.editor.setPlaceholderText(t("handoff.default_goal"))
        self.editor.setReadOnly(is_busy or self._is_done())
        self.cancel.setText(t("action.cancel"))
        self.cancel.setVisible(is_busy)
        self._close.setText(t("editor.close"))
        self.start.setText(t("handoff.start"))
        self.start.setEnabled(not is_busy and not self._is_done())
        if isinstance(self._outcome, Handoff) and not is_busy:
            sentences = handoff_result(self._outcome)
            notes = [Note(t(each), "warning" if is_warning else "good") for each, is_warning in sentences]
        elif isinstance(self._outcome, Message):
            notes = [Note(t(self._outcome), "error")]
        else:
            notes = [Note(t(progress))] if progress else []
        self.notes.show_notes(notes)

    def _is_done(self) -> bool:
        return isinstance(self._outcome, Handoff) and self._outcome.status == "done"

    def _cancel(self) -> None:
        self.controller.tasks.start(self.controller.handoff.cancel(self._session_id))

    async def _hand_off(self, goal: str) -> None:
        """Where the window has been closed meanwhile, the app's notice tells the outcome."""
        try:
            self._outcome = reply = await self.controller.handoff.start(self._session_id, goal)
        except Problem as problem:
            if not isValid(self):
                raise
            self._outcome = problem.message
        finally:
            self._is_running = False
        if isValid(self):
            self.show_snapshot(self.controller.snapshot)
        else:
            *_, (sentence, is_warning) = handoff_result(reply)
            self.controller.set_notice(sentence, "warning" if is_warning else "good")
