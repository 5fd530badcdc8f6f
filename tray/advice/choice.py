"""The presets side by side, and the one that advice recommends."""

from itertools import groupby
from typing import NamedTuple

from tray.advice.estimate import Bill, Estimate

TOLERANCE_PERCENT = 10


class Option(NamedTuple):
    percents: tuple[int, ...]
    """Several, where the window gives them the same trigger."""
    trigger_tokens: int
    bill: Bill
    ratio: float


def options_of(estimate: Estimate) -> list[Option]:
    """One for each trigger that a preset gives, lowest first. None while the session is too short to tell."""
    presets = estimate.presets if estimate.can_tell() else {}
    return [
        Option(tuple(percents), trigger, estimate.at(trigger), estimate.ratio(estimate.at(trigger)))
        for trigger, percents in groupby(presets, presets.__getitem__)
    ]


def recommended(estimate: Estimate) -> Option | None:
    """Each compaction loses detail, so of those that cost nearly the least, it is the one that compacts least.

    Of equals it is the highest. None where the presets do not differ.
    """
    options = options_of(estimate)
    if all(each.bill == options[0].bill for each in options):
        return None
    limit = min(each.ratio for each in options) * (1 + TOLERANCE_PERCENT / 100)
    cheap = (each for each in options if each.ratio <= limit)
    return min(cheap, key=lambda each: (each.bill.compactions, -each.trigger_tokens))
