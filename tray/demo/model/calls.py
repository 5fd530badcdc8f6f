"""The record of a request that reached the model."""

import select
import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tray.demo.model.cache import Prefix
from tray.demo.model.tokenizer import end_of


def strings_in(value: object) -> Iterator[str]:
    """The text of messages or blocks in either protocol, tool results and arguments included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key not in ("role", "type", "id", "tool_use_id", "tool_call_id", "source", "image_url"):
                yield from strings_in(item)


@dataclass(eq=False)
class ModelCall:
    """The evidence of whether DSH compacted, and how."""

    session_id: str
    compaction: bool
    model: str
    input_tokens: int
    """Cache hits and misses together."""
    max_tokens: int
    effort: str | None
    """`off`, `low`, `high` and so on; None if the request names none."""
    last_text: str = field(repr=False)
    prefix: Prefix = field(repr=False)
    options: dict[str, Any] = field(repr=False)
    connection: socket.socket = field(repr=False)
    alongside: list["ModelCall"] = field(default_factory=list, repr=False)
    """The calls that the provider was still working on when this one came."""
    read_tokens: int = 0
    """How much of the input the model read, and reported."""
    hit_tokens: int = 0
    output_tokens: int = 0
    status: int | None = None
    """None until an answer has begun."""
    answered: bool = False
    started_at: float = field(default_factory=time.monotonic, repr=False)
    ended_at: float | None = field(default=None, repr=False)

    @property
    def miss_tokens(self) -> int:
        return self.input_tokens - self.hit_tokens

    @property
    def request(self) -> dict[str, Any]:
        return self.options | self.prefix.request()

    @property
    def text(self) -> str:
        return "\n".join(strings_in(self.request["messages"]))

    @property
    def read_text(self) -> str:
        """The part of `text` that the model read. One that reads too little keeps the end."""
        return self.text if self.read_tokens == self.input_tokens else end_of(self.text, self.read_tokens)

    @property
    def aborted(self) -> bool:
        """Whether DSH hung up before the answer was whole. It shows at once, also for a call that is held back."""
        try:
            readable = select.select([self.connection], [], [], 0)[0]
        except (OSError, ValueError):  # the handler has closed it
            return not self.answered
        return bool(readable) and not self.answered  # DSH sends nothing after its request, so this is the end

    @property
    def open(self) -> bool:
        return not self.answered and not self.aborted
