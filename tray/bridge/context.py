"""What a bridge sends about the contents of a context, about putting results away, and about a hand-off."""

from typing import Literal

from msgspec import Struct

from tray.bridge.wire import ContextGroup

PutAwayRefusal = Literal[
    "unknown",
    "not_a_result",
    "already_put_away",
    "already_waiting",
    "locked",
    "no_results",
    "no_engine",
    "safeguards_off",
]
HandoffRefusal = Literal["empty", "subagent", "no_controller", "no_engine"]


class ContextItem(Struct, frozen=True):
    """A tool result that can be put away."""

    id: int
    label: str
    tokens: int
    at: float
    """In milliseconds since the epoch."""
    waiting: bool


class ContextView(Struct, frozen=True):
    used_tokens: int
    estimated: bool
    groups: tuple[ContextGroup, ...]
    items: tuple[ContextItem, ...]
    item_count: int
    waiting: tuple[ContextItem, ...]
    waiting_freed_tokens: int
    waiting_uncached_tokens: int
    left_tokens: int | None
    """What the next compaction would leave. None where DSH compacts in its own way."""
    fixed_tokens: int
    put_away_blocked: PutAwayRefusal | None


class ItemText(Struct, frozen=True):
    text: str


class PutAway(Struct, frozen=True):
    status: Literal["waiting", "preview", "refused"]
    ids: tuple[int, ...] = ()
    freed_tokens: int = 0
    uncached_tokens: int = 0
    """What the provider has cached and will have to read again, once."""
    reason: PutAwayRefusal | None = None
    id: int | None = None


class TakenBack(Struct, frozen=True):
    taken_back: tuple[int, ...]


class Handoff(Struct, frozen=True):
    status: Literal["done", "refused", "cancelled", "failed"]
    session_id: str = ""
    title: str = ""
    summary_error: str | None = None
    """Why the new session has the outline and no new summary."""
    reused: bool = False
    reason: HandoffRefusal | None = None
    error: str = ""


class HandoffCancelled(Struct, frozen=True):
    cancelled: bool
