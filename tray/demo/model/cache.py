"""The provider's prefix cache. Requests share their common start, so keeping them all is cheap."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tray.demo.model.tokenizer import tokens_in


@dataclass(eq=False, repr=False, slots=True)
class Prefix:
    """A request up to one of its parts. The first part is the system prompt and tools; each later one is a block."""

    part: dict[str, Any]
    starts_message: bool = False
    parent: "Prefix | None" = None
    tokens: int = 0
    cached: bool = False
    children: list["Prefix"] = field(default_factory=list)

    def extended_by(self, part: dict[str, Any], starts_message: bool = False) -> "Prefix":
        for child in self.children:
            if child.part == part and child.starts_message == starts_message:
                return child
        self.children.append(Prefix(part, starts_message, self, self.tokens + tokens_in(part)))
        return self.children[-1]

    def backwards(self) -> Iterator["Prefix"]:
        prefix = self
        while prefix.parent:
            yield prefix
            prefix = prefix.parent

    def cached_tokens(self) -> int:
        return next((prefix.tokens for prefix in self.backwards() if prefix.cached), 0)

    def cache(self) -> None:
        for prefix in self.backwards():
            if prefix.cached:
                return
            prefix.cached = True

    def request(self) -> dict[str, Any]:
        head, *blocks = reversed(list(self.backwards()))
        messages: list[dict[str, Any]] = []
        for block in blocks:
            if block.starts_message:
                messages.append(dict(block.part))
            else:
                messages[-1]["content"] = messages[-1]["content"] + block.part["content"]
        return {**head.part, "messages": messages}


class PrefixCache:
    """Each model has a cache for each effort, as DeepSeek puts the effort before the prompt. Nothing expires."""

    def __init__(self) -> None:
        self._roots: dict[tuple[str, str | None], Prefix] = {}
        self._lock = threading.Lock()

    def prefix_of(self, body: dict[str, Any], effort: str | None) -> Prefix:
        with self._lock:
            root = self._roots.setdefault((body["model"], effort), Prefix({}))
            prefix = root.extended_by({key: body[key] for key in ("system", "tools") if key in body})
            for message in body["messages"]:
                content = message.get("content")
                if isinstance(content, list) and len(content) > 1:
                    for index, block in enumerate(content):
                        prefix = prefix.extended_by({**message, "content": [block]}, starts_message=index == 0)
                else:
                    prefix = prefix.extended_by(message, starts_message=True)
            return prefix
