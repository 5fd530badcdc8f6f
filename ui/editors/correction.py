"""The summary that a compaction has committed: to read, replace or drop."""

from PySide6.QtCore import QSize
from shiboken6 import isValid

from tray.actions.correction import Correction
from tray.bridge.wire import Session
from tray.controller import Controller
from tray.labels.draft import correction_notes
from tray.labels.sessions import title_of
from tray.state import Snapshot
from ui.editors.window import EditorWindow, TextEditor, tabs_of
from ui.panels.notes import Notes
from ui.widgets.actions import Emit
from ui.widgets.basics import STRETCH, button, column, row


class CorrectionWindow(EditorWindow):
    def __init__(self, controller: Controller, emit: Emit, session_id: str) -> None:
        super().__init__(controller, QSize(820, 660))
        self.edit = Correction(controller.compaction, session_id, self._redraw)
        self._title = title_of(Session(session_id))
        self._read_at: object = None
        self.notes, self.rest = Notes(emit), TextEditor()
        self.rest.setReadOnly(True)
        self.tabs = tabs_of(self.editor, self.rest)
        self._drop = button("", "secondary", lambda: controller.tasks.start(self.edit.commit("")))
        self._close, self._replace = button("", "secondary", self.close), button("", "primary", self.save)
        buttons = row(self._drop, STRETCH, self._close, self._replace, spacing=6)
        top = column(self.heading, self.explanation, spacing=2)
        self.setLayout(column(top, self.tabs, self.notes, self.closing, buttons, spacing=10, margins=(20, 16)))
        self.editor.textChanged.connect(lambda: self.edit.type(self.editor.text()))

    def has_unsaved_text(self) -> bool:
        return self.edit.is_edited

    def save(self) -> None:
        if self._replace.isEnabled():
            self.controller.tasks.start(self.edit.commit(self.edit.text))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t, edit, session = snapshot.translator, self.edit, snapshot.session(self.edit.session_id)
        if session:
            self._title = title_of(session)
        if session and not edit.is_saving and (session.pid, session.compacted_seq) != self._read_at:
            self._read_at = session.pid, session.compacted_seq
            self.controller.tasks.start(edit.read())
        heading = t("correction.heading", title=self._title)
        self.show_frame(t("correction.name"), heading, t("correction.explanation"))
        rest = edit.committed and edit.committed.rest
        self.tabs.setTabText(0, t("draft.tab.summary"))
        self.tabs.setTabText(1, t("draft.tab.rest"))
        self.editor.show_text(edit.text)
        if self.editor.isReadOnly() != (rest is None):
            self.editor.setReadOnly(rest is None)
        self.rest.show_text((rest or "").strip())
        self.rest.setAccessibleName(t("draft.tab.rest"))
        self.notes.show_notes(correction_notes(t, edit, session))
        is_free = session is not None and rest is not None and not edit.is_saving
        self._drop.setText(t("correction.drop"))
        self._close.setText(t("editor.close"))
        self._replace.setText(t("correction.replace"))
        if edit.is_saving and (self._drop.hasFocus() or self._replace.hasFocus()):
            self.setFocus()  # Qt would pass it to the next button, which a second Enter would press
        self._drop.setEnabled(is_free and bool(edit.committed_text))
        self._replace.setEnabled(is_free and edit.text.strip() not in ("", edit.committed_text.strip()))

    def _redraw(self) -> None:
        if isValid(self):
            self.show_snapshot(self.controller.snapshot)
