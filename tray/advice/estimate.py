"""What a session has cost, beside what it would have cost at any trigger."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tray.advice.records import Charge, Records
from tray.advice.replay import replay
from tray.advice.workload import Workload, workload_of
from tray.bridge.ledger import Ledger
from tray.settings.prices import Prices, Tokens

FEWEST_CALLS = 10


@dataclass(frozen=True)
class Bill:
    checkpoints: int
    trims: int
    tokens: Tokens
    cost: float | None
    """Of the models that have a price. None if none has, or if their currencies differ."""
    unpriced_tokens: int

    @property
    def compactions(self) -> int:
        return self.checkpoints + self.trims


def tokens_by_model(charges: Iterable[Charge]) -> dict[str, Tokens]:
    tokens: dict[str, Tokens] = defaultdict(Tokens)
    for model, usage in charges:
        tokens[model].add(usage.cache_read_tokens, usage.input_tokens, usage.output_tokens)
    return tokens


def _count_trims(ledger: Ledger) -> int:
    """Trims with no call between them are one, and none if a checkpoint followed at once."""
    seqs = [call.seq for call in ledger.calls]
    last_before_call = {bisect_left(seqs, each.seq): each.method for each in ledger.shrinks}
    return sum(method == "trim" for method in last_before_call.values())


def _charges_of(ledger: Ledger, records: Records) -> list[Charge]:
    calls: list[Charge] = [(call.model, call) for call in ledger.calls]
    return [*calls, *records.summary_charges(ledger.shrinks, ledger.draft), *records.charges_in_vain()]


class SubagentBills(NamedTuple):
    number: int
    spent: Bill
    with_parent: Bill


class Estimate:
    def __init__(
        self,
        ledger: Ledger,
        prices: Prices,
        records: Records,
        summariser: str | None = None,
        subagents: Sequence[tuple[Ledger, Records]] | None = (),
    ) -> None:
        """`summariser` is None for the session's own model. `subagents` is None where they could not be read."""
        self.ledger, self.prices, self.records, self._summariser = ledger, prices, records, summariser
        self._bills: dict[int, Bill] = {}
        self.presets = {each.percent: each.trigger_tokens for each in ledger.limits}
        """The trigger of each preset, by its percent."""
        own, unused = _charges_of(ledger, records), records.charges_in_vain()
        theirs = [charge for each in subagents or () for charge in _charges_of(*each)]
        self.own_models = {*(model for model, _ in own), *filter(None, [summariser])}
        self.models = sorted({*self.own_models, *(model for model, _ in theirs)})
        self.unpriced = [model for model in self.models if model not in prices]
        currencies = {prices[model].currency for model in self.models if model in prices}
        self.currency = currencies.pop() if len(currencies) == 1 else None
        self.spent = self._bill(
            sum(each.method != "trim" for each in ledger.shrinks), _count_trims(ledger), tokens_by_model(own)
        )
        """Without its subagents."""
        self.unused = self._bill(0, 0, tokens_by_model(unused))
        """The part of `spent` that went on summaries which failed or were dropped."""
        self.unused_summaries = len(unused)
        bills = (self._bill(0, 0, tokens_by_model(charges)) for charges in (theirs, [*own, *theirs]))
        self.subagents = None if subagents is None else SubagentBills(len(subagents), *bills)
        self.compares_cost = bool(self.spent.cost) and self.spent.unpriced_tokens * 2 <= self.spent.tokens.total
        """Whether bills are compared by their cost. Where most of the work has no price, they are by their tokens."""

    @cached_property
    def workload(self) -> Workload:
        return workload_of(self.ledger, self.records.summary_tokens)

    @cached_property
    def _total_tokens(self) -> int:
        return self.workload.total_tokens

    def can_tell(self, trigger_tokens: int | None = None) -> bool:
        """Whether there is enough work for this trigger, or for any preset, to make a difference."""
        if len(self.ledger.calls) < FEWEST_CALLS or not self.presets:
            return False
        return self._total_tokens >= min([*self.presets.values(), *filter(None, [trigger_tokens])])

    def at(self, trigger_tokens: int) -> Bill:
        if trigger_tokens not in self._bills:
            assert self.ledger.rule, "a ledger with presets has a rule"
            result = replay(self.workload, self.ledger.rule, self._summariser, trigger_tokens)
            self._bills[trigger_tokens] = self._bill(result.checkpoints, result.trims, result.tokens)
        return self._bills[trigger_tokens]

    def cost_ratio(self, bill: Bill) -> float | None:
        return bill.cost / self.spent.cost if bill.cost is not None and self.spent.cost else None

    def token_ratio(self, bill: Bill) -> float:
        return bill.tokens.total / max(self.spent.tokens.total, 1)

    def ratio(self, bill: Bill) -> float:
        """To what was really spent."""
        return (self.cost_ratio(bill) or 0) if self.compares_cost else self.token_ratio(bill)

    def _bill(self, checkpoints: int, trims: int, by_model: Mapping[str, Tokens]) -> Bill:
        tokens = Tokens()
        for each in by_model.values():
            tokens.add(each.cache_hit, each.cache_miss, each.output)
        cost = sum(self.prices[model].of(each) for model, each in by_model.items() if model in self.prices)
        unpriced = sum(each.total for model, each in by_model.items() if model not in self.prices)
        return Bill(checkpoints, trims, tokens, cost if self.currency else None, unpriced)
