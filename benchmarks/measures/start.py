"""From starting the process to its icon's pixels in the tray."""

from pathlib import Path
from statistics import median

from benchmarks.figures import Figure
from benchmarks.support.scene import one_session
from benchmarks.support.trays import BARE_TRAY, app_on, minimal_tray_on

_ROUNDS = 7


def measure(scratch: Path) -> list[Figure]:
    rounds = []
    with one_session(scratch) as (dsh, _, panel):
        for _round in range(1 + _ROUNDS):
            with panel.starting(BARE_TRAY) as tray:
                bare = tray.ms_to_icon()
            with panel.starting(app_on(dsh.home)) as tray:
                icon, connected = tray.ms_to_icon(), tray.ms_to_connected()
            with panel.starting(minimal_tray_on(dsh.home)) as tray:
                rounds.append((bare, icon, connected, tray.ms_to_connected()))
    # The first round fills the disk cache.
    bare, icon, connected, minimal = map(median, zip(*rounds[1:], strict=True))
    return [
        Figure("Start to icon", "ms", icon, bare, "bare Qt tray", times=1.3),
        Figure("Start to connected icon", "ms", connected, minimal, "minimal tray"),
    ]
