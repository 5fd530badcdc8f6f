"""How time and memory grow from 20 live sessions to 200, and whether the popover keeps up with the pointer."""

import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.figures import Figure, p95
from benchmarks.support.dsh import Dsh, running_dsh
from benchmarks.support.popover import PopoverParts
from benchmarks.support.process import allocated_mib, cpu_seconds, wait_until_quiet
from benchmarks.support.trays import Panel, Tray, app_on, private_desktop
from tray.demo.harness import wait_for
from tray.desktop.placement import Rect

_FEW, _MANY = 20, 200
_STEPS = 40
_STEP_SECONDS = 0.1
_FRAME_MS = 16.7
_PAST_A_HEARTBEAT_SECONDS = 11


class _Costs(NamedTuple):
    report_ms: float
    heap_mib: float
    app_mib: float
    step_cpu_ms: float
    picker_ms: float
    drag_ms: float


def _report_ms(dsh: Dsh, count: int) -> float:
    request, started_at = dsh.bridge_request("/v1/state"), time.perf_counter()
    response = dsh.http.send(request)
    spent = time.perf_counter() - started_at
    if len(response.json()["sessions"]) != count:
        raise RuntimeError(f"DSH does not have {count} live sessions")
    return spent * 1000


def _picker_ms(tray: Tray, parts: PopoverParts) -> float:
    under = Rect(parts.picker.x, parts.picker.y + 40, parts.picker.width, 300)
    before = tray.screen.grab(under)
    clicked_at = tray.screen.click(parts.picker.x + 200, parts.picker.y)
    spent = tray.screen.time_of_last_change(under, before) - clicked_at
    tray.desktop.keys("Escape")
    wait_until_quiet(tray.pid)
    return spent * 1000


def _drag_times(tray: Tray, parts: PopoverParts) -> list[float]:
    """From each move of the pointer to the handle's paint. The drag ends where it began, and so changes nothing."""
    screen, times = tray.screen, []
    screen.move(*parts.slider_at(60))
    screen.press()
    for percent in [*range(59, 29, -1), *range(31, 61)] * 2:
        time.sleep(0.02)
        before = screen.grab(parts.slider)
        moved_at = screen.move(*parts.slider_at(percent))
        times.append((screen.time_when(parts.slider, before.__ne__) - moved_at) * 1000)
    screen.release()
    return times


def _app_mib(tray: Tray, sessions: list[str]) -> float:
    tray.open_popover()
    if sessions:
        time.sleep(_PAST_A_HEARTBEAT_SECONDS)  # the stream's reader holds the first frame's text until the next event
    wait_until_quiet(tray.pid)
    return allocated_mib(tray.pid)


def _costs(dsh: Dsh, panel: Panel, sessions: list[str], count: int) -> _Costs:
    while len(sessions) < count:
        sessions.append(dsh.dsh.new_session(f"会话 {len(sessions)}"))
        dsh.run_turn(sessions[-1], 1)
    wait_until_quiet(dsh.pid)
    heap_mib = dsh.probe("heap") / 2**20
    report_ms = median(_report_ms(dsh, count) for _ in range(15))
    with panel.connected(app_on(dsh.home)) as tray:
        app_mib, parts = _app_mib(tray, sessions), PopoverParts(tray)
        picker_ms = median(_picker_ms(tray, parts) for _ in range(5))
        dsh.model.delay, cpu_before = _STEP_SECONDS, cpu_seconds(tray.pid)
        dsh.run_turn(sessions[-1], _STEPS)
        step_cpu_ms = (cpu_seconds(tray.pid) - cpu_before) / _STEPS * 1000
        dsh.start_turn(sessions[-1], _STEPS)
        drag_ms = p95(_drag_times(tray, parts))
        dsh.model.delay = 0
        wait_for(lambda: len(dsh.turns(sessions[-1])) == 3, "the turn to end")
    return _Costs(report_ms, heap_mib, app_mib, step_cpu_ms, picker_ms, drag_ms)


def measure(scratch: Path) -> list[Figure]:
    sessions: list[str] = []
    with running_dsh(scratch / "dsh") as dsh, private_desktop(scratch / "desktop") as panel:
        dsh.write_policy(threshold={"percent": 60})
        wait_until_quiet(dsh.pid)
        empty_heap_mib = dsh.probe("heap") / 2**20
        with panel.connected(app_on(dsh.home)) as tray:
            empty_app_mib = _app_mib(tray, sessions)
        few, many = (_costs(dsh, panel, sessions, count) for count in (_FEW, _MANY))

    def linear(name: str, unit: str, field: str, empty: float = 0) -> Figure:
        value, baseline = (getattr(costs, field) - empty for costs in (many, few))
        return Figure(f"{_MANY} sessions: {name}", unit, value, baseline, f"{_FEW} sessions", times=_MANY / _FEW)

    drag = f"{_MANY} sessions: slider drag to paint, p95"
    return [
        linear("the bridge's full report", "ms", "report_ms"),
        linear("the app's CPU for a step", "ms", "step_cpu_ms"),
        linear("opening the session picker", "ms", "picker_ms"),
        linear("memory added to the app", "MiB", "app_mib", empty_app_mib),
        linear("heap added to DSH and the bridge", "MiB", "heap_mib", empty_heap_mib),
        Figure(drag, "ms", many.drag_ms, few.drag_ms, f"{_FEW} sessions", at_most=_FRAME_MS),
    ]
