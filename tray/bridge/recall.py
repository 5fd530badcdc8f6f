"""What a bridge sends about closed sessions, and about the messages that compactions have removed."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct


class StoredSession(Struct, frozen=True):
    """A row of DSH's own list of sessions, which holds the open ones too."""

    id: str
    title: str | None = None
    cwd: str | None = None
    parent_id: str | None = None


class RemovedMessage(Struct, frozen=True, kw_only=True):
    id: int
    role: str
    at: Annotated[datetime, Meta(tz=True)]
    call: str | None = None
    """The tool call that a tool result answers."""
    source_id: str | None = None
    """The earlier session that the message is from, after a hand-off."""


class Hit(RemovedMessage, frozen=True, kw_only=True):
    excerpt: str
    offset: int = 0
    """Where the excerpt starts in the message."""
    later_id: int | None = None
    later: Literal["file", "command"] | None = None
    """Whether the same file was changed later, or the same command run again. `later_id` is that message."""


class Hits(Struct, frozen=True):
    hits: tuple[Hit, ...]
    deleted_sources: tuple[str, ...] = ()
    """The sessions that a hand-off came from, and that could not be searched."""


class MessagePreview(RemovedMessage, frozen=True, kw_only=True):
    preview: str


class MessageList(Struct, frozen=True):
    messages: tuple[MessagePreview, ...]
    searches: int = 0
    """How often the session's agent has used `recall_earlier`."""
    deleted_sources: tuple[str, ...] = ()


class MessagePage(RemovedMessage, frozen=True, kw_only=True):
    text: str
    offset: int
    next_offset: int | None
    length: int
    tokens: int
    """The size of the whole message."""


class SendReply(Struct, frozen=True):
    status: Literal["waiting", "too_large"]
    tokens: int
    max_tokens: int | None = None
