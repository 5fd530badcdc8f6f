"""The presets as bars, under the bars of what really happened."""

from typing import NamedTuple

from tray.advice.estimate import Bill, Estimate
from tray.advice.labels import amount_of, difference_of, options_of
from tray.i18n import Translator
from tray.labels.numbers import short_count


class Bar(NamedTuple):
    share: float
    """Of the longest bar in its column."""
    text: str


class CostRow(NamedTuple):
    name: str
    trigger: str
    cost: Bar
    compactions: Bar
    actual: bool = False


class CostChart(NamedTuple):
    headings: tuple[str, str, str]
    rows: list[CostRow]
    """The first is what really happened."""


def cost_chart(t: Translator, estimate: Estimate) -> CostChart | None:
    options, spent = options_of(estimate), estimate.spent
    if not options:
        return None
    highest_ratio = max(1, *(each.ratio for each in options))
    most = max(1, spent.compactions, *(each.bill.compactions for each in options))

    def count(bill: Bill) -> Bar:
        text = t("advice.with_trims", total=bill.compactions, count=bill.trims) if bill.trims else str(bill.compactions)
        return Bar(bill.compactions / most, text)

    rows = [CostRow(t("advice.actual"), "", Bar(1 / highest_ratio, t(amount_of(estimate, spent))), count(spent), True)]
    for percent, trigger, bill, ratio in options:
        cost = Bar(ratio / highest_ratio, f"{t(amount_of(estimate, bill))} · {t(difference_of(estimate, bill))}")
        rows.append(CostRow(f"{percent}%", short_count(trigger), cost, count(bill)))
    amount = t("advice.column.cost") if estimate.currency else t("advice.column.tokens")
    return CostChart((t("advice.column.preset"), amount, t("advice.column.compactions")), rows)
