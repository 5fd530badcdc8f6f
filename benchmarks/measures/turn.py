"""A turn below the trigger in a DSH with the bridge and the app, against the same turn in a stock DSH.

A machine's speed drifts by more than the 3% in question. So the two take their steps alternately, with the other
side's processes stopped: both meet the same drift, and neither gets work done off the clock. They swap
places at each step, so that neither always runs first.
"""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.support.dsh import HUGE_WINDOW, Dsh, StoredSession, stopped_dsh, stored_session
from benchmarks.support.trays import app_on, private_desktop
from tray.demo.harness import PROVIDER, wait_for
from tray.demo.model import ModelCall

assert sys.platform == "linux"

_REPLY_SECONDS = 0.15
_STEPS, _WARM_UP_STEPS = 200, 20
# A step takes several times as long there.
_LARGE_STEPS, _LARGE_WARM_UP_STEPS = 30, 3


class _Side:
    def __init__(self, dsh: Dsh, session_id: str, *other_pids: int) -> None:
        self._dsh, self._session_id, self._pids = dsh, session_id, (dsh.pid, *other_pids)
        self._reply_ready, self._may_reply = threading.Semaphore(0), threading.Semaphore(0)
        dsh.model.answer_for = self._hold_reply

    def signal(self, number: int) -> None:
        for pid in self._pids:
            os.kill(pid, number)

    def steps(self, count: int) -> Iterator[None]:
        """Runs a turn, and pauses whenever the model has had its time and is about to reply."""
        dsh, session_id = self._dsh, self._session_id
        turns = len(dsh.turns(session_id))
        dsh.start_turn(session_id, count)
        for _ in range(count):
            if not self._reply_ready.acquire(timeout=120):
                raise TimeoutError("the turn stopped")
            yield
            self._may_reply.release()
        (turn,) = wait_for(lambda: dsh.turns(session_id)[turns:], "the turn to end")
        if turn.steps != count or dsh.model.summaries(session_id):
            raise RuntimeError(f"the turn was not {count} steps without a summary")

    def _hold_reply(self, call: ModelCall) -> None:
        time.sleep(max(0, call.started_at + _REPLY_SECONDS - time.monotonic()))
        self._reply_ready.release()
        self._may_reply.acquire()


def _race(sides: list[_Side], steps: int) -> list[float]:
    """The seconds that each side's turn takes."""
    turns, seconds = {side: side.steps(steps) for side in sides}, dict.fromkeys(sides, 0.0)
    # The scripted model runs in this process, and a collection of its objects would be charged to one side.
    gc.collect()
    gc.disable()
    try:
        for side in sides:
            side.signal(signal.SIGSTOP)
        for step in range(steps + 1):
            for side in reversed(sides) if step % 2 else sides:
                began_at = time.perf_counter()
                side.signal(signal.SIGCONT)
                next(turns[side], None)
                seconds[side] += time.perf_counter() - began_at
                side.signal(signal.SIGSTOP)
    finally:
        gc.enable()
        for side in sides:
            side.signal(signal.SIGCONT)
    return list(seconds.values())


@contextmanager
def _sides(scratch: Path, stored: StoredSession | None) -> Iterator[list[_Side]]:
    with (
        stopped_dsh(scratch / "a", HUGE_WINDOW) as bridged,
        stopped_dsh(scratch / "b", HUGE_WINDOW, bridged=False) as stock,
        private_desktop(scratch / "desktop", pill=True) as panel,
    ):
        ids = []
        for dsh in (bridged, stock):
            if stored:
                dsh.take_sessions_from(stored.home)
            dsh.start()
            ids.append(stored.id if stored else dsh.dsh.new_session("Small"))
        bridged.write_policy(
            summary={"fallbacks": [f"{PROVIDER}/deepseek-v4-pro"]}, notes={ids[0]: "Keep the public API as it is."}
        )
        with panel.connected(app_on(bridged.home)) as tray:
            tray.open_popover()
            tray.close_popover()
            yield [_Side(bridged, ids[0], tray.pid), _Side(stock, ids[1])]
            tray.ms_to_connected()  # an app that had dropped off would cost nothing


def _figure(name: str, scratch: Path, stored: StoredSession | None, warm_up_steps: int, steps: int) -> Figure:
    with _sides(scratch, stored) as sides:
        _race(sides, warm_up_steps)  # for the JIT compiler; a cold start is another benchmark's
        bridged, stock = _race(sides, steps)
    return Figure(f"{steps}-step turn, {name}", "s", bridged, stock, "stock DSH", times=1.03)


def measure(scratch: Path) -> list[Figure]:
    large = stored_session(nodes=10_000)
    return [
        _figure("small context", scratch / "small", None, _WARM_UP_STEPS, _STEPS),
        _figure("10,000 nodes", scratch / "large", large, _LARGE_WARM_UP_STEPS, _LARGE_STEPS),
    ]
