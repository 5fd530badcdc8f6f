"""Owns the editor windows: one of each kind for a session."""

from tray.controller import Controller
from tray.labels.intents import DraftRequest, NotesRequest
from ui.editors.draft import DraftWindow
from ui.editors.notes import NotesWindow
from ui.editors.window import EditorWindow
from ui.widgets.actions import Emit


class Editors:
    def __init__(self, controller: Controller, emit: Emit) -> None:
        self._controller, self._emit = controller, emit
        self.drafts: dict[str, DraftWindow] = {}
        self.notes: dict[str, NotesWindow] = {}

    @property
    def windows(self) -> list[EditorWindow]:
        return [*self.drafts.values(), *self.notes.values()]

    async def open_draft(self, request: DraftRequest) -> bool:
        """Says whether a summary was written as the request asks."""
        key = request.session_id
        if key not in self.drafts:
            self.drafts[key] = DraftWindow(self._controller, self._emit, key)
            self.drafts[key].closed.connect(lambda: self.drafts.pop(key))
        return await self.drafts[key].open_with(request)

    def open_notes(self, request: NotesRequest) -> None:
        key = request.session_id
        if key not in self.notes:
            self.notes[key] = NotesWindow(self._controller, self._emit, request)
            self.notes[key].closed.connect(lambda: self.notes.pop(key))
        self.notes[key].open_with(request.addition)

    def close_all(self) -> bool:
        """A window with text that is not saved stays, and comes to the front with its question."""
        staying = [window for window in self.windows if not window.close()]
        for window in staying:
            window.bring_to_front()
        return not staying
