"""Runs a workload again at one trigger. The rules are those of the bridge's span.mjs and decision.mjs."""

from collections import defaultdict
from dataclasses import dataclass, field

from tray.advice.prices import Tokens
from tray.advice.workload import INSTRUCTION_TOKENS, Workload

_EDGE_ALLOWANCE = 1.25
_TRIM_LEAVES_AT_MOST = 0.6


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


class _Context:
    """The next request, as the size of each step in it. A cut is the index of the first step that is kept."""

    def __init__(self, fixed_tokens: int) -> None:
        self.fixed = self.size = self.cached = fixed_tokens
        self.sizes: list[int] = []
        self.trimmable: list[int] = []

    def add(self, tokens: int, trimmable: int) -> None:
        self.sizes.append(tokens)
        self.trimmable.append(trimmable)
        self.size += tokens

    def cut_for(self, tail_tokens: int, to_come: int = 0) -> int:
        """The newest step always stays, since the model has not seen it. A large one at the tail's edge does not."""
        cut = len(self.sizes) - 1
        kept = to_come + self.sizes[cut]
        while cut > 0 and kept < tail_tokens and kept + self.sizes[cut - 1] <= tail_tokens * _EDGE_ALLOWANCE:
            cut -= 1
            kept += self.sizes[cut]
        return cut

    def trim(self, cut: int) -> None:
        position = self.fixed
        for index in range(cut):
            if saved := self.trimmable[index]:
                self.cached = min(self.cached, position)
                self.sizes[index] -= saved
                self.trimmable[index] = 0
                self.size -= saved
            position += self.sizes[index]

    def replace(self, cut: int, checkpoint_tokens: int) -> None:
        self.size += checkpoint_tokens - sum(self.sizes[:cut])
        self.sizes[:cut], self.trimmable[:cut] = [checkpoint_tokens], [0]
        self.cached = self.fixed


class _Replay:
    def __init__(self, work: Workload, setup: Setup, trigger: int, tail: int) -> None:
        self._work, self._setup, self._trigger, self._tail = work, setup, trigger, tail
        self._lead = min(tail, trigger // 5) if setup.ahead else 0
        self._context, self._totals = _Context(work.fixed_tokens), Totals()
        self._draft_cut = 0
        """Where the span of a summary made ahead ends. 0 while there is none."""

    def run(self) -> Totals:
        context = self._context
        for model, growth, trimmable, cached_share, output in self._work.steps:
            context.add(growth, trimmable)
            if context.size >= self._trigger:
                self._compact(model)
            elif context.size >= self._trigger - self._lead and not self._draft_cut:
                self._start_draft()
            size = max(context.size, 0)
            hits = min(round(context.cached * cached_share), size)
            self._totals.tokens[model].add(hits, size - hits, output)
            context.cached = size
        if self._draft_cut:
            self._bill_summary(self._work.steps[-1].model, self._draft_cut)
        return self._totals

    def _trim_is_enough(self, cut: int, size: int) -> bool:
        left = size - sum(self._context.trimmable[:cut])
        return self._setup.safeguards and left <= self._trigger * _TRIM_LEAVES_AT_MOST

    def _is_worth_summarising(self, cut: int) -> bool:
        return sum(self._context.sizes[:cut]) > self._work.checkpoint_tokens

    def _start_draft(self) -> None:
        cut = self._context.cut_for(self._tail, to_come=self._trigger - self._context.size)
        if not self._trim_is_enough(cut, self._trigger + self._lead // 4) and self._is_worth_summarising(cut):
            self._draft_cut = cut

    def _draft_serves(self, draft_cut: int, new_cut: int) -> bool:
        context = self._context
        kept = sum(context.sizes[draft_cut:])
        if draft_cut > new_cut and kept < self._tail * 0.75:
            return False
        left, gain_of_new = context.fixed + self._work.checkpoint_tokens + kept, sum(context.sizes[draft_cut:new_cut])
        return left <= self._trigger * 2 / 3 or gain_of_new <= self._trigger / 10

    def _compact(self, model: str) -> None:
        context, trigger = self._context, self._trigger
        cut, draft_cut, self._draft_cut = context.cut_for(self._tail), self._draft_cut, 0
        if draft_cut:
            if self._draft_serves(draft_cut, cut):
                self._summarise(model, draft_cut)
                return
            self._bill_summary(model, draft_cut)
        if not self._setup.safeguards:
            context.trim(len(context.sizes))
        elif self._trim_is_enough(cut, context.size):
            context.trim(cut)
        if context.size < trigger:
            self._totals.trims += 1
        elif self._is_worth_summarising(cut):
            self._summarise(model, cut)

    def _summarise(self, model: str, cut: int) -> None:
        self._bill_summary(model, cut)
        self._totals.summaries += 1
        self._context.replace(cut, self._work.checkpoint_tokens)

    def _bill_summary(self, model: str, cut: int) -> None:
        context, work, summariser = self._context, self._work, self._setup.summariser or model
        request = context.fixed + sum(context.sizes[:cut])
        hits = round(min(context.cached, request) * work.cached_share) if summariser == model else 0
        self._totals.tokens[summariser].add(hits, request - hits + INSTRUCTION_TOKENS, work.summary_output_tokens)


def replay(work: Workload, setup: Setup, trigger_tokens: int, tail_tokens: int) -> Totals:
    return _Replay(work, setup, trigger_tokens, tail_tokens).run()
