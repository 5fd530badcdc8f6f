"""A minute in which nothing happens. The app and the minimal tray sit it out together, each with its own DSH."""

import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.support.process import cpu_seconds, wait_until_quiet
from benchmarks.support.scene import one_session
from benchmarks.support.trays import app_on, minimal_tray_on

_SECONDS = 60


def measure(scratch: Path) -> list[Figure]:
    with ExitStack() as stack:
        sides = []
        for name, command_on in (("app", app_on), ("minimal", minimal_tray_on)):
            dsh, _, panel = stack.enter_context(one_session(scratch / name))
            requests = dsh.probe("requests")
            tray = stack.enter_context(panel.connected(command_on(dsh.home)))
            if dsh.probe("requests") == requests:
                raise RuntimeError("the probe missed the request for the event stream, so it would miss others")
            tray.open_popover()
            tray.close_popover()
            wait_until_quiet(tray.pid)
            sides.append((dsh, tray))
        cpu_before = [cpu_seconds(tray.pid) for _, tray in sides]
        requests_before = [dsh.probe("requests") for dsh, _ in sides]
        time.sleep(_SECONDS)
        cpu = [(cpu_seconds(tray.pid) - old) / _SECONDS * 100 for (_, tray), old in zip(sides, cpu_before, strict=True)]
        asked = [dsh.probe("requests") - old for (dsh, _), old in zip(sides, requests_before, strict=True)]
        for _, tray in sides:
            tray.ms_to_connected()  # a tray that had died or lost DSH would idle well too
    return [
        Figure(f"Idle for {_SECONDS} s: CPU", "%", cpu[0], cpu[1], "minimal tray", at_most=0.05),
        Figure(f"Idle for {_SECONDS} s: requests to DSH", "", asked[0], asked[1], "minimal tray", at_most=0),
    ]
