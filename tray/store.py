"""Turns files and bridge events into snapshots, and tells listeners of each new one."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tray.bridge.history import read_history
from tray.bridge.link import ANSWER_SECONDS
from tray.bridge.links import Links
from tray.bridge.wire import Compaction
from tray.dsh import installer, plugins
from tray.dsh.home import Home, find_home
from tray.folders import AppFolders
from tray.i18n import Message
from tray.logs import isolated
from tray.problems import Problem
from tray.settings.document import Document
from tray.settings.policy import build_policy
from tray.settings.preferences import build_preferences
from tray.settings.prices import FILE_NAME, read_prices
from tray.state import Notice, Peer, Snapshot, Tone
from tray.storage import Unreadable, stamp_of

Listener = Callable[[Snapshot, tuple[Compaction, ...]], None]
"""Gets the new snapshot, and the compactions that have ended since the one before."""


class Store:
    def __init__(
        self, folders: AppFolders, given_home: str | None, system_language: str, *, follows_setting: bool = False
    ) -> None:
        """With `follows_setting`, `given_home` holds only until the `home` setting changes."""
        self.given_home, self._follows_setting = given_home, follows_setting
        self.preferences = Document(folders.config / "preferences.json", build_preferences)
        self.preferences.refresh()
        self.prices_file = folders.config / FILE_NAME
        self._prices_stamp: object = "unread"
        self.links = Links(self._on_links_changed)
        self._listeners: list[Listener] = []
        self._home_stamp: object = None
        self._home_problems: tuple[Message, ...] = ()
        home = find_home(given_home, self.preferences.value.home)
        self.policy = Document(home.policy_file, build_policy)
        self.snapshot = Snapshot(home, self.policy.value, self.preferences.value, system_language)

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def update(self, ended: tuple[Compaction, ...] = (), /, **changes: Any) -> None:
        if not ended and all(getattr(self.snapshot, name) == value for name, value in changes.items()):
            return
        self.snapshot = replace(self.snapshot, **changes)
        for listener in list(self._listeners):
            with isolated():
                listener(self.snapshot, ended)

    def set_notice(self, notice: Message | None, tone: Tone = "plain") -> None:
        self.update(notice=Notice(notice, tone) if notice else None)

    async def open(self) -> None:
        """Returns once every DSH process has answered, or has failed to."""
        self.refresh()
        await self.until(lambda now: all(peer.health != "opening" for peer in now.peers), ANSWER_SECONDS + 1)

    async def until(self, holds: Callable[[Snapshot], object], seconds: float) -> bool:
        """Waits for a snapshot of which `holds` is true, looking at the files meanwhile."""
        reached = asyncio.Event()
        unsubscribe = self.subscribe(lambda snapshot, _: reached.set() if holds(snapshot) else None)
        deadline = asyncio.get_running_loop().time() + seconds
        try:
            while not holds(self.snapshot) and asyncio.get_running_loop().time() < deadline:
                reached.clear()
                timer = asyncio.get_running_loop().call_later(0.1, reached.set)
                await reached.wait()
                timer.cancel()
                self.refresh()
            return bool(holds(self.snapshot))
        finally:
            unsubscribe()

    def watched_paths(self) -> list[Path]:
        """A change to any of these calls for `refresh`."""
        home = self.snapshot.home
        named = [home.patch_file, home.policy_file, self.preferences.path, self.prices_file]
        files = [*named, *(Path(os.path.realpath(file)) for file in named)]  # a link's target changes in its own folder
        return list(dict.fromkeys([home.run_folder, *files, *(file.parent for file in files)]))

    def refresh(self) -> None:
        """Reads whatever has changed on disk. It asks nothing of DSH."""
        self.preferences.refresh()
        if self._follows_setting and self.preferences.value.home != self.snapshot.preferences.home:
            self.given_home = None
        home = find_home(self.given_home, self.preferences.value.home)
        changes: dict[str, Any] = {}
        if home != self.snapshot.home:
            self.policy = Document(home.policy_file, build_policy)
            changes |= {"home": home, "pinned_id": None, "peers": (), "sessions": ()}
        self.policy.refresh()
        self.links.scan(home.run_folder)
        stamp = home, home.exists(), stamp_of(home.patch_file)
        if stamp != self._home_stamp:
            changes |= self._read_home(home, stamp)
        if (prices_stamp := stamp_of(self.prices_file)) != self._prices_stamp:
            self._prices_stamp = prices_stamp
            changes |= self._read_prices()
        problems = (self.policy.problem, self.preferences.problem, *self._home_problems)
        self.update(
            **self._from_links() | changes,
            policy=self.policy.value,
            preferences=self.preferences.value,
            file_problems=tuple(problem for problem in problems if problem),
        )

    def _read_home(self, home: Home, stamp: object) -> dict[str, Any]:
        found: dict[str, Any] = {"home_exists": home.exists(), "installed": False, "importable": (), "results": {}}
        self._home_stamp, self._home_problems = stamp, ()
        try:
            found["installed"] = installer.freshness(home) != "absent"
            found["results"] = {record.session_id: record for record in read_history(home)}
            found["importable"] = plugins.with_settings(home)
        except Problem as problem:
            self._home_problems = (problem.message,)
            if isinstance(problem, Unreadable):
                self._home_stamp = None
        return found

    def _read_prices(self) -> dict[str, Any]:
        try:
            return {"prices": read_prices(self.prices_file), "prices_problem": None}
        except Problem as problem:
            if isinstance(problem, Unreadable):
                self._prices_stamp = "unread"
            return {"prices": {}, "prices_problem": problem.message}

    def _from_links(self) -> dict[str, Any]:
        peers = {link: Peer(link.address.pid, link.health, link.process) for link in self.links}
        reported = (session for link, peer in peers.items() if peer.usable for session in link.sessions.values())
        # A session that two processes have open counts once, where it was last active.
        latest = {session.id: session for session in sorted(reported, key=lambda session: session.active_at)}
        sessions = sorted(latest.values(), key=lambda session: -session.active_at)
        return {"peers": tuple(peers.values()), "sessions": tuple(sessions)}

    def _on_links_changed(self, ended: tuple[Compaction, ...]) -> None:
        changes = self._from_links()
        if ended:
            changes["results"] = {**self.snapshot.results, **{record.session_id: record for record in ended}}
        self.update(ended, **changes)
