"""Runs a workload again at one trigger, by the bridge's rules for the tail and for trims."""

from collections import defaultdict
from dataclasses import dataclass, field

from tray.advice.prices import Tokens
from tray.advice.workload import Workload

_TRIM_SHARE = 0.6
_INSTRUCTION_TOKENS = 500


@dataclass(frozen=True)
class Setup:
    trigger_tokens: int
    tail_tokens: int
    summariser: str | None = None
    """None for the session's own model."""
    careful_trims: bool = True
    """Otherwise DSH's own: every long tool result is cut at the trigger."""


@dataclass
class Replay:
    summaries: int = 0
    trims: int = 0
    tokens: defaultdict[str, Tokens] = field(default_factory=lambda: defaultdict(Tokens))
    """By model."""


class _Context:
    """The messages of the next request, a step at a time."""

    def __init__(self, fixed_tokens: int) -> None:
        self.fixed = self.size = self.cached = fixed_tokens
        self.sizes: list[int] = []
        self.trimmable: list[int] = []

    def add(self, tokens: int, trimmable: int) -> None:
        self.sizes.append(tokens)
        self.trimmable.append(trimmable)
        self.size += tokens

    def tail_start(self, tail_tokens: int) -> int:
        """The newest step always stays, since the model has not seen it. A huge one at the tail's edge does not."""
        start = len(self.sizes) - 1
        kept = self.sizes[start]
        while start > 0 and kept < tail_tokens and self.sizes[start - 1] <= tail_tokens:
            start -= 1
            kept += self.sizes[start]
        return start

    def trim(self, end: int) -> None:
        position = self.fixed
        for index in range(end):
            if saved := self.trimmable[index]:
                self.cached = min(self.cached, position)
                self.sizes[index] -= saved
                self.trimmable[index] = 0
                self.size -= saved
            position += self.sizes[index]

    def replace(self, end: int, checkpoint_tokens: int) -> None:
        self.size += checkpoint_tokens - sum(self.sizes[:end])
        self.sizes[:end], self.trimmable[:end] = [checkpoint_tokens], [0]
        self.cached = self.fixed


def _compact(context: _Context, work: Workload, setup: Setup, model: str, result: Replay) -> None:
    end = context.tail_start(setup.tail_tokens)
    if not setup.careful_trims:
        context.trim(len(context.sizes))
    elif context.size - sum(context.trimmable[:end]) <= setup.trigger_tokens * _TRIM_SHARE:
        context.trim(end)
    if context.size < setup.trigger_tokens:
        result.trims += 1
        return
    span = sum(context.sizes[:end])
    if span <= work.checkpoint_tokens:
        return
    summariser, request = setup.summariser or model, context.fixed + span
    hits = round(min(context.cached, request) * work.cached_share) if summariser == model else 0
    result.tokens[summariser].add(hits, request - hits + _INSTRUCTION_TOKENS, work.summary_output_tokens)
    result.summaries += 1
    context.replace(end, work.checkpoint_tokens)


def replay(work: Workload, setup: Setup) -> Replay:
    result, context = Replay(), _Context(work.fixed_tokens)
    for model, growth, trimmable, cached_share, output in work.steps:
        context.add(growth, trimmable)
        if context.size >= setup.trigger_tokens:
            _compact(context, work, setup, model, result)
        size = max(context.size, 0)
        hits = min(round(context.cached * cached_share), size)
        result.tokens[model].add(hits, size - hits, output)
        context.cached = size
    return result
