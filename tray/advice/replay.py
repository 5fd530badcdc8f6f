"""Runs a workload again at one trigger, and counts what the provider would have billed."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field

from tray.advice.decision import (
    Decision,
    Draft,
    Limits,
    Surface,
    choose_cut,
    cut_ahead,
    decide,
    is_worth_keeping,
    is_worth_summarising,
)
from tray.advice.workload import Workload
from tray.settings.prices import INSTRUCTION_TOKENS, Tokens


@dataclass(frozen=True)
class Setup:
    """What decides a compaction, apart from the trigger and the tail."""

    summariser: str | None = None
    """None for the session's own model."""
    safeguards: bool = True
    ahead: bool = True


@dataclass
class Totals:
    summaries: int = 0
    trims: int = 0
    tokens: defaultdict[str, Tokens] = field(default_factory=lambda: defaultdict(Tokens))
    """By model."""


def _trimmed(surface: Surface, cut: int) -> Surface:
    saved = [min(each, surface.trimmable_before[cut]) for each in surface.trimmable_before]
    before, trimmable = (
        [total - part for total, part in zip(sums, saved, strict=True)]
        for sums in (surface.before, surface.trimmable_before)
    )
    return surface._replace(before=before, trimmable_before=trimmable)


def _summarised(surface: Surface, cut: int, checkpoint_tokens: int) -> Surface:
    before = [0, *(each - surface.before[cut] + checkpoint_tokens for each in surface.before[cut:])]
    trimmable = [0, *(each - surface.trimmable_before[cut] for each in surface.trimmable_before[cut:])]
    return Surface(surface.fixed_tokens, before, trimmable, has_checkpoint=True)


class _Replay:
    def __init__(self, work: Workload, setup: Setup, trigger: int, tail: int) -> None:
        self._work, self._setup, self._totals = work, setup, Totals()
        self._summary_tokens = min(work.summary_output_tokens, work.checkpoint_tokens)
        self._limits = Limits(trigger, tail, setup.safeguards, work.checkpoint_tokens - self._summary_tokens)
        self._surface = Surface(work.fixed_tokens, [0], [0], has_checkpoint=False)
        self._cached: float = work.fixed_tokens
        """How much of the next request is the same as the last one."""
        self._draft: Draft | None = None

    def run(self) -> Totals:
        trigger = self._limits.trigger
        near = trigger - self._limits.lead * self._setup.ahead
        for model, growth, trimmable, cached_share, output in self._work.steps:
            surface, limits = self._surface, self._limits
            surface.before.append(surface.before[-1] + growth)
            surface.trimmable_before.append(surface.trimmable_before[-1] + trimmable)
            if surface.tokens >= trigger:
                self._compact(model)
            else:
                if self._draft and not is_worth_keeping(surface, limits, self._draft):
                    self._draft = None
                if surface.tokens >= near and not self._draft and (cut := cut_ahead(surface, limits)):
                    self._draft = Draft(cut, self._summary_tokens)
                    self._bill_summary(model, cut)
            self._bill_call(model, cached_share, output)
        return self._totals

    def _bill_call(self, model: str, cached_share: float, output: int) -> None:
        size = max(round(self._surface.tokens), 0)
        hits = min(round(self._cached * cached_share), size)
        self._totals.tokens[model].add(hits, size - hits, output)
        self._cached = size

    def _compact(self, model: str) -> None:
        action, cut = decide(self._surface, self._limits, self._draft)
        if action == "as_dsh":
            self._draft = None
            action, cut = self._as_dsh()
        if action == "trim":
            self._trim(cut)
            self._totals.trims += 1
        elif action != "nothing":
            if action == "summarise":
                self._bill_summary(model, cut)
            self._surface = _summarised(self._surface, cut, self._work.checkpoint_tokens)
            self._draft, self._cached = None, self._work.fixed_tokens
            self._totals.summaries += 1

    def _as_dsh(self) -> Decision:
        """DSH trims every result, and summarises if that is not enough."""
        self._trim(len(self._surface.before) - 1)
        if self._surface.tokens < self._limits.trigger:
            return Decision("trim")
        cut = choose_cut(self._surface, self._limits.tail)
        return Decision("summarise" if is_worth_summarising(self._surface, self._limits, cut) else "nothing", cut)

    def _trim(self, cut: int) -> None:
        surface = self._surface
        if surface.trimmable_before[cut]:
            first_changed = bisect_right(surface.trimmable_before, 0) - 1
            self._cached = min(self._cached, surface.fixed_tokens + surface.before[first_changed])
            self._surface = _trimmed(surface, cut)

    def _bill_summary(self, model: str, cut: int) -> None:
        work, summariser = self._work, self._setup.summariser or model
        request = round(work.fixed_tokens + self._surface.before[cut])
        hits = round(min(self._cached, request) * work.cached_share) if summariser == model else 0
        self._totals.tokens[summariser].add(hits, request - hits + INSTRUCTION_TOKENS, work.summary_output_tokens)


def replay(work: Workload, setup: Setup, trigger_tokens: int, tail_tokens: int) -> Totals:
    return _Replay(work, setup, trigger_tokens, tail_tokens).run()
