"""What a bridge answers about a session's draft: a summary that has not been committed."""

from typing import Literal

from msgspec import Struct

from tray.bridge.wire import DraftOrigin


class Draft(Struct, frozen=True):
    revision: int
    state: Literal["preparing", "ready"]
    origin: DraftOrigin
    focus: str | None = None
    text: str | None = None
    rest: str | None = None
    """The parts of the checkpoint that follow the summary."""
    used_tokens: int | None = None
    left_tokens: int | None = None
    """The session's size once the draft is used."""
    max_tokens: int | None = None
    """The largest summary that is allowed."""


class CancelReply(Struct, frozen=True):
    cancelled: bool = False


class DraftReply(Struct, frozen=True):
    status: str
    draft: Draft | None = None
    reason: str | None = None
    error: str | None = None
    error_code: str | None = None
    max_tokens: int | None = None
