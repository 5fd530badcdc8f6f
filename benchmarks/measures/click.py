"""From the press on the icon to the popover's last paint."""

from pathlib import Path
from statistics import median

from benchmarks.figures import Figure
from benchmarks.support.scene import one_session
from benchmarks.support.trays import Command, Panel, app_on, minimal_tray_on

_STARTS = 5
_CLICKS = 8


def _clicks_after_a_start(panel: Panel, command: Command) -> list[float]:
    times = []
    with panel.connected(command) as tray:
        for _ in range(_CLICKS):
            times.append(tray.open_popover())
            tray.close_popover()
    return times


def measure(scratch: Path) -> list[Figure]:
    app, minimal = [], []
    with one_session(scratch) as (dsh, _, panel):
        for _start in range(_STARTS):
            minimal.append(_clicks_after_a_start(panel, minimal_tray_on(dsh.home)))
            app.append(_clicks_after_a_start(panel, app_on(dsh.home)))

    def figure(name: str, clicks: slice) -> Figure:
        value, baseline = (median(ms for start in side for ms in start[clicks]) for side in (app, minimal))
        return Figure(f"Click to painted popover, {name}", "ms", value, baseline, "minimal popover", times=2)

    return [figure("first", slice(1)), figure("later", slice(1, None))]
