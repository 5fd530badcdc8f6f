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
    trimmable_tokens: int | None = None


class LedgerShrink(Struct, frozen=True):
    seq: int
    method: Method
    removed_tokens: int
    added_tokens: int
    model: str | None = None
    usage: Usage | None = None


class LedgerLimit(Struct, frozen=True):
    percent: int
    trigger_tokens: int | None
    retain_tokens: int | None


class LedgerDraft(Struct, frozen=True):
    summariser: str | None = None
    usage: Usage | None = None


class Ledger(Struct, frozen=True):
    calls: tuple[LedgerCall, ...]
    shrinks: tuple[LedgerShrink, ...]
    fixed_tokens: int
    limits: tuple[LedgerLimit, ...]
    draft: LedgerDraft | None = None
