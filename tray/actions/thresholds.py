"""Changing a threshold, and compacting a session that is then over it."""

import asyncio
from contextlib import suppress

from tray.actions.compaction import CompactionActions
from tray.actions.files import SettingsFiles
from tray.bridge.link import Link
from tray.bridge.wire import Outcome, Session, ThresholdReply
from tray.problems import Problem
from tray.settings.policy import Target, Threshold
from tray.settings.thresholds import Change, store_change
from tray.store import Store
from tray.tasks import Tasks


def _as_sent(change: Change) -> object:
    if isinstance(change, Threshold):
        return {"percent": change.percent} if change.percent else {"tokens": change.tokens}
    return change


def _can_apply(link: Link, session: Session | None) -> bool:
    if link.health != "live" or link.process is None or "threshold" not in link.process.features:
        return False
    return session is None or session.pid == link.address.pid


class ThresholdActions:
    def __init__(self, store: Store, files: SettingsFiles, compaction: CompactionActions, tasks: Tasks) -> None:
        self._store, self._files, self._compaction, self._tasks = store, files, compaction, tasks
        # Two quick clicks must reach the file in their order.
        self._turn = asyncio.Lock()

    async def set(self, change: Change, target: Target, *, compact: bool = True) -> "asyncio.Task[Outcome] | None":
        """Returns once every bridge has the value, with the compaction that this started, if any."""
        subject = self._store.snapshot.session_under(target)
        try:
            async with self._turn:
                before = self._store.snapshot.session(subject.id) if subject else None
                reply = await self._ask_bridge(change, target, before)
                await (self._files.confirm_policy() if reply else self._edit_file(change, target))
        finally:
            self._store.update(preview_percent=None)
        after = self._store.snapshot.session(before.id) if before else None
        if not (compact and before and after and after.state == "idle"):
            return None
        is_due = reply.compacts if reply else after.falls_due_from(before)
        return self._tasks.start(self._compaction.request(after, "threshold")) if is_due else None

    async def _ask_bridge(self, change: Change, target: Target, session: Session | None) -> ThresholdReply | None:
        """None where no bridge has made the change.

        A bridge leaves a broken or read-only file alone. Editing it here then repairs it, or names the cause in the
        user's language.
        """
        link = next((link for link in self._store.links if _can_apply(link, session)), None)
        body = {
            "session_id": session and session.id,
            "scope": target.scope,
            "owner": target.key or None,
            "change": _as_sent(change),
            "compact": False,  # `set` asks for the compaction itself, to learn how it ends
        }
        with suppress(Problem):
            if link and (reply := await link.call("POST", "/v1/threshold", ThresholdReply, body)).status == "applied":
                return reply
        return None

    async def _edit_file(self, change: Change, target: Target) -> None:
        wider = self._store.snapshot.scopes_from(target)[1:]
        await self._files.edit_policy(lambda stored: store_change(stored, target, change, wider))
