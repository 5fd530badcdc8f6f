"""An estimate in words, for the slider, the History window and the command line."""

from typing import NamedTuple

from tray.advice.estimate import Bill, Estimate, tokens_by_model
from tray.advice.prices import Prices
from tray.bridge.wire import Compaction, UnusedSummary
from tray.i18n import Message, Translator, message
from tray.labels.numbers import full_count, short_count
from tray.text import one_line

_SYMBOLS = {"CNY": "¥", "USD": "$", "EUR": "€"}


class Option(NamedTuple):
    percent: int
    trigger_tokens: int
    bill: Bill
    ratio: float
    """Of cost where there are prices, else of tokens."""


def money(amount: float, currency: str) -> str:
    digits = 2 if amount >= 0.1 or not amount else 3 if amount >= 0.01 else 4
    return f"{_SYMBOLS.get(currency, f'{currency} ')}{amount:,.{digits}f}"


def amount_of(estimate: Estimate, bill: Bill) -> Message:
    if bill.cost is not None and estimate.currency:
        return message("text", text=money(bill.cost, estimate.currency))
    return message("advice.tokens", tokens=short_count(bill.tokens.total))


def cost_of(line: Compaction | UnusedSummary, prices: Prices) -> Message | None:
    """What the calls of one summary cost. None where there were none, or their usage is not known."""
    if line.usage is None:
        return None
    (tokens,) = tokens_by_model([("", line.usage)]).values()
    if price := prices.get(line.summariser or ""):
        return message("text", text=money(price.of(tokens), price.currency))
    return message("advice.tokens", tokens=short_count(tokens.total))


def _ratio(estimate: Estimate, bill: Bill) -> float:
    ratio = estimate.cost_ratio(bill)
    return estimate.token_ratio(bill) if ratio is None else ratio


def difference_of(estimate: Estimate, bill: Bill) -> Message:
    change = round(_ratio(estimate, bill) * 100) - 100
    if estimate.cost_ratio(bill) is None:
        key = "advice.more_tokens" if change > 0 else "advice.fewer_tokens" if change else "advice.same_tokens"
    else:
        key = "advice.dearer" if change > 0 else "advice.cheaper" if change else "advice.same_cost"
    return message(key, percent=abs(change))


def compactions_of(bill: Bill) -> Message:
    return message("advice.compactions", count=bill.compactions) if bill.compactions else message("advice.none")


def advice_line(estimate: Estimate, trigger_tokens: int, value: str, *, brief: bool = False) -> Message | None:
    if not estimate.can_tell(trigger_tokens):
        return None
    bill = estimate.at(trigger_tokens)
    key = "advice.line_brief" if brief else "advice.line"
    return message(key, value=value, compactions=compactions_of(bill), difference=difference_of(estimate, bill))


def options_of(estimate: Estimate) -> list[Option]:
    """One for each preset, or none while the session is too short to tell."""
    presets = estimate.presets.items() if estimate.can_tell() else ()
    return [
        Option(each, trigger, estimate.at(trigger), _ratio(estimate, estimate.at(trigger))) for each, trigger in presets
    ]


def option_table(t: Translator, estimate: Estimate) -> list[tuple[str, ...]]:
    """With its headings."""
    amount = t("advice.column.cost") if estimate.currency else t("advice.column.tokens")
    headings = t("advice.column.preset"), t("usage.trigger"), t("advice.column.compactions"), t("advice.column.trims")
    rows: list[tuple[str, ...]] = [(*headings, amount, "")]
    for percent, trigger, bill, _ in options_of(estimate):
        counts = map(full_count, (trigger, bill.compactions, bill.trims))
        rows.append((f"{percent}%", *counts, t(amount_of(estimate, bill)), t(difference_of(estimate, bill))))
    return rows


def spent_line(estimate: Estimate) -> Message:
    spent = estimate.spent
    counts = {name: short_count(getattr(spent.tokens, name)) for name in ("cache_hit", "cache_miss", "output")}
    return message("advice.spent", amount=amount_of(estimate, spent), compactions=compactions_of(spent), **counts)


def unused_line(estimate: Estimate) -> Message | None:
    unused = estimate.unused
    if not unused.summaries:
        return None
    return message("advice.unused", count=unused.summaries, amount=amount_of(estimate, unused))


def prices_line(estimate: Estimate) -> Message:
    if not estimate.models:
        return message("advice.no_calls")
    if estimate.unpriced:
        return message("advice.unpriced", models=one_line(", ".join(estimate.unpriced)))
    if estimate.currency is None:
        return message("advice.currencies")
    return message("advice.priced", date=min(estimate.prices[model].date for model in estimate.models))
