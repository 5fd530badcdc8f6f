"""Changing a threshold, and compacting a session that is then over it."""

import asyncio

from tray.actions.compaction import CompactionActions
from tray.actions.files import SettingsFiles
from tray.bridge.wire import Outcome
from tray.settings.policy import Target
from tray.settings.thresholds import Change, store_change
from tray.store import Store
from tray.tasks import Tasks


class ThresholdActions:
    def __init__(self, store: Store, files: SettingsFiles, compaction: CompactionActions, tasks: Tasks) -> None:
        self._store, self._files, self._compaction, self._tasks = store, files, compaction, tasks
        # Each of two quick clicks is compared with the report from just before it.
        self._turn = asyncio.Lock()

    async def set(self, change: Change, target: Target, *, compact: bool = True) -> "asyncio.Task[Outcome] | None":
        """Returns once every bridge has the value, with the compaction that this started, if any."""
        subject = self._store.snapshot.session_under(target)
        try:
            async with self._turn:
                before = self._store.snapshot.session(subject.id) if subject else None
                wider = self._store.snapshot.scopes_from(target)[1:]
                await self._files.edit_policy(lambda stored: store_change(stored, target, change, wider))
        finally:
            self._store.update(preview_percent=None)
        after = self._store.snapshot.session(before.id) if before else None
        if compact and before and after and after.state == "idle" and after.falls_due_from(before):
            return self._tasks.start(self._compaction.request(after, "threshold"))
        return None
