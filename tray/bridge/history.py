"""Reads the logs that the bridges append to: compactions, and summaries that were never used."""

from contextlib import suppress
from typing import TypeVar

from tray.bridge.decode import Undecodable, decode
from tray.bridge.wire import Compaction, UnusedSummary
from tray.dsh.home import Home
from tray.storage import read_bytes

T = TypeVar("T")

_MAX_BYTES = 8 * 1024 * 1024


def _read_lines(home: Home, log: str, kind: type[T]) -> list[T]:
    """Oldest first. A line that a crash cut short, or of a newer version, is passed over."""
    records = []
    for name in (f"{log}.old.jsonl", f"{log}.jsonl"):
        for line in (read_bytes(home.folder / name, _MAX_BYTES) or b"").splitlines():
            with suppress(Undecodable):
                records.append(decode(line, kind))
    return records


def read_history(home: Home) -> list[Compaction]:
    return _read_lines(home, "history", Compaction)


def read_unused(home: Home) -> list[UnusedSummary]:
    return _read_lines(home, "unused", UnusedSummary)
