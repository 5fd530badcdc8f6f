"""What the user and the agent do at each step of a trace, so that the session grows as the trace did.

In real sessions about 7% of the text is what the two said, a quarter is the arguments of calls, and the rest is
results. The outline keeps what was said, so an agent that only read files would make every checkpoint too cheap.
"""

import itertools
from typing import NamedTuple

from benchmarks.support.traces import Trace, with_history_as_steps
from tray.demo.model.agent import LARGEST_READ

_SAID_SHARE = 0.13
"""Of the output of a step that calls tools. With the prompts and the turns' last replies, this gives the 7%."""
_CALL_TOKENS = 30
# What a call and its result add to the context beside the file's text.
_WRITE_OVERHEAD, _READ_OVERHEAD = 115, 125
_SHORTEST_PROMPT = 30
_LARGEST_SEARCH = 800


class Move(NamedTuple):
    """The sizes are in tokens. A move that writes and reads nothing ends its turn."""

    seconds: float
    typed: int
    """The prompt, if this move starts a turn."""
    said: int
    written: int = 0
    reads: tuple[int, ...] = ()

    @property
    def ends_turn(self) -> bool:
        return not self.written and not self.reads

    @property
    def is_search(self) -> bool:
        """The outline shows the ends of what a search or a command gave, and nothing of a file that was read."""
        return sum(self.reads) <= _LARGEST_SEARCH


def _reads_of(tokens: int) -> tuple[int, ...]:
    whole, rest = divmod(max(tokens, 0), LARGEST_READ + _READ_OVERHEAD)
    return (LARGEST_READ,) * whole + (rest - _READ_OVERHEAD,) * (rest >= _READ_OVERHEAD)


def moves_of(trace: Trace) -> list[Move]:
    """They depend on the trace alone, so every side is given the same work."""
    steps = with_history_as_steps(trace)
    moves, typed = [], _SHORTEST_PROMPT
    # A step's output can exceed its growth, so the difference is carried on to later reads.
    owed = 0
    for step, following in itertools.pairwise(steps):
        if step.ends_turn:
            moves.append(Move(step.seconds, typed, step.output_tokens))
            typed = max(following.added_tokens - step.output_tokens, _SHORTEST_PROMPT)
            owed += following.added_tokens - step.output_tokens - typed
            continue
        said = round(step.output_tokens * _SAID_SHARE)
        written = max(step.output_tokens - said - 2 * _CALL_TOKENS, 0)
        owed += following.added_tokens - said - (written and written + _WRITE_OVERHEAD)
        reads = _reads_of(owed) or (() if written else (0,))
        owed -= sum(reads) + len(reads) * _READ_OVERHEAD
        moves.append(Move(step.seconds, typed, said, written, reads))
        typed = 0
    return [*moves, Move(steps[-1].seconds, typed, steps[-1].output_tokens)]
