"""What the bridge's decision.mjs decides at and before the trigger, for a session that is known only by its steps.

The slider needs an answer at every pixel, so the replay cannot ask DSH. tests/bridge/test_advice_parity.py puts every
question of many replays to both, and fails on the first different answer.
"""

import math
from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import Literal, NamedTuple

_ROOM, _LITTLE_MORE, _ENOUGH_TAIL, _LEAD, _EDGE_ALLOWANCE = 2 / 3, 1 / 10, 3 / 4, 1 / 5, 1.25
_SMALLEST_GAIN = 1000
_STEPS_CONSIDERED = 5
USUAL_SUMMARY_TOKENS = 2000


class Limits(NamedTuple):
    trigger: int
    tail: int
    safeguards: bool
    record_tokens: int
    """What code adds to a summary."""

    @property
    def lead(self) -> float:
        """How far below the trigger a draft starts."""
        return min(self.tail, self.trigger * _LEAD)


class Surface(NamedTuple):
    """A cut is the index of the first step that is kept. The lists have the sum of the steps before each cut."""

    fixed_tokens: int
    before: list[float]
    trimmable_before: list[float]
    has_checkpoint: bool
    """Whether the first step is a checkpoint."""

    @property
    def tokens(self) -> float:
        return self.fixed_tokens + self.before[-1]


class Draft(NamedTuple):
    cut: int
    summary_tokens: int


class Decision(NamedTuple):
    action: Literal["draft", "as_dsh", "trim", "summarise", "nothing"]
    cut: int = 0


def choose_cut(surface: Surface, tail: int, to_come: float = 0) -> int:
    """The newest step always stays. A large one at the tail's edge does not."""
    before, total = surface.before, surface.before[-1] + to_come
    keeps_tail, within_edge = (
        bisect_right(before, total - tail) - 1,
        bisect_left(before, total - tail * _EDGE_ALLOWANCE),
    )
    return min(max(keeps_tail, within_edge), len(before) - 2)


def is_worth_summarising(surface: Surface, limits: Limits, cut: int) -> bool:
    span = surface.before[cut]
    freed = span - surface.before[1] if surface.has_checkpoint else span
    return min(freed, span - limits.record_tokens) >= _SMALLEST_GAIN


def decide(surface: Surface, limits: Limits, draft: Draft | None) -> Decision:
    before, tokens, room = surface.before, surface.tokens, limits.trigger * _ROOM
    cut = choose_cut(surface, limits.tail)
    if draft:
        keeps_tail = draft.cut <= cut or before[-1] - before[draft.cut] >= limits.tail * _ENOUGH_TAIL
        frees_little_more = before[cut] - before[draft.cut] <= min(tokens, limits.trigger) * _LITTLE_MORE
        left = tokens - before[draft.cut] + draft.summary_tokens + limits.record_tokens
        if keeps_tail and (frees_little_more or left <= room):
            return Decision("draft", draft.cut)
    if not limits.safeguards:
        return Decision("as_dsh")
    if tokens - surface.trimmable_before[cut] <= room:
        return Decision("trim", cut)
    return Decision("summarise", cut) if is_worth_summarising(surface, limits, cut) else Decision("nothing")


def _at_trigger(surface: Surface, limits: Limits, step: float) -> Surface:
    """The surface once the session has gone on to the trigger in steps of this size."""
    to_come, overshoot = limits.trigger - surface.tokens, max(1, limits.lead / 4)
    if to_come <= 0:
        return surface
    growth = max(to_come + overshoot, step and math.ceil(to_come / step) * step)
    count = math.ceil(growth / max(step, overshoot))
    coming = [surface.before[-1] + growth * (index + 1) / count for index in range(count)]
    trimmable = surface.trimmable_before + surface.trimmable_before[-1:] * count
    return Surface(surface.fixed_tokens, surface.before + coming, trimmable, surface.has_checkpoint)


def is_worth_keeping(surface: Surface, limits: Limits, draft: Draft) -> bool:
    return decide(_at_trigger(surface, limits, 0), limits, draft).action == "draft"


def cut_ahead(surface: Surface, limits: Limits) -> int | None:
    """Where a draft started now should end, or None if none would be used."""
    to_come = max(0, limits.trigger - surface.tokens)
    if surface.before[-1] < to_come:
        return None
    first = max(len(surface.before) - _STEPS_CONSIDERED - 1, surface.has_checkpoint)
    steps = sorted(end - start for start, end in pairwise(surface.before[first:]))
    later = _at_trigger(surface, limits, steps[len(steps) // 2] if steps else 0)
    without_it = decide(later, limits, None)
    cut = choose_cut(surface, limits.tail, to_come)
    left_after_large_step = surface.tokens - surface.trimmable_before[cut] + to_come + limits.lead / 2
    if without_it.action == "trim" and left_after_large_step <= limits.trigger * _ROOM:
        return None

    def is_used(cut: int) -> bool:
        draft = Draft(cut, USUAL_SUMMARY_TOKENS)
        return is_worth_summarising(surface, limits, cut) and decide(later, limits, draft).action == "draft"

    if is_used(cut):
        return cut
    # The last step can pass the trigger by so much that this would leave too long a tail.
    end = min(without_it.cut, choose_cut(surface, 0)) if without_it.action == "summarise" else 0
    is_kept = end > cut and is_worth_keeping(surface, limits, Draft(end, USUAL_SUMMARY_TOKENS))
    return end if is_kept and is_used(end) else None
