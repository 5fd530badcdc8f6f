"""Putting the bridge into a DSH home, and taking it out."""

import asyncio
import time
from contextlib import suppress

from tray.actions.files import SettingsFiles
from tray.bridge.link import Link
from tray.bridge.wire import Activity, SessionActivity
from tray.desktop.autostart import Autostart
from tray.dsh import installer
from tray.dsh.home import Home, home_at
from tray.i18n import message
from tray.problems import Problem
from tray.state import Connection
from tray.store import Store
from tray.text import one_line, short_id

LOAD_SECONDS = 10.0
COMPACTION_SECONDS = 600.0
_UNLOAD_SECONDS = 3.0
_POLL_SECONDS = 0.25


def _is_newly_patched(home: Home) -> bool:
    """Whether a DSH may be loading the bridge at this moment. None has ever run in a home with no profiles."""
    with suppress(OSError):
        return (home.path / "profiles").is_dir() and time.time() - home.patch_file.stat().st_mtime < LOAD_SECONDS
    return False


class ConnectionActions:
    def __init__(self, store: Store, files: SettingsFiles, autostart: Autostart | None) -> None:
        self._store, self._files, self._autostart = store, files, autostart

    async def connect(self, wait_seconds: float = LOAD_SECONDS, *, page_pill: bool | None = None) -> None:
        """None leaves the choice of a pill in DSH's page as it is."""
        home = self._store.snapshot.home
        if installer.freshness(home) == "outdated":
            await self._prepare_to_unload()
        # Disconnect takes the pill out and keeps the preference, so the pill comes back with the bridge.
        wanted = (self._store.snapshot.preferences.page_pill or None) if page_pill is None else page_pill
        if warning := installer.connect(home, page_pill=wanted):
            self._store.set_notice(warning, "warning")
        if page_pill is not None:
            self._save_page_pill(page_pill)
        await self.expect_dsh(wait_seconds)

    async def set_page_pill(self, on: bool) -> None:
        installer.set_page_pill(self._store.snapshot.home, on)
        self._save_page_pill(on)

    def _save_page_pill(self, on: bool) -> None:
        self._files.save_preferences(page_pill=on, page_pill_offered=True)

    async def expect_dsh(self, seconds: float) -> None:
        self._store.update(expecting_dsh=True)
        try:
            self._store.refresh()
            await self._store.until(lambda now: now.connection != Connection.WAITING, seconds)
        finally:
            self._store.update(expecting_dsh=False)

    async def upgrade(self) -> None:
        if installer.freshness(self._store.snapshot.home) == "outdated":
            await self.connect()

    async def disconnect(self) -> None:
        await self._prepare_to_unload()
        home, store = self._store.snapshot.home, self._store
        may_be_loading = store.snapshot.installed and not store.snapshot.peers and _is_newly_patched(home)
        installer.disconnect(home)
        store.refresh()
        if may_be_loading:
            await store.until(lambda now: now.peers, _UNLOAD_SECONDS)
        if await store.until(lambda now: not now.peers, _UNLOAD_SECONDS):
            return
        # DSH overlooks a change of the patch file that comes while it is loading the change before.
        with installer.touched(home):
            if not await store.until(lambda now: not now.peers, LOAD_SECONDS):
                raise Problem("disconnect.restart")

    async def choose_home(self, path: str | None) -> None:
        """None goes back to finding the home."""
        chosen = home_at(path) if path else None
        if chosen:
            chosen.require()
        self._store.given_home = None
        self._files.save_preferences(home=str(chosen.path) if chosen else None)
        if self._autostart:
            self._autostart.follow(self._store.snapshot.home)
        await self.upgrade()

    async def _activity_of(self, link: Link) -> tuple[SessionActivity, ...]:
        with suppress(Problem):  # a bridge that does not answer cannot be waited for
            return (await link.call("GET", "/v1/state", Activity)).sessions
        return ()

    async def _is_compacting(self) -> bool:
        reports = await asyncio.gather(*map(self._activity_of, self._store.links))
        return any(session.state == "compacting" for sessions in reports for session in sessions)

    async def _prepare_to_unload(self) -> None:
        """Unloading a bridge would cut its compactions short."""
        await self._store.open()
        if await self._is_compacting():
            self._store.set_notice(message("compact.awaited"))
            with suppress(TimeoutError):
                async with asyncio.timeout(COMPACTION_SECONDS):
                    while await self._is_compacting():
                        await asyncio.sleep(_POLL_SECONDS)
            self._store.set_notice(None)
        # A bridge that does not name its hash is from before edited summaries were stored.
        for link in (link for link in self._store.links if not link.address.bridge):
            for session in await self._activity_of(link):
                if session.draft_origin == "edited":
                    title = one_line(session.title or short_id(session.id))
                    self._store.set_notice(message("draft.unloaded", title=title), "warning")
