"""Reasons for which a provider refuses a request, for `ScriptedModel.rules`. Each takes its refusal, in any words."""

import itertools
import json
import time
from collections.abc import Callable

from tray.demo.model.answers import Answer
from tray.demo.model.calls import ModelCall

Rule = Callable[[ModelCall], Answer | None]


def _bytes_in(call: ModelCall) -> int:
    """Only the prompt counts. DeepSeek's adapter also sends the session's new log events, which nothing can shrink."""
    return len(json.dumps(call.prefix.request(), ensure_ascii=False).encode())


def _images_in(call: ModelCall) -> int:
    contents = (message["content"] for message in call.request["messages"] if isinstance(message["content"], list))
    return sum(block["type"] in ("image", "image_url") for content in contents for block in content)


MEASURES: dict[str, Callable[[ModelCall], int]] = {
    "tokens": lambda call: call.input_tokens,
    "bytes": _bytes_in,
    "characters": lambda call: len(call.text),
    "items": lambda call: len(call.request["messages"]),
    "images": _images_in,
}


def size_limit(most: int, unit: str, refusal: Answer) -> Rule:
    """`unit` is a key of `MEASURES`."""
    return lambda call: refusal if MEASURES[unit](call) > most else None


def content_filter(phrase: str, refusal: Answer) -> Rule:
    """Refuses every request that holds the phrase, in a prompt, a tool result or anywhere else."""
    return lambda call: refusal if phrase in call.text else None


def stray(refusal: Answer, times: int = 1, after: int = 0) -> Rule:
    """Lets `after` of the agent's requests through, and then refuses that many in a row."""
    numbers = itertools.count()
    return lambda call: refusal if not call.compaction and after <= next(numbers) < after + times else None


def throttle(seconds: float, refusal: Answer) -> Rule:
    """Refuses everything for that long, counted from the first request."""
    start: float | None = None

    def rule(_: ModelCall) -> Answer | None:
        nonlocal start
        start = start or time.monotonic()
        return refusal if time.monotonic() < start + seconds else None

    return rule


def one_at_a_time(refusal: Answer) -> Rule:
    return lambda call: refusal if call.alongside else None


def shared_context(tokens: int, refusal: Answer) -> Rule:
    """As in llama.cpp's server, requests that run at the same time have only this many tokens between them."""

    def rule(call: ModelCall) -> Answer | None:
        taken = sum(other.input_tokens for other in call.alongside)
        return refusal if taken and taken + call.input_tokens > tokens else None

    return rule
