"""Reading and changing every setting but the threshold."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from tray.actions.connection import ConnectionActions
from tray.actions.files import SettingsFiles
from tray.desktop.autostart import Autostart
from tray.dsh import plugins
from tray.i18n import Message, message
from tray.problems import BadValue, NoDsh, Problem
from tray.settings.document import Stored
from tray.settings.edits import (
    clear_settings,
    keep_only_sessions,
    reset_to_recommended,
    reset_to_stock,
    store_notes,
    store_setting,
)
from tray.settings.keys import rule_for, scoped_rule_for
from tray.settings.policy import Target, build_policy
from tray.settings.rules import NOTES_RULE, POLICY_RULES
from tray.store import Store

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
            await self._files.edit_policy(lambda stored: store_setting(stored, key, value, Target()))
        else:
            self._files.save_preferences(**{key: value})

    async def override(self, key: str, value: Any, target: Target) -> None:
        """Sets a setting that has scopes, at any of them."""
        scoped_rule_for(key).check(key, value)
        wider = self._store.snapshot.scopes_from(target)[1:]
        await self._files.edit_policy(lambda stored: store_setting(stored, key, value, target, wider))

    async def clear_overrides(self, keys: list[str], target: Target) -> None:
        await self._files.edit_policy(lambda stored: clear_settings(stored, keys, target))

    async def keep_with_provider(self, session_id: str) -> None:
        """Has this session's model write the summaries of every session that uses it, with no fallback elsewhere."""
        now = self._store.snapshot
        if (session := now.session(session_id)) is None:
            raise BadValue("session.unknown", id=session_id)
        fallbacks = [key for key in now.policy_of(session).summary.fallbacks if key not in session.other_providers]

        def change(stored: Stored) -> None:
            for key, value in {"summary.model": session.model_key, "summary.fallbacks": fallbacks}.items():
                store_setting(stored, key, value, Target("model", session.model_key))
                if now.source_of(session, key).scope == "session":  # which would win over the model's
                    store_setting(stored, key, value, Target("session", session.id))

        await self._files.edit_policy(change)

    async def set_notes(self, session_id: str, text: str) -> None:
        """Sets what every checkpoint of this session repeats. Blank text clears it."""
        NOTES_RULE.check("keep", text)
        now = self._store.snapshot
        session = now.session(session_id)
        # An empty entry hides the notes of a fork's source.
        blank = "" if session is None or now.policy.notes_for(session.lineage[1:]) else None
        notes = text if text.strip() else blank
        await self._files.edit_policy(lambda stored: store_notes(stored, Target("session", session_id), notes))

    async def add_notes(self, target: Target, text: str) -> None:
        """Adds a line to the notes that a session or a project has at this moment, unless they have it already."""
        session = self._store.snapshot.session(target.key)

        def change(stored: Stored) -> None:
            policy = build_policy(stored)
            if target.scope == "project":
                notes = policy.project_notes.get(target.key, "")
            else:
                notes = policy.notes_for((target.key, *(session.lineage if session else ())))
            if text.strip() and f"\n{text.strip()}\n" not in f"\n{notes.strip()}\n":
                notes = f"{notes.rstrip()}\n{text}" if notes.strip() else text
                NOTES_RULE.check("keep", notes)
                store_notes(stored, target, notes)

        await self._files.edit_policy(change)

    async def set_project_notes(self, folder: str, text: str) -> None:
        NOTES_RULE.check("keep", text)
        notes = text if text.strip() else None
        await self._files.edit_policy(lambda stored: store_notes(stored, Target("project", folder), notes))

    async def clear_closed_sessions(self) -> int:
        """Drops the thresholds, settings and notes that no open session uses, and says how many sessions had some."""
        open_ids, dropped = self._store.snapshot.open_ids, set()
        if open_ids is None:
            raise NoDsh("closed.unknown")
        await self._files.edit_policy(lambda stored: dropped.update(keep_only_sessions(stored, open_ids)))
        return len(dropped)

    async def reset(self) -> None:
        await self._reset(reset_to_stock, message("reset.done"))

    async def reset_recommended(self, keys: Iterable[str] | None = None) -> None:
        """With no keys, every setting."""
        await self._reset(
            lambda stored: reset_to_recommended(stored, keys or POLICY_RULES), message("reset.recommended")
        )

    async def _reset(self, change: Callable[[Stored], None], done: Message) -> None:
        self._store.set_notice(None)
        await self._files.edit_policy(change, may_start_over=True)
        if self._store.snapshot.notice is None:  # a warning from the edit matters more
            self._store.set_notice(done, "good")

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
