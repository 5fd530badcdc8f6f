"""`dsh-compact advise` on long sessions: how its time grows with the log, and how long it keeps DSH from other work."""

import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.figures import Figure
from benchmarks.support.dsh import Dsh, StoredSession, stopped_dsh, stored_session
from benchmarks.support.process import wait_until_quiet
from tray.advice.choice import options_of
from tray.advice.estimate import Estimate
from tray.advice.records import Records
from tray.bridge.decode import decode
from tray.bridge.ledger import Ledger
from tray.settings.prices import FILE_NAME, read_prices

_SHORT_EVENTS, _LONG_EVENTS = 20_000, 80_000
_RUNS = 25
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


def _advise_ms(dsh: Dsh, session_id: str) -> float:
    """All that the command does after its start-up, which would drown a short log's time."""
    request = dsh.bridge_request(f"/v1/sessions/{session_id}/ledger")
    started_at = time.perf_counter()
    ledger = decode(dsh.http.send(request).content, Ledger)
    options = options_of(Estimate(ledger, read_prices(dsh.folder / FILE_NAME), Records()))
    ms = (time.perf_counter() - started_at) * 1000
    if not any(option.bill.compactions for option in options):
        raise RuntimeError("the advice replayed no compaction")
    return ms


def _costs(folder: Path, stored: StoredSession) -> _Costs:
    with stopped_dsh(folder) as dsh:
        _open(dsh, stored)
        dsh.probe("watch-stalls")
        dsh.cli("advise", "--session", stored.id)
        ms = median(_advise_ms(dsh, stored.id) for _ in range(_RUNS))
        return _Costs(ms / stored.events * 10_000, dsh.probe("longest-stall"))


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
