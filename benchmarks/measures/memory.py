"""Resident memory while connected, after the popover has been used."""

from pathlib import Path
from statistics import median

from benchmarks.figures import Figure
from benchmarks.support.popover import PopoverParts
from benchmarks.support.process import resident_mib, wait_until_quiet
from benchmarks.support.scene import one_session
from benchmarks.support.trays import Tray, app_on, minimal_tray_on

_ROUNDS = 3
_PERCENTS = 40, 60, 50


def _mib_when_quiet(tray: Tray) -> float:
    wait_until_quiet(tray.pid)
    return resident_mib(tray.pid)


def measure(scratch: Path) -> list[Figure]:
    app, minimal = [], []
    with one_session(scratch) as (dsh, session_id, panel):
        for _ in range(_ROUNDS):
            with panel.connected(minimal_tray_on(dsh.home)) as tray:
                for _ in _PERCENTS:
                    tray.open_popover()
                    tray.close_popover()
                minimal.append(_mib_when_quiet(tray))
            with panel.connected(app_on(dsh.home)) as tray:
                for percent in _PERCENTS:
                    tray.open_popover()
                    tray.screen.click(*PopoverParts(tray).slider_at(percent))
                    dsh.wait_for_report(session_id, trigger_tokens=percent * 10_000)
                    tray.close_popover()
                app.append(_mib_when_quiet(tray))
    return [Figure("Memory, connected, popover used", "MiB", median(app), median(minimal), "minimal tray", times=1.3)]
