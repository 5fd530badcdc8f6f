"""From letting go of the slider to DSH's answer that it has the new trigger."""

import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.figures import Figure, p95
from benchmarks.support.dsh import Dsh
from benchmarks.support.popover import PopoverParts
from benchmarks.support.scene import one_session
from benchmarks.support.trays import app_on
from tray.storage import stamp_of

_RELEASES = 20
# All lie between the session's usage and its window's limit, so each is a trigger of its own and compacts nothing.
_PERCENTS = 30, 55, 40, 65
_WRITTEN_PERCENT = 48
_PAUSE_SECONDS = 0.2


def _time_in_force(dsh: Dsh, percent: int, old_stamp: object) -> float:
    """Asks only once the file has changed, so that the asking does not hold DSH or the app up."""
    request, deadline = dsh.bridge_request("/v1/state"), time.perf_counter() + 10
    while time.perf_counter() < deadline:
        if stamp_of(dsh.home.policy_file) != old_stamp:
            (session,) = dsh.http.send(request).json()["sessions"]
            if session["trigger_tokens"] == session["window_tokens"] * percent // 100:
                return time.perf_counter()
        time.sleep(0.001)
    raise TimeoutError(f"{percent}% did not come into force")


def measure(scratch: Path) -> list[Figure]:
    released, written = [], []
    with one_session(scratch) as (dsh, _, panel), panel.connected(app_on(dsh.home)) as tray:
        tray.open_popover()
        parts = PopoverParts(tray)
        for percent in islice(cycle(_PERCENTS), _RELEASES):
            stamp, started_at = stamp_of(dsh.home.policy_file), time.perf_counter()
            dsh.write_policy(threshold={"percent": _WRITTEN_PERCENT})
            written.append((_time_in_force(dsh, _WRITTEN_PERCENT, stamp) - started_at) * 1000)
            time.sleep(_PAUSE_SECONDS)

            tray.screen.move(*parts.slider_at(_WRITTEN_PERCENT))
            tray.screen.press()
            tray.screen.move(*parts.slider_at(percent))
            time.sleep(_PAUSE_SECONDS)
            stamp, started_at = stamp_of(dsh.home.policy_file), tray.screen.release()
            released.append((_time_in_force(dsh, percent, stamp) - started_at) * 1000)
            time.sleep(_PAUSE_SECONDS)
    name = "Slider release to in force in DSH, p95"
    return [Figure(name, "ms", p95(released), p95(written), "writing policy.json directly", at_most=50)]
