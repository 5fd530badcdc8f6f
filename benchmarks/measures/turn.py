"""A 200-step turn in a DSH with the bridge and the app, against the same turn in a stock DSH.

A machine's speed drifts by more than the 3% in question. So the two turns run in alternate short slices, with the
other side's processes stopped: both meet the same drift, and neither gets work done off the clock.
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.support.dsh import HUGE_WINDOW, Dsh, stopped_dsh, store_long_session
from benchmarks.support.trays import app_on, private_desktop

assert sys.platform == "linux"

_STEPS = 200
_SLICE_SECONDS = 0.5
# One pair of turns is off by 3% either way, even with stock DSH on both sides.
_SMALL_STARTS, _PAIRS_A_SMALL_START, _LARGE_STARTS = 10, 4, 5


@dataclass(frozen=True)
class _Side:
    dsh: Dsh
    pids: tuple[int, ...]

    def signal(self, number: int) -> None:
        for pid in self.pids:
            os.kill(pid, number)

    def slices(self, session_id: str, steps: int) -> Iterator[float]:
        """Runs the turn a slice at a time, and yields the seconds that each took."""
        dsh, last_call = self.dsh, len(self.dsh.model.calls) + steps
        turns, started, ended = len(dsh.turns(session_id)), False, False
        while not ended:
            began_at = time.perf_counter()
            if not started:
                dsh.start_turn(session_id, steps)
                started = True
            while not ended and time.perf_counter() - began_at < _SLICE_SECONDS:
                time.sleep(0.005)
                ended = len(dsh.model.calls) >= last_call and len(dsh.turns(session_id)) > turns
            yield time.perf_counter() - began_at
        if (taken := dsh.turns(session_id)[-1].steps) != steps:
            raise RuntimeError(f"the turn had {taken} steps, not {steps}")


def _race(sessions: dict[_Side, str], steps: int = _STEPS) -> dict[_Side, float]:
    """The seconds that each side's turn takes.

    Warm-ups are races too: a side that waits idle gives back heap, and pays for that in its next turn.
    """
    running = {side: side.slices(session_id, steps) for side, session_id in sessions.items()}
    seconds = dict.fromkeys(sessions, 0.0)
    try:
        for side in sessions:
            side.signal(signal.SIGSTOP)
        while running:
            for side in list(running):
                side.signal(signal.SIGCONT)
                if (spent := next(running[side], None)) is None:
                    del running[side]
                side.signal(signal.SIGSTOP)
                seconds[side] += spent or 0
    finally:
        for side in sessions:
            side.signal(signal.SIGCONT)
    return seconds


@contextmanager
def _sides(scratch: Path, stored: Dsh | None = None, *, stock_first: bool) -> Iterator[tuple[_Side, _Side]]:
    with (
        stopped_dsh(scratch / "a", HUGE_WINDOW) as bridged,
        stopped_dsh(scratch / "b", HUGE_WINDOW, bridged=False) as stock,
        private_desktop(scratch / "desktop") as panel,
    ):
        for dsh in (stock, bridged) if stock_first else (bridged, stock):
            if stored:
                dsh.take_sessions_from(stored)
            dsh.start()
        with panel.connected(app_on(bridged.home)) as tray:
            tray.open_popover()  # from now on the app keeps it drawn
            tray.close_popover()
            yield _Side(bridged, (bridged.pid, tray.pid)), _Side(stock, (stock.pid,))
            tray.ms_to_connected()  # an app that had dropped off would cost nothing


def _figure(context: str, pairs: list[tuple[float, float]]) -> Figure:
    """The pair with the median ratio."""
    attached, stock = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
    return Figure(f"200-step turn, {context}", "s", attached, stock, "stock DSH", times=1.03)


def _small_race(sides: tuple[_Side, _Side], *, stock_first: bool) -> tuple[float, float]:
    bridged, stock = sides
    order = (stock, bridged) if stock_first else sides
    seconds = _race({side: side.dsh.dsh.new_session("Small") for side in order})
    return seconds[bridged], seconds[stock]


def _small(scratch: Path) -> Figure:
    pairs = []
    for start in range(_SMALL_STARTS):  # so that no side keeps the luck of one process, or of starting first
        with _sides(scratch / str(start), stock_first=start % 2 == 1) as sides:
            _small_race(sides, stock_first=start % 2 == 1)  # for the JIT compiler
            pairs += [_small_race(sides, stock_first=pair % 2 == 0) for pair in range(_PAIRS_A_SMALL_START)]
    return _figure("small context", pairs)


def _large(scratch: Path) -> Figure:
    stored, session_id = store_long_session(scratch / "stored", nodes=10_000)
    pairs = []
    for start in range(_LARGE_STARTS):
        stock_first = start % 2 == 1
        with _sides(scratch / str(start), stored, stock_first=stock_first) as (bridged, stock):
            sessions = dict.fromkeys((stock, bridged) if stock_first else (bridged, stock), session_id)
            _race(sessions, steps=10)  # the cold start is another benchmark's
            seconds = _race(sessions)
            pairs.append((seconds[bridged], seconds[stock]))
    return _figure("10,000 nodes", pairs)


def measure(scratch: Path) -> list[Figure]:
    return [_small(scratch / "small"), _large(scratch / "large")]
