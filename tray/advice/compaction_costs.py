"""What each real compaction cost: its summary, and the cache that the next request had to pay for again."""

from bisect import bisect_left
from datetime import UTC, datetime
from typing import NamedTuple

from tray.advice.estimate import Estimate, tokens_by_model
from tray.advice.labels import cost_of
from tray.bridge.ledger import LedgerShrink
from tray.bridge.wire import Compaction, UnusedSummary
from tray.i18n import Translator
from tray.labels.history import local_minute
from tray.labels.numbers import full_count, money, short_count
from tray.settings.prices import Prices, Tokens


class CompactionCost(NamedTuple):
    at: datetime
    end_seq: int
    method: str
    summary_tokens: int
    lost_cache_tokens: int
    summary_cost: float | None
    lost_cache_cost: float | None
    """Each cost is None unless every model that took part in it has a price."""


class CostLine(NamedTuple):
    time: str
    method: str
    summary_cost: str
    lost_cache: str
    total: str


def _covers(record: Compaction, seq: int) -> bool:
    return record.ok and record.restore_seq < seq <= record.end_seq


def _lost_before(estimate: Estimate, index: int) -> int:
    """The tokens that this call would have found in the cache, had nothing been compacted before it."""
    call, work = estimate.ledger.calls[index], estimate.workload
    carried = call.input_tokens + call.cache_read_tokens - work.steps[index].growth
    return max(round(carried * work.cached_share) - call.cache_read_tokens, 0)


def _cost_of(estimate: Estimate, index: int, shrinks: list[LedgerShrink], lost: int) -> CompactionCost:
    call, last = estimate.ledger.calls[index], shrinks[-1]
    charges = tokens_by_model(estimate.records.summary_charges(shrinks))
    summary_cost = lost_cost = None
    if estimate.currency and all(model in estimate.prices for model in charges):
        summary_cost = sum(estimate.prices[model].of(tokens) for model, tokens in charges.items())
    if estimate.currency and (price := estimate.prices.get(call.model)):
        lost_cost = price.of(Tokens(cache_miss=lost)) - price.of(Tokens(cache_hit=lost))
    # The ledger has no time for a compaction, so one that we have no record of gets that of the next reply.
    times = (record.at for record in estimate.records.compactions if _covers(record, last.seq))
    at = next(times, datetime.fromtimestamp(call.at / 1000, UTC))
    summary_tokens = sum(tokens.total for tokens in charges.values())
    return CompactionCost(at, last.seq, last.method, summary_tokens, lost, summary_cost, lost_cost)


def compaction_costs(estimate: Estimate) -> list[CompactionCost]:
    """Oldest first. A compaction appears once a reply has followed it.

    A trim counts with the checkpoint that follows it at once. Where several compactions come before one reply, the
    cache is lost only once, and the last of them pays for it.
    """
    seqs = [call.seq for call in estimate.ledger.calls]
    by_next_call: dict[int, list[list[LedgerShrink]]] = {}
    for shrink in estimate.ledger.shrinks:
        compactions = by_next_call.setdefault(bisect_left(seqs, shrink.seq), [])
        if compactions and compactions[-1][-1].method == "trim":
            compactions[-1].append(shrink)
        else:
            compactions.append([shrink])
    return [
        _cost_of(estimate, index, shrinks, _lost_before(estimate, index) if shrinks is compactions[-1] else 0)
        for index, compactions in by_next_call.items()
        if index < len(seqs)
        for shrinks in compactions
    ]


def cost_line(t: Translator, cost: CompactionCost, currency: str | None) -> CostLine:
    def amount(tokens: int, price: float | None) -> str:
        if not tokens:
            return full_count(None)
        return (
            money(price, currency) if price is not None and currency else t("advice.tokens", tokens=short_count(tokens))
        )

    parts = (cost.summary_tokens, cost.summary_cost), (cost.lost_cache_tokens, cost.lost_cache_cost)
    prices = [price for tokens, price in parts if tokens]
    known = [price for price in prices if price is not None]
    total = amount(cost.summary_tokens + cost.lost_cache_tokens, sum(known) if known else None)
    return CostLine(
        local_minute(cost.at),
        t(f"history.method.{cost.method}"),
        amount(cost.summary_tokens, cost.summary_cost),
        amount(cost.lost_cache_tokens, cost.lost_cache_cost),
        f"≥ {total}" if 0 < len(known) < len(prices) else total,
    )


def cost_sentence(t: Translator, entry: Compaction | UnusedSummary, estimate: Estimate | None, prices: Prices) -> str:
    """The whole cost where it is known. Otherwise the sentence says which part it gives."""
    summary = cost_of(entry, prices)
    if not isinstance(entry, Compaction) or not entry.ok:
        return t("cost.total", total=summary) if summary else ""
    if estimate is None:
        return t("cost.summary_only", summary=summary) if summary else ""
    cost = next((each for each in compaction_costs(estimate) if _covers(entry, each.end_seq)), None)
    if cost is None:
        return t("cost.so_far", summary=summary) if summary else ""
    line = cost_line(t, cost, estimate.currency)
    if cost.summary_tokens and cost.lost_cache_tokens:
        return t("cost.both", total=line.total, summary=line.summary_cost, cache=line.lost_cache)
    if cost.lost_cache_tokens:
        return t("cost.cache_only", total=line.total)
    return t("cost.total", total=line.total) if cost.summary_tokens else ""
