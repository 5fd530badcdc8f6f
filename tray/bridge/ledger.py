"""A session's model calls and compactions, as a bridge sends them."""

from msgspec import Struct

from tray.bridge.wire import Method, Usage


class LedgerCall(Struct, frozen=True):
    seq: int
    at: int
    model: str
    input_tokens: int
    cache_read_tokens: int
    output_tokens: int
    new_tokens: int
    """An estimate of the messages since the call before, that call's reply included."""
    trimmable_tokens: int


class LedgerShrink(Struct, frozen=True):
    seq: int
    method: Method
    removed_tokens: int
    added_tokens: int
    model: str | None = None
    usage: Usage | None = None


class LedgerLimit(Struct, frozen=True):
    percent: int
    trigger_tokens: int


class Room(Struct, frozen=True):
    share: float
    most: int

    def of(self, trigger_tokens: int) -> int:
        return min(int(trigger_tokens * self.share), self.most)


class LedgerRule(Struct, frozen=True):
    """How this session would be compacted at any trigger."""

    safeguards: bool
    tail: Room
    outline: Room
    summary_share: float | None
    """The share of the trigger at which a background summary starts. None if none is written."""
    least_gain: int
    paused_share: float
    """A session whose fixed part is this share of its trigger compacts only to free `paused_gain` of itself."""
    paused_gain: float


class LedgerDraft(Struct, frozen=True):
    summariser: str | None = None
    usage: Usage | None = None


class Ledger(Struct, frozen=True):
    calls: tuple[LedgerCall, ...]
    shrinks: tuple[LedgerShrink, ...]
    fixed_tokens: int
    limits: tuple[LedgerLimit, ...]
    rule: LedgerRule | None = None
    """None for a closed session, and where no preset gives a trigger."""
    draft: LedgerDraft | None = None
