"""What can befall one step of a turn, for a cause other than the request's size."""

import math
from typing import NamedTuple

from tests.differential import wordings
from tray.demo.model import Answer

FILTERS = ("filtered prompt", "filtered result")
"""The provider refuses every request that holds this turn's prompt, or one of its results."""
KINDS = {
    "stray": 4,  # one refusal
    "throttle": 3,  # a few in a row
    "outage": 2,  # as many as there are requests, until the turn ends
    "allowance": 1,  # the same, but a smaller request would still be within this minute's tokens
    "false usage": 1.5,  # the reply claims three times the window
    "stop": 2,  # the user presses Stop
}


class Mishap(NamedTuple):
    kind: str
    step: int
    """How many of the turn's steps are done when it strikes."""
    times: float = 1
    refusal: Answer | None = None


def mishap_for(dice, steps, is_last):
    """A filter refuses all later turns too, so it comes only at the end of the work."""
    if is_last and dice.random() < 0.5:
        if steps and dice.random() < 0.7:
            return Mishap("filtered result", dice.randint(1, steps))
        return Mishap("filtered prompt", 0)
    kind, step = dice.choices(list(KINDS), list(KINDS.values()))[0], dice.randint(0, steps)
    match kind:
        case "stray":
            return Mishap(kind, step, 1, wordings.other_refusal(dice))
        case "throttle":
            wording = dice.choice([wordings.throttle_refusal, wordings.other_refusal])
            return Mishap(kind, step, dice.randint(2, 8), wording(dice))
        case "outage":
            return Mishap(kind, step, math.inf, wordings.other_refusal(dice))
        case "allowance":
            return Mishap(kind, step, math.inf, wordings.throttle_refusal(dice, [429]))
    return Mishap(kind, step)
