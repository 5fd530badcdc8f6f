import random
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from tray.advice.choice import options_of, recommended
from tray.advice.compaction_costs import compaction_costs, cost_line
from tray.advice.estimate import Estimate
from tray.advice.labels import advice_line, amount_of, name_of, prices_line, unused_line, verdict_of
from tray.advice.records import Records
from tray.bridge.ledger import Ledger, LedgerCall, LedgerDraft, LedgerLimit, LedgerRule, LedgerShrink, Room
from tray.bridge.wire import Compaction, UnusedSummary, Usage
from tray.i18n import Translator
from tray.settings.prices import Price, Tokens

t, NOW = Translator("en"), datetime.now(UTC)
MODEL, FIXED = "p/m", 10_000
PRICES = {MODEL: Price("2026-12", "CNY", 1, 10, 100), "p/cheap": Price("2026-11", "CNY", 0, 1, 1)}
LIMITS = (LedgerLimit(20, 60_000), LedgerLimit(80, 240_000))
RULE = LedgerRule(True, Room(0.1, 40_000), Room(1 / 8, 60_000), 0.8, 1_000, 0.9, 0.25)
AS_DSH = {"safeguards": False, "tail": Room(1 / 3, 20_000), "summary_share": None}


def ledger_of(growths, trimmable=0, cached=True, shrinks=(), output=100):
    """`shrinks` are (index of the next call, tokens really freed, the ledger's entry)."""
    calls, size, freed = [], FIXED, {index: tokens for index, tokens, _ in shrinks}
    for index, growth in enumerate(growths):
        hits = (FIXED if index in freed else size) * cached
        size += growth - freed.get(index, 0)
        calls.append(LedgerCall(index * 10 + 5, 0, MODEL, size - hits, hits, output, growth, trimmable))
    return Ledger(tuple(calls), tuple(entry for *_, entry in shrinks), FIXED, LIMITS, RULE)


def estimate_of(ledger, prices, unused=(), summariser=None, **rule):
    records = Records(unused=unused, summary_tokens=3_000)
    return Estimate(replace(ledger, rule=replace(RULE, **rule)), prices, records, summariser)


def test_a_trigger_that_is_never_reached_costs_what_was_really_spent():
    rng = random.Random(1)
    for cached in (True, False):
        estimate = estimate_of(ledger_of([rng.randrange(200, 8000) for _ in range(40)], cached=cached), PRICES)
        assert estimate.at(240_000) == estimate.spent
        assert t(advice_line(estimate, 240_000, "80%")).endswith(": no compaction, same cost")


def test_a_summary_reads_the_session_from_the_cache_and_the_checkpoint_and_tail_are_paid_for_again():
    bill = estimate_of(ledger_of([5_000] * 10), PRICES).at(60_000)
    before = sum(range(10_000, 55_000, 5_000))
    # The summary starts at 50K, of the 45K that were sent. The tenth request would be 60K, and is the fixed 10K,
    # 3K of summary, an outline of nine replies, and the last step.
    assert (bill.checkpoints, bill.trims) == (1, 0)
    assert bill.tokens == Tokens(before + 45_000 + 10_000, 45_000 + 500 + 3_000 + 900 + 5_000, 1_000 + 3_000)


def test_the_outline_stops_growing_at_its_room():
    def misses(output):
        return estimate_of(ledger_of([5_000] * 10, output=output), PRICES).at(60_000).tokens.cache_miss

    assert misses(2_000) - misses(0) == 60_000 // 8


@pytest.mark.parametrize(
    ("growths", "rule"), [([5_000] * 10, {"summary_share": None}), ([*[5_000] * 7, 15_000], {})], ids=["off", "jump"]
)
def test_a_checkpoint_with_no_summary_ready_pays_for_none(growths, rule):
    bill = estimate_of(ledger_of(growths), PRICES, **rule).at(60_000)
    assert (bill.checkpoints, bill.tokens.output) == (1, 100 * len(growths))


def test_a_session_that_cannot_get_below_its_trigger_compacts_only_to_free_a_quarter_and_has_no_summaries():
    bill = estimate_of(ledger_of([1_000] * 40, output=0), PRICES).at(10_000)
    assert (bill.checkpoints, bill.tokens.output) == (9, 0)


def test_another_summariser_has_no_cache_and_its_own_price():
    ledger = ledger_of([5_000] * 10)
    own, other = estimate_of(ledger, PRICES).at(60_000), estimate_of(ledger, PRICES, summariser="p/cheap").at(60_000)
    assert other.tokens.cache_miss - own.tokens.cache_miss == 45_000
    assert own.cost - other.cost == pytest.approx(0.045 + 0.005 + 0.3 - 0.0485)


@pytest.mark.parametrize(("trimmable", "rule", "trims"), [(4_000, {}, 0), (500, AS_DSH, 1), (0, AS_DSH, 0)])
def test_only_dshs_own_way_trims_at_the_trigger(trimmable, rule, trims):
    bill = estimate_of(ledger_of([5_000] * 10, trimmable), PRICES, **rule).at(60_000)
    assert (bill.trims, bill.checkpoints) == (trims, 1 - trims)


@pytest.mark.parametrize(
    "entry",
    [
        LedgerShrink(92, "summary", 11_000, 1_000, MODEL, Usage(500, 43_000, 2_000)),
        LedgerShrink(92, "outline", 33_000, 3_000, "compact-tray/outline"),
        LedgerShrink(92, "trim", 30_000, 0),
    ],
    ids=lambda entry: entry.method,
)
def test_real_compactions_are_taken_out_even_where_dsh_misjudged_their_size(entry):
    estimate = estimate_of(ledger_of([5_000] * 14, shrinks=[(9, 30_000, entry)]), PRICES)
    assert (estimate.spent.compactions, estimate.unpriced) == (1, [])
    assert estimate.at(240_000) == estimate_of(ledger_of([5_000] * 14), PRICES).spent


@pytest.mark.parametrize(("cached", "lost"), [(True, 15_000), (False, 0)])
def test_a_compaction_costs_its_summary_and_the_cache_that_it_loses(cached, lost):
    entry = LedgerShrink(92, "summary", 33_000, 3_000, MODEL, Usage(500, 43_000, 2_000))
    (cost,) = compaction_costs(estimate_of(ledger_of([5_000] * 14, 0, cached, [(9, 30_000, entry)]), PRICES))
    assert (cost.summary_tokens, cost.lost_cache_tokens) == (45_500, lost)
    assert (cost.summary_cost, cost.lost_cache_cost) == pytest.approx((0.248, lost * 9 / 10**6))


def test_a_summariser_with_no_price_leaves_the_price_of_the_lost_cache():
    entry = LedgerShrink(92, "summary", 33_000, 3_000, "local/small", Usage(500, 43_000, 2_000))
    estimate = estimate_of(ledger_of([5_000] * 14, shrinks=[(9, 30_000, entry)]), PRICES)
    line = cost_line(Translator("en"), *compaction_costs(estimate), estimate.currency)
    assert (line.summary_cost, line.lost_cache[0], line.total) == ("46K tokens", "¥", f"≥ {line.lost_cache}")


def test_a_cache_that_expired_would_have_expired_at_any_threshold():
    ledger = ledger_of([5_000] * 12)
    cold = LedgerCall(115, 0, MODEL, 70_000, 0, 100, 5_000, 0)
    idle = estimate_of(Ledger((*ledger.calls[:-1], cold), (), FIXED, LIMITS), PRICES)
    extra = idle.at(60_000).tokens.cache_miss - estimate_of(ledger, PRICES).at(60_000).tokens.cache_miss
    assert extra == FIXED + 3_000 + 900 + 2 * 5_000


@pytest.mark.parametrize("growths", [[], [30_000] * 9, [1_000] * 40])
def test_a_short_session_gets_no_advice(growths):
    estimate = estimate_of(ledger_of(growths), PRICES)
    assert options_of(estimate) == []
    assert advice_line(estimate, 60_000, "20%") is None


def test_a_token_count_below_every_preset_gets_advice_sooner():
    line = advice_line(estimate_of(ledger_of([1_000] * 40), PRICES), 30_000, "30K", brief=True)
    assert t(line).startswith("At 30K: 2 compactions")


def test_a_model_with_no_price_gets_tokens():
    estimate = estimate_of(ledger_of([5_000] * 40), {})
    assert estimate.cost_ratio(estimate.at(60_000)) is None
    assert t(advice_line(estimate, 60_000, "20%")).endswith("% fewer tokens")
    assert t(prices_line(estimate)) == "There is no price for p/m, so these are tokens."


def test_two_currencies_are_never_added():
    prices = PRICES | {"p/cheap": Price("2026-11", "USD", 0, 1, 1)}
    assert estimate_of(ledger_of([5_000] * 40), prices, summariser="p/cheap").spent.cost is None


def test_an_unused_summary_counts_as_spent():
    ledger = ledger_of([5_000] * 10)
    estimate = estimate_of(ledger, PRICES, [UnusedSummary(1, "s", NOW, MODEL, 1, Usage(0, 0, 5_000))])
    assert estimate.spent.cost - estimate_of(ledger, PRICES).spent.cost == pytest.approx(0.5)
    assert t(unused_line(estimate)) == "That includes ¥0.50 for a summary that was never used."


def test_a_summary_made_ahead_is_paid_for_before_the_trigger():
    ledger = ledger_of([5_000] * 8)
    plain, ahead = (estimate_of(ledger, PRICES, summary_share=each).at(60_000) for each in (None, 0.8))
    assert (ahead.compactions, ahead.tokens.output - plain.tokens.output) == (0, 3_000)
    drafted = estimate_of(replace(ledger, draft=LedgerDraft(MODEL, Usage(500, 45_000, 3_000))), PRICES)
    assert drafted.spent == ahead


def test_our_records_supply_every_call_of_a_summary_and_the_size_of_a_usual_one():
    def record(session_id, attempts, output):
        usage = Usage(0, 0, output)
        return Compaction(1, session_id, NOW, "manual", True, 0, 0, 0, MODEL, 89, 92, attempts=attempts, usage=usage)

    ledger = ledger_of([5_000] * 14, shrinks=[(9, 30_000, LedgerShrink(92, "summary", 33_000, 3_000, MODEL))])
    records = Records.of("own", [record("other", 1, 4_200), record("own", 3, 9_000)], [])
    assert records.summary_tokens == 4_200
    assert Estimate(ledger, PRICES, records).spent.tokens.output == 1_400 + 9_000


def with_triggers(ledger, *triggers):
    return replace(ledger, limits=tuple(LedgerLimit(20 + 10 * at, each) for at, each in enumerate(triggers)))


def test_the_pick_is_the_one_that_compacts_least_of_those_that_cost_nearly_the_least():
    estimate = estimate_of(with_triggers(ledger_of([2_000] * 200), 20_000, 40_000, 60_000, 90_000, 300_000), PRICES)
    options, pick = options_of(estimate), recommended(estimate)
    cheapest = min(options, key=lambda each: each.bill.cost)
    assert cheapest.bill.compactions > pick.bill.compactions > options[-1].bill.compactions
    assert pick.bill.cost <= 1.1 * cheapest.bill.cost < options[options.index(pick) + 1].bill.cost
    assert t(verdict_of(estimate)).startswith(f"Recommended: {name_of(pick)}. Of the thresholds that cost at most 10%")


@pytest.mark.parametrize(
    ("triggers", "names", "why"),
    [
        ((24_000,) * 7, ["20–80%"], "every preset fire at 24K"),
        ((13_000, 24_000, 24_000), ["20%", "30–40%"], "same steps"),
    ],
)
def test_presets_that_come_to_the_same_share_a_row_and_none_is_recommended(triggers, names, why):
    estimate = estimate_of(with_triggers(ledger_of([30_000] * 12), *triggers), PRICES)
    assert ([name_of(each) for each in options_of(estimate)], recommended(estimate)) == (names, None)
    assert why in t(verdict_of(estimate))


@pytest.mark.parametrize(("priced_calls", "unit"), [(39, "cheaper"), (5, "fewer tokens")])
def test_a_model_with_no_price_does_not_hide_what_the_others_cost(priced_calls, unit):
    ledger = ledger_of([5_000] * 40)
    priced, rest = ledger.calls[:priced_calls], (replace(each, model="p/local") for each in ledger.calls[priced_calls:])
    mixed = estimate_of(replace(ledger, calls=(*priced, *rest)), PRICES)
    alone = estimate_of(replace(ledger, calls=priced), PRICES)
    assert t(amount_of(mixed, mixed.spent)) == f"≥ {t(amount_of(alone, alone.spent))}"
    assert "no price for p/local, so costs leave that out" in t(prices_line(mixed))
    assert t(advice_line(mixed, 60_000, "20%")).endswith(unit)
