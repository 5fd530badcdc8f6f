"""The first turn's delay, `turn/start` to `step/start`, in an 80,000-event session after DSH has restarted."""

from pathlib import Path
from typing import NamedTuple

from benchmarks.figures import Figure
from benchmarks.support.dsh import HUGE_WINDOW, Dsh, stopped_dsh, stored_session
from benchmarks.support.process import wait_until_quiet

_EVENTS = 80_000


class _Delays(NamedTuple):
    first_ms: float
    second_ms: float


def _cold_start(dsh: Dsh, session_id: str, *, prewarm: bool) -> _Delays:
    dsh.write_policy(guard={"prewarm": prewarm})
    dsh.start()
    dsh.dsh.open_session(session_id)
    wait_until_quiet(dsh.pid)  # the user reads, and types a prompt
    return _Delays(dsh.run_turn(session_id, 1).pre_step_ms, dsh.run_turn(session_id, 1).pre_step_ms)


def _compact(dsh: Dsh, session_id: str) -> None:
    outcome = dsh.bridge("POST", f"/v1/sessions/{session_id}/compact", {"tail": False})
    if outcome["status"] != "done":
        raise RuntimeError(f"the compaction ended as {outcome}")
    dsh.run_turn(session_id, 1)


def measure(scratch: Path) -> list[Figure]:
    stored = stored_session(events=_EVENTS)
    with stopped_dsh(scratch / "dsh", HUGE_WINDOW) as dsh:
        dsh.take_sessions_from(stored.home)
        plain = _cold_start(dsh, stored.id, prewarm=False)
        dsh.dsh.stop()
        dsh.take_sessions_from(stored.home)
        warm = _cold_start(dsh, stored.id, prewarm=True)
        _compact(dsh, stored.id)
        dsh.dsh.stop()
        short = _cold_start(dsh, stored.id, prewarm=False)
    name = "80,000 events: delay of the"
    return [
        Figure(f"{name} first turn, pre-warmed", "ms", warm.first_ms, plain.first_ms, "not pre-warmed", times=1 / 3),
        Figure(f"{name} first turn, compacted earlier", "ms", short.first_ms, plain.first_ms, "not compacted"),
        Figure(f"{name} second turn, compacted earlier", "ms", short.second_ms, plain.second_ms, "not compacted"),
    ]
