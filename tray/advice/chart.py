"""The presets as bars, under the bars of what really happened."""

from typing import NamedTuple

from tray.advice.choice import options_of, recommended
from tray.advice.estimate import Bill, Estimate
from tray.advice.labels import amount_heading, compared_amount, count_of, difference_of, name_of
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
    mark: str = ""
    """Set on the recommended one."""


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
        return Bar(bill.compactions / most, count_of(t, bill))

    rows = [
        CostRow(t("advice.actual"), "", Bar(1 / highest_ratio, t(compared_amount(estimate, spent))), count(spent), True)
    ]
    for option in options:
        _, trigger, bill, ratio = option
        mark = t("advice.recommended") if option == recommended(estimate) else ""
        cost = Bar(ratio / highest_ratio, f"{t(compared_amount(estimate, bill))} · {t(difference_of(estimate, bill))}")
        rows.append(CostRow(name_of(option), short_count(trigger), cost, count(bill), mark=mark))
    return CostChart((t("advice.column.preset"), amount_heading(t, estimate), t("advice.column.compactions")), rows)
