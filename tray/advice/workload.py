"""Takes the compactions out of a ledger. What is left is the work, which any threshold would have had to carry."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median, median_low
from typing import NamedTuple

from tray.bridge.ledger import Ledger, LedgerCall, LedgerShrink
from tray.bridge.wire import Usage
from tray.settings.prices import INSTRUCTION_TOKENS


class Step(NamedTuple):
    model: str
    growth: int
    """What this request added to the one before."""
    trimmable: int
    """How much of the growth a trim would remove."""
    cached_share: float
    """How much of the request before the provider still had in its cache."""
    output: int


@dataclass(frozen=True)
class Workload:
    steps: list[Step]
    fixed_tokens: int
    cached_share: float
    """The usual one: 0 for a provider with no cache."""
    checkpoint_tokens: int
    summary_output_tokens: int

    @property
    def total_tokens(self) -> int:
        """The size that the session would have with no compaction."""
        return self.fixed_tokens + sum(step.growth for step in self.steps)


def _size(request: LedgerCall | Usage) -> int:
    return request.input_tokens + request.cache_read_tokens


def _scale_of(shrink: LedgerShrink, fixed_tokens: int) -> float | None:
    """The provider's count of a span over DSH's estimate of it, which is far too low for Chinese."""
    if shrink.usage is None or not shrink.removed_tokens:
        return None
    return max(_size(shrink.usage) - fixed_tokens - INSTRUCTION_TOKENS, 0) / shrink.removed_tokens or None


def _freed_before_each_call(ledger: Ledger) -> dict[int, int]:
    """By the call's index."""
    seqs = [call.seq for call in ledger.calls]
    scales = [_scale_of(shrink, ledger.fixed_tokens) for shrink in ledger.shrinks]
    usual_scale = median([scale for scale in scales if scale] or [1.0])
    freed: dict[int, int] = defaultdict(int)
    for shrink, scale in zip(ledger.shrinks, scales, strict=True):
        estimated = shrink.removed_tokens - shrink.added_tokens
        freed[bisect_left(seqs, shrink.seq)] += round(estimated * (scale or usual_scale))
    return dict(freed)


def workload_of(ledger: Ledger, summary_tokens: int) -> Workload:
    """The ledger has at least one call. `summary_tokens` is assumed where it has no summary."""
    first, freed = ledger.calls[0], _freed_before_each_call(ledger)
    pairs = list(enumerate(pairwise(ledger.calls), 1))
    measured = {
        index: (_size(call) - _size(before), call.cache_read_tokens / max(_size(before), 1))
        for index, (before, call) in pairs
        if index not in freed
    }
    growths = [growth for growth, _ in measured.values()] or [0]
    usual_growth, largest_growth = round(fmean(growths)), max(growths)
    usual_share = median([share for _, share in measured.values()] or [1.0])

    fixed = min(ledger.fixed_tokens, _size(first))
    steps = [Step(first.model, _size(first) - fixed, 0, first.cache_read_tokens / max(fixed, 1), first.output_tokens)]
    for index, (before, call) in pairs:
        if index in measured:
            growth, share = measured[index]
        else:
            # What a compaction freed is partly an estimate, so trust it only within reason.
            growth, share = _size(call) - _size(before) + freed[index], usual_share
            if not 0 <= growth <= max(2 * largest_growth, call.trimmable_tokens or 0):
                growth = usual_growth
        trimmable = min(call.trimmable_tokens or 0, max(growth, 0))
        steps.append(Step(call.model, growth, trimmable, share, call.output_tokens))

    summaries = [(each.added_tokens, each.usage.output_tokens) for each in ledger.shrinks if each.usage]
    checkpoints, outputs = zip(*summaries or [(summary_tokens, summary_tokens)], strict=True)
    return Workload(steps, fixed, min(usual_share, 1), median_low(checkpoints), median_low(outputs))
