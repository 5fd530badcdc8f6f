"""The notes of a session and of its project, in one window with a tab for each."""

from dataclasses import dataclass

from PySide6.QtCore import QSize
from shiboken6 import isValid

from tray.controller import Controller
from tray.i18n import Message
from tray.labels.intents import NotesRequest
from tray.labels.keep import notes_hint
from tray.labels.notes import Note
from tray.labels.projects import folder_name, notes_project
from tray.problems import BadValue, Problem
from tray.settings.policy import Target
from tray.settings.rules import NOTES_RULE
from tray.state import Snapshot
from ui.editors.window import EditorWindow, TextEditor, tabs_of
from ui.panels.notes import Notes
from ui.widgets.actions import Emit
from ui.widgets.basics import STRETCH, button, column, row


@dataclass
class _Sheet:
    """Each scope has its own editor, so that turning to the other one loses nothing."""

    target: Target
    editor: TextEditor
    stored: str = ""
    """The notes from which the editor's text started."""

    @property
    def is_edited(self) -> bool:
        return self.editor.text() != self.stored


class NotesWindow(EditorWindow):
    """It saves only on request, because the agent would get half a sentence at its next step."""

    def __init__(self, controller: Controller, emit: Emit, request: NotesRequest) -> None:
        super().__init__(controller, QSize(620, 420))
        self._session_id, self._title = request.session_id, request.title
        self.sheets = [_Sheet(Target("session", request.session_id), self.editor)]
        if folder := notes_project(controller.snapshot, request.session_id):
            self.sheets.append(_Sheet(Target("project", folder), TextEditor()))
        self._has_saved = False
        self._problem: Message | None = None
        self.tabs, self.notes = tabs_of(*(sheet.editor for sheet in self.sheets)), Notes(emit)
        self._close, self._save = button("", "secondary", self.close), button("", "primary", self.save)
        buttons = row(STRETCH, self._close, self._save)
        top = column(self.heading, self.explanation, spacing=2)
        self.setLayout(column(top, self.tabs, self.notes, self.closing, buttons, spacing=10, margins=(20, 16)))
        for sheet in self.sheets:
            sheet.editor.textChanged.connect(self._on_typed)

    def open_with(self, addition: str) -> None:
        self.bring_to_front()
        if addition not in self.editor.text():
            self.tabs.setCurrentIndex(0)
            self.editor.appendPlainText(addition)
        self.sheets[self.tabs.currentIndex()].editor.focus_end()

    def has_unsaved_text(self) -> bool:
        return any(sheet.is_edited for sheet in self.sheets)

    def save(self) -> None:
        edited = [(sheet, sheet.editor.text()) for sheet in self.sheets if sheet.is_edited]
        self.controller.tasks.start(self._store(edited))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t = snapshot.translator
        hint = notes_hint(snapshot, self._session_id)
        for index, sheet in enumerate(self.sheets):
            stored, is_project = snapshot.notes_at(sheet.target), sheet.target.scope == "project"
            if not sheet.is_edited or stored == sheet.editor.text():
                sheet.stored = stored
                sheet.editor.show_text(stored)
            name = t("keep.project", name=folder_name(sheet.target.key)) if is_project else t("scope.session")
            self.tabs.setTabText(index, name.replace("&", "&&") + " •" * sheet.is_edited)
            sheet.editor.setAccessibleName(name)
            sheet.editor.setPlaceholderText(t("keep.placeholder.project" if is_project else "keep.placeholder"))
        self.show_frame(t("keep.name"), t("keep.heading", title=self._title), t(hint))
        self._close.setText(t("editor.close"))
        self._save.setText(t("editor.save"))
        self._save.setEnabled(self.has_unsaved_text())
        self.notes.show_notes(self._notes_for(snapshot))

    def _notes_for(self, snapshot: Snapshot) -> list[Note]:
        t = snapshot.translator
        if self._problem:
            return [Note(t(self._problem), "error")]
        if any(snapshot.notes_at(sheet.target) != sheet.stored for sheet in self.sheets):
            return [Note(t("keep.changed_elsewhere"), "warning")]
        if self.has_unsaved_text():
            return []
        if (session := snapshot.session(self._session_id)) and session.notes_waiting:
            return [Note(t("keep.waiting"), "good")]
        return [Note(t("keep.stored"), "good")] if self._has_saved else []

    def _on_typed(self) -> None:
        self._problem = None
        self.show_snapshot(self.controller.snapshot)

    async def _store(self, edited: list[tuple[_Sheet, str]]) -> None:
        settings = self.controller.settings
        try:
            for sheet, text in edited:
                if not NOTES_RULE.accepts(text):
                    raise BadValue("keep.too_long", allowed=NOTES_RULE.allowed())
                store = settings.set_project_notes if sheet.target.scope == "project" else settings.set_notes
                await store(sheet.target.key, text)
                sheet.stored, self._has_saved = self.controller.snapshot.notes_at(sheet.target), True
                if isValid(self) and sheet.editor.text() == text:
                    sheet.editor.show_text(sheet.stored)
        except Problem as problem:
            self._problem = problem.message
        if isValid(self):
            self.show_snapshot(self.controller.snapshot)
