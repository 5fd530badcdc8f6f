"""Runs a workload again at one trigger, and counts what the provider would have billed.

The numbers of the rule come with the ledger. tests/dsh/test_advice.py holds the result to what the real DSH does.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from tray.advice.workload import Step, Workload
from tray.bridge.ledger import LedgerRule
from tray.settings.prices import INSTRUCTION_TOKENS, Tokens


@dataclass
class Totals:
    checkpoints: int = 0
    trims: int = 0
    tokens: defaultdict[str, Tokens] = field(default_factory=lambda: defaultdict(Tokens))
    """By model."""


class _Replay:
    def __init__(self, work: Workload, rule: LedgerRule, summariser: str | None, trigger: int) -> None:
        self._work, self._rule, self._summariser, self._trigger = work, rule, summariser, trigger
        self._totals = Totals()
        self._steps: list[Step] = []
        """Those that are in the context, oldest first."""
        self._size = self._cached = work.fixed_tokens
        """The size of the next request, and how much of it is the same as in the last one."""
        self._outlined_output = 0
        self._summary_tokens = 0
        """Of the newest summary, which a checkpoint carries on until there is another."""
        self._has_new_summary = False
        self._is_paused = rule.safeguards and work.fixed_tokens >= trigger * rule.paused_share

    def run(self) -> Totals:
        rule, trigger = self._rule, self._trigger
        summary_at = trigger * rule.summary_share if rule.summary_share and not self._is_paused else trigger
        compact = self._write_checkpoint if rule.safeguards else self._compact_as_dsh
        for step in self._work.steps:
            self._steps.append(step)
            self._size += step.growth
            if self._size >= trigger:
                compact()
            elif self._size >= summary_at and not self._has_new_summary:
                self._summarise(self._size - step.growth)
            size = max(self._size, 0)
            hits = min(round(self._cached * step.cached_share), size)
            self._totals.tokens[step.model].add(hits, size - hits, step.output)
            self._cached = size
        return self._totals

    def _write_checkpoint(self) -> None:
        cut, span = self._span()
        if span < (self._size * self._rule.paused_gain if self._is_paused else self._rule.least_gain):
            return
        # The outline keeps what the agent wrote, so it stays small in a session that does little but read.
        self._outlined_output += sum(step.output for step in self._steps[:cut])
        self._replace(cut, self._summary_tokens + min(self._outlined_output, self._rule.outline.of(self._trigger)))

    def _compact_as_dsh(self) -> None:
        """DSH trims every large result, and stops for a summary if that is not enough."""
        self._trim()
        if self._size < self._trigger:
            self._totals.trims += 1
            return
        cut, span = self._span()
        if span >= self._rule.least_gain:
            self._summarise(self._size - sum(step.growth for step in self._steps[cut:]))
            self._replace(cut, self._summary_tokens)

    def _span(self) -> tuple[int, int]:
        """How many steps lie before the tail, and their tokens. The tail is whole steps, the newest among them."""
        steps, tail = self._steps, self._rule.tail.of(self._trigger)
        cut, kept = len(steps) - 1, steps[-1].growth
        while cut and kept + steps[cut - 1].growth / 2 < tail:
            cut -= 1
            kept += steps[cut].growth
        return cut, sum(step.growth for step in steps[:cut])

    def _replace(self, cut: int, checkpoint_tokens: int) -> None:
        del self._steps[:cut]
        self._size = self._work.fixed_tokens + checkpoint_tokens + sum(step.growth for step in self._steps)
        self._cached, self._has_new_summary = self._work.fixed_tokens, False
        self._totals.checkpoints += 1

    def _trim(self) -> None:
        position = self._size
        for index in reversed(range(len(self._steps))):
            step = self._steps[index]
            position -= step.growth
            if step.trimmable:
                self._steps[index] = step._replace(growth=step.growth - step.trimmable, trimmable=0)
                self._size -= step.trimmable
                self._cached = min(self._cached, position)

    def _summarise(self, request_tokens: int) -> None:
        work, model = self._work, self._steps[-1].model
        summariser = self._summariser or model
        hits = round(min(self._cached, request_tokens) * work.cached_share) if summariser == model else 0
        misses = request_tokens - hits + INSTRUCTION_TOKENS
        self._totals.tokens[summariser].add(hits, misses, work.summary_output_tokens)
        self._summary_tokens, self._has_new_summary = work.summary_tokens, True


def replay(work: Workload, rule: LedgerRule, summariser: str | None, trigger_tokens: int) -> Totals:
    """With no `summariser`, the model of each step writes the summary."""
    return _Replay(work, rule, summariser, trigger_tokens).run()
