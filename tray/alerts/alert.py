"""Something that the user may want to be told."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from tray.bridge.wire import Compaction
from tray.i18n import Message


@dataclass(frozen=True)
class Alert:
    kind: Literal["guard", "failure", "near", "automatic", "test", "burst"]
    at: datetime
    heading: Message
    body: Message
    session_id: str | None = None
    undoes: Compaction | None = None
    """The compaction that its Undo button is for."""
