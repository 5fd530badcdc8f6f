"""Keeps a link to every DSH process that has a run file in the home."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from tray.bridge.link import Link, OnChange, OnShow
from tray.bridge.wire import RunFile
from tray.problems import Problem
from tray.storage import read_bytes

_MAX_RUN_FILE_BYTES = 4096


def _addresses(folder: Path) -> Iterator[RunFile]:
    for path in folder.glob("*.json"):
        with suppress(Problem, msgspec.MsgspecError, UnicodeDecodeError):  # not a bridge's file
            yield msgspec.json.decode(read_bytes(path, _MAX_RUN_FILE_BYTES) or b"", type=RunFile)


class Links:
    def __init__(self, on_change: OnChange) -> None:
        self.on_show: OnShow | None = None
        """Gets a session's id when the pill in DSH's page is clicked. The app sets it before the first scan."""
        self._on_change = on_change
        # A gone link stays until its file does, so that a stale file is tried only once.
        self._links: dict[RunFile, Link] = {}
        self._closing: set[asyncio.Task[None]] = set()

    def __iter__(self) -> Iterator[Link]:
        return iter([link for link in self._links.values() if link.health != "gone"])

    def scan(self, folder: Path) -> None:
        self._keep(set(_addresses(folder)))

    async def close(self) -> None:
        self._keep(set())
        await asyncio.gather(*self._closing)

    def _keep(self, addresses: set[RunFile]) -> None:
        for address in self._links.keys() - addresses:
            task = asyncio.create_task(self._links.pop(address).close())
            self._closing.add(task)
            task.add_done_callback(self._closing.discard)
        for address in addresses - self._links.keys():
            self._links[address] = Link(address, self._on_change, self.on_show)
