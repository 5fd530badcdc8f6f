"""The growth and pace of sessions: read from a file of real ones, or made from their published figures."""

import csv
import itertools
import math
import random
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

# (share of steps, value). The middle points were measured over 291 real sessions; the two ends are chosen.
_GROWTH = (0, 100), (0.5, 608), (0.9, 3_146), (0.99, 13_612), (1, 40_000)
_PACE = (0, 3), (0.1, 8), (0.5, 17), (0.9, 127), (1, 600)
_STEPS, _STEPS_A_TURN, _FIRST_REQUEST = 130, 20, 20_000
# These make the output a little over a quarter of the growth and the prompts a fiftieth, as in the real sessions.
_OUTPUT_SHARE, _LONGEST_OUTPUT, _LARGEST_TURN_END = 2 / 3, 900, 4_000
_DSH_PROMPT = 9_000
"""About what DSH's system prompt and tools take."""


class Step(NamedTuple):
    """One model call. `added_tokens` is how much larger its request is than the one before."""

    seconds: float
    added_tokens: int
    output_tokens: int
    ends_turn: bool


Trace = list[Step]


def _draw(chance: random.Random, quantiles: tuple[tuple[float, int], ...]) -> float:
    share = chance.random()
    (low_share, low), (high_share, high) = next(pair for pair in itertools.pairwise(quantiles) if share < pair[1][0])
    return low * math.pow(high / low, (share - low_share) / (high_share - low_share))


def seeded_traces(count: int) -> list[Trace]:
    chance, traces = random.Random(1), []
    for _ in range(count):
        added = [_FIRST_REQUEST, *(round(_draw(chance, _GROWTH)) for _ in range(_STEPS))]
        times = itertools.accumulate((_draw(chance, _PACE) for _ in range(_STEPS - 1)), initial=0.0)
        trace = []
        for seconds, (tokens, following) in zip(times, itertools.pairwise(added), strict=True):
            ends_turn = chance.random() < 1 / _STEPS_A_TURN and following <= _LARGEST_TURN_END
            trace.append(Step(seconds, tokens, min(round(following * _OUTPUT_SHARE), _LONGEST_OUTPUT), ends_turn))
        traces.append(trace)
    return traces


def read_traces(file: Path, count: int) -> list[Trace]:
    """A sample of a CSV file's sessions. Its columns are `session` and the fields of `Step`.

    The longest sessions decide the bill, so the sample is spread evenly over the sizes and not drawn at random.
    """
    sessions: defaultdict[str, Trace] = defaultdict(list)
    with file.open(encoding="utf-8-sig", newline="") as lines:
        rows = csv.DictReader(lines, restval="")
        if missing := [name for name in ("session", *Step._fields) if name not in (rows.fieldnames or ())]:
            raise ValueError(f"{file} has no column {', '.join(missing)}")
        for row in rows:
            try:
                numbers = (int(row[name]) for name in ("added_tokens", "output_tokens"))
                step = Step(float(row["seconds"]), next(numbers), next(numbers), bool(int(row["ends_turn"])))
            except ValueError as error:
                raise ValueError(f"{file}, line {rows.line_num}: {error}") from error
            sessions[row["session"]].append(step)
    if not sessions:
        raise ValueError(f"{file} has no sessions")
    by_size = sorted(sessions.values(), key=lambda trace: sum(step.added_tokens for step in trace))
    count = min(count, len(by_size))
    return [by_size[int((index + 0.5) * len(by_size) / count)] for index in range(count)]


def with_history_as_steps(trace: Trace) -> Trace:
    """A trace's first request holds the history that came before it. That is fed in as copies of the trace's own steps.

    As one step it would jump over the trigger, and make stock DSH write summaries that free nothing.
    """
    history = trace[0].added_tokens - _DSH_PROMPT
    growing = [(step, following) for step, following in itertools.pairwise(trace) if following.added_tokens > 0]
    chance, earlier = random.Random(1), []
    seconds, added = 0.0, _DSH_PROMPT
    while history > 0 and growing:
        step, following = chance.choice(growing)
        earlier.append(step._replace(seconds=seconds, added_tokens=added))
        seconds += following.seconds - step.seconds
        added = min(following.added_tokens, history)
        history -= added
    first, *rest = (step._replace(seconds=step.seconds - trace[0].seconds + seconds) for step in trace)
    return [*earlier, first._replace(added_tokens=added), *rest]
