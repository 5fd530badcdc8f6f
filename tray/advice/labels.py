"""An estimate in words, for the slider, the History window and the command line."""

from tray.advice.choice import TOLERANCE_PERCENT, Option, options_of, recommended
from tray.advice.estimate import Bill, Estimate, tokens_by_model
from tray.bridge.wire import Compaction, UnusedSummary
from tray.i18n import Message, Translator, message
from tray.labels.numbers import full_count, money, short_count
from tray.settings.prices import Prices, shipped_prices
from tray.text import one_line


def amount_of(estimate: Estimate, bill: Bill) -> Message:
    """A cost that leaves out a model with no price is marked as the least that it can be."""
    if bill.cost is not None and estimate.currency and (bill.cost or not bill.unpriced_tokens):
        return message("text", text="≥ " * bool(bill.unpriced_tokens) + money(bill.cost, estimate.currency))
    return message("advice.tokens", tokens=short_count(bill.tokens.total))


def compared_amount(estimate: Estimate, bill: Bill) -> Message:
    """In the unit in which the presets are compared."""
    return (
        amount_of(estimate, bill)
        if estimate.compares_cost
        else message("advice.tokens", tokens=short_count(bill.tokens.total))
    )


def cost_of(line: Compaction | UnusedSummary, prices: Prices) -> Message | None:
    """What the calls of one summary cost. None where there were none, or their usage is not known."""
    if line.usage is None:
        return None
    (tokens,) = tokens_by_model([("", line.usage)]).values()
    if price := prices.get(line.summariser or ""):
        return message("text", text=money(price.of(tokens), price.currency))
    return message("advice.tokens", tokens=short_count(tokens.total))


def difference_of(estimate: Estimate, bill: Bill) -> Message:
    change = round(estimate.ratio(bill) * 100) - 100
    if estimate.compares_cost:
        key = "advice.dearer" if change > 0 else "advice.cheaper" if change else "advice.same_cost"
    else:
        key = "advice.more_tokens" if change > 0 else "advice.fewer_tokens" if change else "advice.same_tokens"
    return message(key, percent=abs(change))


def compactions_of(bill: Bill) -> Message:
    return message("advice.compactions", count=bill.compactions) if bill.compactions else message("advice.none")


def count_of(t: Translator, bill: Bill) -> str:
    """For a column of compactions."""
    total = full_count(bill.compactions)
    return t("advice.with_trims", total=total, count=bill.trims) if bill.trims else total


def name_of(option: Option) -> str:
    first, last = option.percents[0], option.percents[-1]
    return f"{first}%" if first == last else f"{first}–{last}%"


def advice_line(estimate: Estimate, trigger_tokens: int, value: str, *, brief: bool = False) -> Message | None:
    if not estimate.can_tell(trigger_tokens):
        return None
    bill, pick = estimate.at(trigger_tokens), recommended(estimate)
    is_pick = pick is not None and pick.trigger_tokens == trigger_tokens
    key = "advice.line_brief" if brief else "advice.line_recommended" if is_pick else "advice.line"
    return message(key, value=value, compactions=compactions_of(bill), difference=difference_of(estimate, bill))


def verdict_of(estimate: Estimate) -> Message | None:
    """The recommendation with its rule, or why there is none."""
    options, pick = options_of(estimate), recommended(estimate)
    if pick:
        key = "advice.pick.by_cost" if estimate.compares_cost else "advice.pick.by_tokens"
        return message(key, value=name_of(pick), percent=TOLERANCE_PERCENT)
    if not options:
        return None
    key = "advice.same.window" if len(options) == 1 else "advice.same.steps"
    return message(key, trigger=short_count(options[-1].trigger_tokens))


def switch_line(estimate: Estimate, model_key: str) -> Message | None:
    """Where most of the work was done on another model than the session has now."""
    calls = estimate.ledger.calls
    is_new = sum(call.model == model_key for call in calls) * 2 < len(calls)
    return message("advice.switched", model=one_line(model_key)) if is_new else None


def amount_heading(t: Translator, estimate: Estimate) -> str:
    return t("advice.column.cost") if estimate.compares_cost else t("advice.column.tokens")


def option_table(t: Translator, estimate: Estimate) -> list[tuple[str, ...]]:
    """With its headings."""
    headings = t("advice.column.preset"), t("usage.trigger"), t("advice.column.compactions")
    rows: list[tuple[str, ...]] = [(*headings, amount_heading(t, estimate), "", "")]
    for option in options_of(estimate):
        bill, mark = option.bill, t("advice.recommended") if option == recommended(estimate) else ""
        amounts = t(compared_amount(estimate, bill)), t(difference_of(estimate, bill))
        rows.append((name_of(option), full_count(option.trigger_tokens), count_of(t, bill), *amounts, mark))
    return rows


def spent_line(estimate: Estimate) -> Message:
    spent = estimate.spent
    counts = {name: short_count(getattr(spent.tokens, name)) for name in ("cache_hit", "cache_miss", "output")}
    return message("advice.spent", amount=amount_of(estimate, spent), compactions=compactions_of(spent), **counts)


def unused_line(estimate: Estimate) -> Message | None:
    if not estimate.unused_summaries:
        return None
    return message("advice.unused", count=estimate.unused_summaries, amount=amount_of(estimate, estimate.unused))


def subagents_line(estimate: Estimate) -> Message | None:
    subagents = estimate.subagents
    if subagents is None:
        return message("advice.subagents_unknown")
    if not subagents.number:
        return None
    amounts = {"amount": amount_of(estimate, subagents.spent), "total": amount_of(estimate, subagents.with_parent)}
    return message("advice.subagents", count=subagents.number, **amounts)


def prices_line(estimate: Estimate) -> Message:
    priced = {model: estimate.prices[model] for model in estimate.models if model in estimate.prices}
    unpriced = one_line(", ".join(estimate.unpriced))
    if not estimate.models:
        return message("advice.no_calls")
    if not priced:
        return message("advice.unpriced", models=unpriced)
    if estimate.currency is None:
        return message("advice.currencies")
    is_shipped = any(price == shipped_prices().get(model) for model, price in priced.items())
    line = message("advice.peak" if is_shipped else "advice.priced", date=min(each.date for each in priced.values()))
    return message("advice.partly_priced", prices=line, models=unpriced) if unpriced else line
