"""What each real compaction cost: its summary, and the cache that the next request had to pay for again."""

from bisect import bisect_left
from datetime import UTC, datetime
from typing import NamedTuple

from tray.advice.estimate import Estimate, tokens_by_model
from tray.advice.labels import money
from tray.advice.prices import Tokens
from tray.bridge.wire import LedgerShrink
from tray.i18n import Translator
from tray.labels.numbers import full_count, local_time, short_count


class CompactionCost(NamedTuple):
    at: int
    """Of the next reply, since the ledger has no other time."""
    method: str
    summary_tokens: int
    lost_cache_tokens: int
    summary_cost: float | None
    lost_cache_cost: float | None


class CostLine(NamedTuple):
    time: str
    method: str
    summary_cost: str
    lost_cache: str
    total: str


def _cost_of(estimate: Estimate, index: int, shrinks: list[LedgerShrink]) -> CompactionCost:
    call, work = estimate.ledger.calls[index], estimate.workload
    carried = call.input_tokens + call.cache_read_tokens - work.steps[index].growth
    lost = max(round(carried * work.cached_share) - call.cache_read_tokens, 0)
    charges = tokens_by_model(estimate.records.summary_charges(shrinks))
    summary_cost = lost_cost = None
    if estimate.currency:
        summary_cost = sum(estimate.prices[model].of(tokens) for model, tokens in charges.items())
        price = estimate.prices[call.model]
        lost_cost = price.of(Tokens(cache_miss=lost)) - price.of(Tokens(cache_hit=lost))
    summary_tokens = sum(tokens.total for tokens in charges.values())
    return CompactionCost(call.at, shrinks[-1].method, summary_tokens, lost, summary_cost, lost_cost)


def compaction_costs(estimate: Estimate) -> list[CompactionCost]:
    """Oldest first. A compaction appears once a reply has followed it."""
    seqs = [call.seq for call in estimate.ledger.calls]
    by_next_call: dict[int, list[LedgerShrink]] = {}
    for shrink in estimate.ledger.shrinks:
        by_next_call.setdefault(bisect_left(seqs, shrink.seq), []).append(shrink)
    return [_cost_of(estimate, index, shrinks) for index, shrinks in by_next_call.items() if index < len(seqs)]


def cost_line(t: Translator, cost: CompactionCost, currency: str | None) -> CostLine:
    def amount(tokens: int, price: float | None) -> str:
        if not tokens:
            return full_count(None)
        return (
            money(price, currency) if price is not None and currency else t("advice.tokens", tokens=short_count(tokens))
        )

    total = (cost.summary_cost or 0) + (cost.lost_cache_cost or 0)
    return CostLine(
        local_time(datetime.fromtimestamp(cost.at / 1000, UTC)),
        t(f"history.method.{cost.method}"),
        amount(cost.summary_tokens, cost.summary_cost),
        amount(cost.lost_cache_tokens, cost.lost_cache_cost),
        amount(cost.summary_tokens + cost.lost_cache_tokens, total),
    )
