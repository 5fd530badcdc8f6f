"""Reading and changing every setting but the threshold."""

import time
from typing import Any

from tray.actions.connection import ConnectionActions
from tray.actions.files import SettingsFiles
from tray.desktop.autostart import Autostart
from tray.dsh import plugins
from tray.i18n import message
from tray.problems import NoDsh, Problem
from tray.settings.document import Stored
from tray.settings.keys import rule_for
from tray.settings.policy import keep_only_sessions, reset_to_stock, store_setting
from tray.settings.rules import NOTES_RULE, POLICY_RULES
from tray.store import Store
from tray.text import well_formed

SNOOZE_SECONDS = 3600


class SettingsActions:
    def __init__(
        self, store: Store, files: SettingsFiles, connection: ConnectionActions, autostart: Autostart | None
    ) -> None:
        self._store, self._files, self._connection, self._autostart = store, files, connection, autostart

    async def configure(self, key: str, value: Any) -> None:
        rule_for(key).check(key, value)
        if key == "autostart":
            if self._autostart is None:
                raise Problem("demo.no_autostart")
            self._autostart.switch(value, self._store.snapshot.home)
            self.read_autostart()
        elif key == "home":
            await self._connection.choose_home(value)
        elif key == "page_pill":
            await self._connection.set_page_pill(value)
        elif key in POLICY_RULES:
            await self._files.edit_policy(lambda stored: store_setting(stored, key, value))
        else:
            self._files.save_preferences(**{key: value})

    async def set_notes(self, session_id: str, text: str) -> None:
        """Sets what every checkpoint of this session repeats. Blank text clears it."""
        NOTES_RULE.check("keep", text)
        now = self._store.snapshot
        session = now.session(session_id)
        inherited = session and now.policy.notes_for(session.lineage[1:])

        def change(stored: Stored) -> None:
            notes = stored.setdefault("notes", {})
            if text.strip():
                notes[session_id] = well_formed(text)
            elif inherited or session is None:  # an empty entry hides the notes of a fork's source
                notes[session_id] = ""
            else:
                notes.pop(session_id, None)

        await self._files.edit_policy(change)

    async def clear_closed_sessions(self) -> int:
        """Drops the thresholds and notes that no open session uses, and says how many sessions had some."""
        open_ids, dropped = self._store.snapshot.open_ids, set()
        if open_ids is None:
            raise NoDsh("closed.unknown")
        await self._files.edit_policy(lambda stored: dropped.update(keep_only_sessions(stored, open_ids)))
        return len(dropped)

    async def reset(self) -> None:
        self._store.set_notice(None)
        await self._files.edit_policy(reset_to_stock, may_start_over=True)
        if self._store.snapshot.notice is None:  # a warning from the edit matters more
            self._store.set_notice(message("reset.done"), "good")

    async def import_plugins(self) -> list[plugins.Imported]:
        """All or nothing, and it compacts no session."""
        found = plugins.read_settings(self._store.snapshot.home)

        def change(stored: Stored) -> None:
            for plugin in found:
                plugin.store(stored)

        if found:
            await self._files.edit_policy(change)
            preferences = {key: value for each in found for key, value in each.preferences.items()}
            self._files.save_preferences(import_offered=True, **preferences)
        return found

    def snooze(self, snoozed: bool) -> None:
        self._files.save_preferences(snoozed_until=int(time.time()) + SNOOZE_SECONDS if snoozed else 0)

    def read_autostart(self) -> bool | None:
        """Asks the OS, where the user may have switched it off."""
        self._store.update(autostart=self._autostart.is_on() if self._autostart else None)
        return self._store.snapshot.autostart

    async def repair_autostart(self) -> None:
        if self._autostart:
            self._autostart.repair()
