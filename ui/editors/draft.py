"""The summary that a session's next compaction will use: to read, edit, have rewritten, or use now."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QLineEdit
from shiboken6 import isValid

from tray.actions.draft_edit import DraftEdit
from tray.bridge.wire import Session
from tray.controller import Controller
from tray.labels.draft import draft_view
from tray.labels.intents import DraftStep, Intent
from tray.labels.sessions import title_of
from tray.state import Snapshot
from ui.editors.window import EditorWindow, TextEditor, tabs_of
from ui.panels.notes import Notes
from ui.widgets.actions import Emit, changing_button
from ui.widgets.basics import box, column, label, row, set_role


class DraftWindow(EditorWindow):
    def __init__(self, controller: Controller, emit: Emit, session_id: str) -> None:
        super().__init__(controller, QSize(820, 660))
        self._emit = emit
        self.edit = DraftEdit(controller.store, controller.drafts, controller.compaction, session_id, self._redraw)
        self._title = title_of(Session(session_id))
        self._reported: object = None
        self.sizes, self.notes = label(role="muted"), Notes(self._perform)
        self.rest = TextEditor()
        self.rest.setReadOnly(True)
        self.tabs = tabs_of(self.editor, self.rest)
        self.tabs.setCornerWidget(box("plain", column(self.sizes, 8, spacing=0)))
        self.focus = QLineEdit()
        set_role(self.focus, "tall")
        self._rewrite, self._discard, self._save = (changing_button("secondary", self._perform) for _ in range(3))
        self._use = changing_button("primary", self._perform)
        self.focus.returnPressed.connect(self._on_enter)
        buttons = row(self.focus, self._rewrite, self._discard, self._save, self._use, spacing=6)
        buttons.setStretch(0, 1)
        top = column(self.heading, self.explanation, spacing=2)
        self.setLayout(column(top, self.tabs, self.notes, self.closing, buttons, spacing=10, margins=(20, 16)))
        self.editor.textChanged.connect(lambda: self.edit.type(self.editor.text()))

    async def read(self) -> None:
        """It has no summary written yet, so that a focus can be given before the model is paid."""
        await self.edit.open()
        if isValid(self):
            (self.editor if self.edit.base else self.focus).setFocus()

    def has_unsaved_text(self) -> bool:
        return self.edit.is_edited

    def save(self) -> None:
        self._save.click()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t, session = snapshot.translator, snapshot.session(self.edit.session_id)
        if session:
            self._title = title_of(session)
        self._follow(session)
        view = draft_view(snapshot, self.edit, t(self._title))
        self.show_frame(t("draft.name"), t("draft.heading", title=self._title), t("draft.explanation"))
        self.tabs.setTabText(0, t("draft.tab.summary"))
        self.tabs.setTabText(1, t("draft.tab.rest"))
        self.sizes.setText(view.sizes)
        self.editor.show_text(view.text)
        if self.editor.isReadOnly() == view.is_editable:
            self.editor.setReadOnly(not view.is_editable)
        self.rest.show_text(view.rest)
        self.rest.setAccessibleName(t("draft.tab.rest"))
        self.rest.setPlaceholderText(t("draft.no_rest") if self.edit.base else "")
        self.focus.setPlaceholderText(t("draft.focus"))
        self.focus.setAccessibleName(t("draft.focus"))
        self.notes.show_notes(view.notes)
        is_empty = self.edit.base is None
        set_role(self._rewrite, "primary" if is_empty else "secondary")
        for button in (self._discard, self._save, self._use):
            button.setVisible(not is_empty)
        buttons = self._rewrite, self._discard, self._save, self._use
        for button, action in zip(buttons, (view.rewrite, view.discard, view.save, view.use), strict=True):
            if action.intent is None and button.hasFocus():
                self.setFocus()  # Qt would pass it to the next button, which a second Enter would press
            button.show_action(action)

    def _follow(self, session: Session | None) -> None:
        """Reads the draft again when the session's report suggests that it, or the size it leaves, has changed."""
        reported = session and (
            session.ahead,
            session.draft_origin,
            session.compacted_seq,
            session.state,
            session.used_tokens,
        )
        if reported != self._reported:
            self._reported = reported
            self.controller.tasks.start(self.edit.refresh())

    def _on_enter(self) -> None:
        if self.focus.text().strip() or self.edit.base is None:  # a stray Enter replaces no summary
            self._rewrite.click()

    def _redraw(self) -> None:
        if isValid(self):
            self.show_snapshot(self.controller.snapshot)

    def _perform(self, intent: Intent, step: object) -> None:
        if not isinstance(step, DraftStep):
            self._emit(intent, step)
            return
        edit, start = self.edit, self.controller.tasks.start
        steps: dict[DraftStep, Callable[[], object]] = {
            DraftStep.SAVE: lambda: start(edit.save()),
            DraftStep.OVERWRITE: lambda: start(edit.save(overwrite=True)),
            DraftStep.TAKE_LATEST: edit.take_latest,
            DraftStep.REWRITE: lambda: start(edit.rewrite(self.focus.text())),
            DraftStep.BRING_BACK: edit.bring_back,
            DraftStep.DISCARD: lambda: start(edit.discard()),
            DraftStep.USE: lambda: start(edit.use()),
            DraftStep.CORRECT: lambda: start(edit.correct()),
            DraftStep.CANCEL: lambda: start(edit.cancel()),
        }
        steps[step]()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.controller.tasks.start(self.edit.refresh())  # the command line may have replaced the draft
