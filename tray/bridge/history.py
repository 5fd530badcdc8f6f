"""Reads the logs that the bridges append to: compactions, and summaries that were never used."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from tray.bridge.decode import Undecodable, decode
from tray.bridge.wire import Compaction, UnusedSummary
from tray.dsh.home import Home
from tray.problems import cause_of
from tray.storage import Unreadable, stamp_of

T = TypeVar("T")

_MAX_BYTES = 8 * 1024 * 1024


def _newest_lines(path: Path) -> list[bytes]:
    """Of a file that has grown too large, only the end is read."""
    try:
        with path.open("rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - _MAX_BYTES, 0))
            return file.read(_MAX_BYTES).splitlines()
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise Unreadable("file.unreadable", path=path, cause=cause_of(error)) from error


@lru_cache(maxsize=4)
def _records_in(path: Path, kind: type, _stamp: object) -> list[Any]:
    """The stamp is part of the cache's key, so a file is read again only after it has changed."""
    records: list[Any] = []
    for line in _newest_lines(path):
        with suppress(Undecodable):
            records.append(decode(line, kind))
    return records


def _read_log(home: Home, log: str, kind: type[T]) -> list[T]:
    """Oldest first. A line that is cut short, or that a newer version wrote, is passed over."""
    paths = home.folder / f"{log}.old.jsonl", home.folder / f"{log}.jsonl"
    record_type: type = kind
    return [record for path in paths for record in _records_in(path, record_type, stamp_of(path))]


def read_history(home: Home) -> list[Compaction]:
    return _read_log(home, "history", Compaction)


def read_unused(home: Home) -> list[UnusedSummary]:
    return _read_log(home, "unused", UnusedSummary)
