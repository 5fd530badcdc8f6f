"""Owns the editor windows: one of each kind for a session."""

from collections.abc import Callable

from tray.controller import Controller
from tray.labels.intents import Intent, NotesRequest
from ui.editors.correction import CorrectionWindow
from ui.editors.draft import DraftWindow
from ui.editors.notes import NotesWindow
from ui.editors.window import EditorWindow
from ui.widgets.actions import Emit


class Editors:
    def __init__(self, controller: Controller, emit: Emit) -> None:
        self._controller, self._emit = controller, emit
        self.drafts: dict[str, DraftWindow] = {}
        self.corrections: dict[str, EditorWindow] = {}
        self.handoffs: dict[str, EditorWindow] = {}
        self.notes: dict[str, NotesWindow] = {}
        self._focuses: dict[str, str] = {}  # typed into a window that has closed since

    @property
    def windows(self) -> list[EditorWindow]:
        return [*self.drafts.values(), *self.corrections.values(), *self.handoffs.values(), *self.notes.values()]

    def open(self, intent: Intent, subject: str | NotesRequest) -> None:
        """The subject is a session's id, or a request for its notes."""
        if isinstance(subject, NotesRequest):
            self._open_notes(subject)
        elif intent == Intent.DRAFT:
            self._open_draft(subject)
        elif intent == Intent.CORRECT_SUMMARY:
            self._show(self.corrections, CorrectionWindow, subject)
        else:
            from ui.history.handoff import HandoffDialog  # at first use, as with the History window

            self._show(self.handoffs, HandoffDialog, subject)

    def close_all(self) -> bool:
        """A window with text that is not saved stays, and comes to the front with its question."""
        staying = [window for window in self.windows if not window.close()]
        for window in staying:
            window.bring_to_front()
        return not staying

    def _open_draft(self, key: str) -> None:
        if key not in self.drafts:
            self.drafts[key] = DraftWindow(self._controller, self._emit, key)
            self.drafts[key].focus.setText(self._focuses.pop(key, ""))
            self.drafts[key].closed.connect(lambda: self._focuses.update({key: self.drafts.pop(key).focus.text()}))
        self.drafts[key].bring_to_front()
        self._controller.tasks.start(self.drafts[key].read())

    def _show(
        self, shown: dict[str, EditorWindow], kind: Callable[[Controller, Emit, str], EditorWindow], key: str
    ) -> None:
        if key not in shown:
            shown[key] = kind(self._controller, self._emit, key)
            shown[key].closed.connect(lambda: shown.pop(key))
        shown[key].bring_to_front()

    def _open_notes(self, request: NotesRequest) -> None:
        key = request.session_id
        if key not in self.notes:
            self.notes[key] = NotesWindow(self._controller, self._emit, request)
            self.notes[key].closed.connect(lambda: self.notes.pop(key))
        self.notes[key].open_with(request.addition)
