"""A session's notes in a window, which can stay open beside the summary that they correct."""

from PySide6.QtCore import QSize
from shiboken6 import isValid

from tray.controller import Controller
from tray.i18n import Message
from tray.labels.intents import NotesRequest
from tray.labels.keep import notes_at, notes_hint
from tray.labels.notes import Note
from tray.problems import BadValue, Problem
from tray.settings.rules import NOTES_RULE
from tray.state import Snapshot
from ui.editors.window import EditorWindow
from ui.panels.notes import Notes
from ui.widgets.actions import Emit
from ui.widgets.basics import STRETCH, button, column, row


class NotesWindow(EditorWindow):
    """It saves only on request, because the agent would get half a sentence at its next step."""

    def __init__(self, controller: Controller, emit: Emit, request: NotesRequest) -> None:
        super().__init__(controller, QSize(520, 380))
        self._session_id, self._title = request.session_id, request.title
        self._stored = ""  # the notes from which the editor's text started
        self._has_saved = False
        self._problem: Message | None = None
        self.notes = Notes(emit)
        self._close, self._save = button("", "secondary", self.close), button("", "primary", self.save)
        buttons = row(STRETCH, self._close, self._save)
        top = column(self.heading, self.explanation, spacing=2)
        self.setLayout(column(top, self.editor, self.notes, self.closing, buttons, spacing=10, margins=(20, 16)))
        self.editor.textChanged.connect(self._on_typed)

    def open_with(self, addition: str) -> None:
        self.bring_to_front()
        if addition not in self.editor.text():
            self.editor.appendPlainText(addition)
        self.editor.focus_end()

    def has_unsaved_text(self) -> bool:
        return self.editor.text() != self._stored

    def save(self) -> None:
        if self.has_unsaved_text():
            self.controller.tasks.start(self._store(self.editor.text()))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t, stored = snapshot.translator, notes_at(snapshot, self._session_id)
        if not self.has_unsaved_text() or stored == self.editor.text():
            self._stored = stored
            self.editor.show_text(stored)
        hint = notes_hint(snapshot, self._session_id)
        self.show_frame(t("keep.name"), t("keep.heading", title=self._title), t(hint))
        self.editor.setPlaceholderText(t("keep.placeholder"))
        self._close.setText(t("editor.close"))
        self._save.setText(t("editor.save"))
        self._save.setEnabled(self.has_unsaved_text())
        self.notes.show_notes(self._notes_for(snapshot, changed_elsewhere=stored != self._stored))

    def _notes_for(self, snapshot: Snapshot, *, changed_elsewhere: bool) -> list[Note]:
        t = snapshot.translator
        if self._problem:
            return [Note(t(self._problem), "error")]
        if changed_elsewhere:
            return [Note(t("keep.changed_elsewhere"), "warning")]
        if self.has_unsaved_text():
            return []
        if (session := snapshot.session(self._session_id)) and session.notes_waiting:
            return [Note(t("keep.waiting"), "good")]
        return [Note(t("keep.stored"), "good")] if self._has_saved else []

    def _on_typed(self) -> None:
        self._problem = None
        self.show_snapshot(self.controller.snapshot)

    async def _store(self, text: str) -> None:
        try:
            if not NOTES_RULE.accepts(text):
                raise BadValue("keep.too_long", allowed=NOTES_RULE.allowed())
            await self.controller.settings.set_notes(self._session_id, text)
            self._stored, self._has_saved = notes_at(self.controller.snapshot, self._session_id), True
            if isValid(self) and self.editor.text() == text:
                self.editor.show_text(self._stored)
        except Problem as problem:
            self._problem = problem.message
        if isValid(self):
            self.show_snapshot(self.controller.snapshot)
