"""`dsh-compact advise` on long sessions: how its time grows with the log, and how long it keeps DSH from other work."""

import json
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.figures import Figure
from benchmarks.support.dsh import Dsh, StoredSession, stopped_dsh, stored_session
from benchmarks.support.process import wait_until_quiet

_SHORT_EVENTS, _LONG_EVENTS = 20_000, 80_000
_RUNS = 5
# Linear growth gives 1, and quadratic growth 4.
_MOST_GROWTH = 1.5


class _Costs(NamedTuple):
    ms_per_10k_events: float
    longest_stall_ms: float


def _open(dsh: Dsh, stored: StoredSession) -> None:
    dsh.take_sessions_from(stored.home)
    dsh.start()
    dsh.dsh.open_session(stored.id)
    wait_until_quiet(dsh.pid)


def _timed(dsh: Dsh, *args: str) -> tuple[float, str]:
    started_at = time.perf_counter()
    output = dsh.cli(*args).stdout
    return (time.perf_counter() - started_at) * 1000, output


def _costs(folder: Path, stored: StoredSession) -> _Costs:
    with stopped_dsh(folder) as dsh:
        _open(dsh, stored)
        start_up_ms = min(_timed(dsh, "status", "--json")[0] for _ in range(_RUNS))
        dsh.probe("watch-stalls")
        ms, output = min(_timed(dsh, "advise", "--session", stored.id, "--json") for _ in range(_RUNS))
        if not any(option["compactions"] for option in json.loads(output)["options"]):
            raise RuntimeError(f"the advice replayed no compaction: {output}")
        return _Costs((ms - start_up_ms) / stored.events * 10_000, dsh.probe("longest-stall"))


def measure(scratch: Path) -> list[Figure]:
    stored = stored_session(events=_LONG_EVENTS)
    short = _costs(scratch / "short", stored_session(events=_SHORT_EVENTS))
    long = _costs(scratch / "long", stored)
    with stopped_dsh(scratch / "stock", bridged=False) as stock:
        _open(stock, stored)
        replay_ms = stock.probe("meter", id=stored.id)
    name = "`advise`, 80,000 events"
    return [
        Figure(
            f"{name}: time per 10,000 events",
            "ms",
            long.ms_per_10k_events,
            short.ms_per_10k_events,
            "20,000 events",
            times=_MOST_GROWTH,
        ),
        Figure(f"{name}: DSH's longest stall", "ms", long.longest_stall_ms, replay_ms, "the meter's replay", times=1),
    ]
