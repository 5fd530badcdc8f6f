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


class Hit(RemovedMessage, frozen=True, kw_only=True):
    excerpt: str
    offset: int = 0
    """Where the excerpt starts in the message."""
    later_id: int | None = None
    """A newer message that touches the same thing, and may have overruled this one."""


class Hits(Struct, frozen=True):
    hits: tuple[Hit, ...]


class MessagePreview(RemovedMessage, frozen=True, kw_only=True):
    preview: str


class MessageList(Struct, frozen=True):
    messages: tuple[MessagePreview, ...]
    searches: int = 0
    """How often the session's agent has used `recall_earlier`."""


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
