"""The first turn's delay, `turn/start` to `step/start`, in an 80,000-event session after DSH has restarted."""

from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.figures import Figure
from benchmarks.support.dsh import HUGE_WINDOW, Dsh, stopped_dsh, store_long_session
from benchmarks.support.process import wait_until_quiet

_EVENTS = 80_000
_ROUNDS = 3


class _Delays(NamedTuple):
    first_ms: float
    second_ms: float


def _cold_start(dsh: Dsh, stored: Dsh, session_id: str, *, prewarm: bool) -> _Delays:
    dsh.take_sessions_from(stored)
    dsh.write_policy(guard={"prewarm": prewarm})
    dsh.start()
    try:
        dsh.dsh.open_session(session_id)
        wait_until_quiet(dsh.pid)  # the user reads, and types a prompt
        return _Delays(dsh.run_turn(session_id, 1).pre_step_ms, dsh.run_turn(session_id, 1).pre_step_ms)
    finally:
        dsh.dsh.stop()


def _compacted(dsh: Dsh, stored: Dsh, session_id: str) -> Dsh:
    dsh.take_sessions_from(stored)
    dsh.start()
    dsh.dsh.open_session(session_id)
    outcome = dsh.bridge("POST", f"/v1/sessions/{session_id}/compact", {})
    if outcome["status"] != "done":
        raise RuntimeError(f"the compaction ended as {outcome}")
    dsh.run_turn(session_id, 1)
    dsh.dsh.stop()
    return dsh


def measure(scratch: Path) -> list[Figure]:
    stored, session_id = store_long_session(scratch / "stored", events=_EVENTS)
    cold, prewarmed, after_compaction = [], [], []
    with stopped_dsh(scratch / "dsh", HUGE_WINDOW) as dsh, stopped_dsh(scratch / "compacted", HUGE_WINDOW) as other:
        compacted = _compacted(other, stored, session_id)
        for _ in range(_ROUNDS):
            cold.append(_cold_start(dsh, stored, session_id, prewarm=False))
            prewarmed.append(_cold_start(dsh, stored, session_id, prewarm=True))
            after_compaction.append(_cold_start(dsh, compacted, session_id, prewarm=False))
    plain, warm, short = (
        _Delays(*map(median, zip(*runs, strict=True))) for runs in (cold, prewarmed, after_compaction)
    )
    name = "80,000 events: delay of the"
    return [
        Figure(f"{name} first turn, pre-warmed", "ms", warm.first_ms, plain.first_ms, "not pre-warmed", times=1 / 3),
        Figure(f"{name} first turn, compacted earlier", "ms", short.first_ms, plain.first_ms, "not compacted"),
        Figure(f"{name} second turn, compacted earlier", "ms", short.second_ms, plain.second_ms, "not compacted"),
    ]
