"""Which session and which scope the controls act on."""

from dataclasses import replace
from pathlib import Path

from tray.settings.policy import Scope
from tray.settings.projects import nearest_holding
from tray.store import Store
from tray.text import short_id


class Selection:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._holders: set[str] = set()

    def pin(self, session_id: str | None) -> None:
        """None goes back to following the user."""
        self._store.update(pinned_id=session_id, held_id=None, chosen_scope=None)
        self._hold_current(None)

    def prefer_folder(self, folder: Path) -> None:
        """Makes a session current that was started in this folder, or else in the nearest one above it."""
        now = self._store.snapshot
        roots = [each for each in now.sessions if not each.archived and not each.parent_id]
        if nearest := nearest_holding(folder, {each.cwd for each in roots if each.cwd}):
            chosen = replace(now, sessions=tuple(each for each in roots if each.cwd in nearest)).current
            self.pin(chosen.id if chosen else None)

    def hold(self, panel: str, held: bool, session_id: str | None = None) -> None:
        """While any panel is held, the current session stays the same, so that a click acts on what was on screen."""
        self._holders = self._holders | {panel} if held else self._holders - {panel}
        self._hold_current(session_id)

    def preview(self, percent: int | None) -> None:
        self._store.update(preview_percent=percent)

    def choose_scope(self, scope: Scope) -> None:
        self._store.update(chosen_scope=scope)

    def full_id(self, typed: str) -> str:
        """Takes the short id that `history` shows too, where only one known session has it."""
        now = self._store.snapshot
        known = {*(each.id for each in now.sessions), *now.results, *now.policy.owners("session")}
        matches = [each for each in known if short_id(each) == typed]
        return matches[0] if len(matches) == 1 else typed

    def _hold_current(self, session_id: str | None) -> None:
        current = self._store.snapshot.current
        if self._holders:
            self._store.update(held_id=session_id or (current and current.id))
        else:
            self._store.update(held_id=None, chosen_scope=None)
