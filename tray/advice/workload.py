"""Takes the compactions out of a ledger. What is left is the work, which any threshold would have had to carry."""

from bisect import bisect_left
from dataclasses import dataclass
from statistics import median, median_low
from typing import NamedTuple

from tray.bridge.ledger import Ledger


class Step(NamedTuple):
    model: str
    growth: int
    """What this request added to the one before."""
    trimmable: int
    """How much of the growth a trim by stock DSH would remove."""
    cached_share: float
    """How much of the request before the provider still had in its cache."""
    output: int


@dataclass(frozen=True)
class Workload:
    steps: list[Step]
    fixed_tokens: int
    cached_share: float
    """The usual one: 0 for a provider with no cache."""
    summary_tokens: int
    summary_output_tokens: int
    """What is billed for a summary, which includes the model's reasoning."""

    @property
    def total_tokens(self) -> int:
        """The size that the session would have with no compaction."""
        return self.fixed_tokens + sum(step.growth for step in self.steps)


def workload_of(ledger: Ledger, summary_tokens: int) -> Workload:
    """The ledger has at least one call. `summary_tokens` is assumed where it has no summary."""
    calls, seqs = ledger.calls, [call.seq for call in ledger.calls]
    after_shrinks = {bisect_left(seqs, shrink.seq) for shrink in ledger.shrinks} - {0}
    sizes = [call.input_tokens + call.cache_read_tokens for call in calls]
    fixed = min(ledger.fixed_tokens, sizes[0])
    before = [fixed, *sizes]
    shares = [call.cache_read_tokens / max(before[index], 1) for index, call in enumerate(calls)]
    usual_share = median([shares[index] for index in range(1, len(calls)) if index not in after_shrinks] or [1.0])

    steps = []
    for index, call in enumerate(calls):
        # Across a compaction the provider's counts do not tell the growth, so the bridge's estimate stands in.
        measured = sizes[index] - before[index], shares[index]
        growth, share = (call.new_tokens, usual_share) if index in after_shrinks else measured
        steps.append(Step(call.model, growth, min(call.trimmable_tokens, max(growth, 0)), share, call.output_tokens))

    summaries = [
        (min(each.added_tokens, each.usage.output_tokens), each.usage.output_tokens)
        for each in ledger.shrinks
        if each.method == "summary" and each.usage
    ]
    texts, outputs = zip(*summaries or [(summary_tokens, summary_tokens)], strict=True)
    return Workload(steps, fixed, min(usual_share, 1), median_low(texts), median_low(outputs))
