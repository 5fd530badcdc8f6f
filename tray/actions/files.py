"""Edits policy.json and preferences.json, and makes the snapshot and the bridges follow."""

import asyncio
from collections.abc import Callable

from tray.bridge.client import BridgeGone
from tray.bridge.wire import Frame
from tray.i18n import Message
from tray.problems import Problem
from tray.settings.document import Stored, put
from tray.store import Store


class SettingsFiles:
    def __init__(self, store: Store) -> None:
        self._store = store

    def save_preferences(self, **preferences: object) -> None:
        def change(stored: Stored) -> None:
            for key, value in preferences.items():
                put(stored, key, value)

        self._follow(self._store.preferences.edit(change))

    async def edit_policy(self, change: Callable[[Stored], None], *, may_start_over: bool = False) -> None:
        """Returns once every bridge has the new policy."""
        self._store.snapshot.home.require()
        self._follow(self._store.policy.edit(change, may_start_over=may_start_over))
        links = [link for link in self._store.links if link.is_ours]
        calls = (link.call("POST", "/v1/policy/reload", Frame) for link in links)
        for link, answer in zip(links, await asyncio.gather(*calls, return_exceptions=True), strict=True):
            if isinstance(answer, BaseException) and not isinstance(answer, BridgeGone):
                raise Problem("policy.not_confirmed", pid=link.address.pid) from answer

    def _follow(self, warning: Message | None) -> None:
        if warning:
            self._store.set_notice(warning, "warning")
        self._store.refresh()
