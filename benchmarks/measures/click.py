"""From the press on the icon to the popover's last paint."""

import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure
from benchmarks.support.dsh import Dsh
from benchmarks.support.scene import one_session
from benchmarks.support.trays import Tray, app_on, minimal_tray_on

_STARTS = 5
_LATER_CLICKS = 7
_CLICKS_AFTER_TURNS = 4
# The app has had no pause in which to take its picture. This shows the slow path; the target is for the usual click.
_AT_ONCE = "at once after a turn"
_PAUSES = {"1 s after a turn": 1, _AT_ONCE: 0}

Times = dict[str, list[float]]


def _click_through(tray: Tray, dsh: Dsh, session_id: str, times: Times) -> None:
    def click(case: str) -> None:
        times[case].append(tray.open_popover())
        tray.close_popover()

    click("first")
    for _ in range(_LATER_CLICKS):
        click("later")
    for _ in range(_CLICKS_AFTER_TURNS):
        for case, seconds in _PAUSES.items():
            dsh.dsh.say(session_id, tokens=2_000)  # so that the figures and the bar differ from the last click's
            time.sleep(seconds)
            click(case)


def measure(scratch: Path) -> list[Figure]:
    app: Times = defaultdict(list)
    minimal: Times = defaultdict(list)
    with one_session(scratch) as (dsh, session_id, panel):
        for _ in range(_STARTS):
            for command, times in ((minimal_tray_on(dsh.home), minimal), (app_on(dsh.home), app)):
                with panel.connected(command) as tray:
                    _click_through(tray, dsh, session_id, times)

    def figure(case: str) -> Figure:
        name, target = f"Click to painted popover, {case}", None if case == _AT_ONCE else 2
        return Figure(name, "ms", median(app[case]), median(minimal[case]), "minimal popover", times=target)

    return [figure(case) for case in app]
