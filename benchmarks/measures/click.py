"""From the press on the icon to the popover's last paint, after each kind of change that it may have to catch up on."""

from collections import defaultdict
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure
from benchmarks.support.dsh import Dsh
from benchmarks.support.process import wait_until_quiet
from benchmarks.support.scene import one_session
from benchmarks.support.trays import Panel, Tray, app_on, minimal_tray_on

_STARTS = 3
_CLICKS_A_CASE = 2

Times = dict[str, list[float]]


def _changes(dsh: Dsh, session_id: str, panel: Panel, tray: Tray) -> dict[str, Callable[[], None]]:
    enabled, themes = cycle((False, True)), cycle(("dark", "light"))

    def change_theme() -> None:
        panel.write_preferences(theme=next(themes))
        wait_until_quiet(tray.pid)  # a theme is chosen in Settings, far from the icon

    return {
        "nothing changed": lambda: None,
        "at once after a turn": lambda: dsh.dsh.say(session_id, tokens=2_000),
        "at once after a change of layout": lambda: dsh.write_policy(threshold={"enabled": next(enabled)}),
        "after a change of theme": change_theme,
    }


def _click_through(tray: Tray, changes: dict[str, Callable[[], None]], times: Times) -> None:
    def click(case: str) -> None:
        times[case].append(tray.open_popover())
        tray.close_popover()

    click("first")
    for case, change in changes.items():
        for _ in range(_CLICKS_A_CASE):
            change()
            click(case)


def measure(scratch: Path) -> list[Figure]:
    app: Times = defaultdict(list)
    minimal: Times = defaultdict(list)
    with one_session(scratch) as (dsh, session_id, panel):
        for _ in range(_STARTS):
            for command, times in ((minimal_tray_on(dsh.home), minimal), (app_on(dsh.home), app)):
                with panel.connected(command) as tray:
                    _click_through(tray, _changes(dsh, session_id, panel, tray), times)
    name = "Click to painted popover"
    return [
        Figure(f"{name}, {case}", "ms", median(app[case]), median(minimal[case]), "minimal popover", times=4)
        for case in app
    ]
