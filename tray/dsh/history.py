"""Reads the compaction history that the bridges write."""

from contextlib import suppress

import msgspec

from tray.bridge.wire import Compaction
from tray.dsh.home import Home
from tray.storage import read_bytes

_MAX_BYTES = 8 * 1024 * 1024
_DECODER = msgspec.json.Decoder(Compaction)


def read_history(home: Home) -> list[Compaction]:
    """Oldest first. A line that a crash cut short, or that a newer bridge wrote, is passed over."""
    records = []
    for name in ("history.old.jsonl", "history.jsonl"):
        for line in (read_bytes(home.folder / name, _MAX_BYTES) or b"").splitlines():
            with suppress(msgspec.MsgspecError, UnicodeDecodeError):
                records.append(_DECODER.decode(line))
    return records
