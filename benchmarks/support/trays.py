"""Runs the app or a baseline, untouched, on a private desktop, and uses it as a person would."""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.support.process import wait_until_quiet
from benchmarks.support.screen import Picture, Screen
from tests.support.cli import PROJECT
from tests.support.desktop import ICON, Desktop
from tray.desktop.placement import Rect
from tray.dsh.home import Home
from tray.storage import write_atomically

Command = Sequence[str | Path]
BARE_TRAY: Command = sys.executable, "-m", "benchmarks.baselines.bare_tray"

_ICON_AREA = Rect(0, 0, 30, 26)
_POPOVER_AREA = Rect(0, 30, 380, 600)
_BARE_DESKTOP = 1000, 700
# The icon's plate, in the app and the baselines alike.
_UNCONNECTED, _CONNECTED = "#6a717e", "#15171c"


def app_on(home: Home) -> Command:
    return sys.executable, "-m", "ui", "--home", home.path


def minimal_tray_on(home: Home) -> Command:
    (run_file,) = home.run_folder.glob("*.json")
    return sys.executable, "-m", "benchmarks.baselines.minimal_tray", run_file


def _has_icon(picture: Picture) -> bool:
    return picture.count(_UNCONNECTED) + picture.count(_CONNECTED) > 50


class Tray:
    """One running program."""

    def __init__(self, desktop: Desktop, screen: Screen, command: Command) -> None:
        self.desktop, self.screen = desktop, screen
        screen.time_when(_ICON_AREA, lambda picture: not _has_icon(picture))
        self._started_at = time.perf_counter()
        self._process = desktop.start_app(command=command, cwd=PROJECT)
        self.pid: int = self._process.pid

    def close(self) -> None:
        self.desktop.stop(self._process)

    def ms_to_icon(self) -> float:
        return (self.screen.time_when(_ICON_AREA, _has_icon) - self._started_at) * 1000

    def ms_to_connected(self) -> float:
        seen_at = self.screen.time_when(_ICON_AREA, lambda picture: picture.count(_CONNECTED) > 50)
        return (seen_at - self._started_at) * 1000

    def open_popover(self) -> float:
        """Returns the milliseconds from the press to the popover's last paint."""
        before = self.screen.grab(_POPOVER_AREA)
        pressed_at = self.screen.click(*ICON)
        return (self.screen.time_of_last_change(_POPOVER_AREA, before) - pressed_at) * 1000

    def close_popover(self) -> None:
        before = self.screen.grab(_POPOVER_AREA)
        self.screen.click(*_BARE_DESKTOP)
        # The app takes a click on the icon soon after this one for the same click.
        self.screen.time_of_last_change(_POPOVER_AREA, before, still_seconds=0.4)


class Panel:
    """A desktop with an XEmbed tray, for one program at a time."""

    def __init__(self, desktop: Desktop, screen: Screen) -> None:
        self._desktop, self._screen = desktop, screen

    def write_preferences(self, **changes: object) -> None:
        # Chinese costs most, for its fonts, and the minimal popover is in Chinese too.
        preferences = {"version": 1, "language": "zh", "theme": "light", "page_pill": True, "threshold_offered": True}
        file = Path(self._desktop.env["DSH_COMPACT_DIR"], "preferences.json")
        write_atomically(file, json.dumps(preferences | changes).encode())

    def starting(self, command: Command) -> closing[Tray]:
        return closing(Tray(self._desktop, self._screen, command))

    @contextmanager
    def connected(self, command: Command) -> Iterator[Tray]:
        with self.starting(command) as tray:
            tray.ms_to_connected()
            wait_until_quiet(tray.pid)
            yield tray


@contextmanager
def private_desktop(folder: Path, **preferences: object) -> Iterator[Panel]:
    with Desktop(folder) as desktop:
        desktop.start_tray("xembed")
        with closing(Screen(desktop.env["DISPLAY"])) as screen:
            panel = Panel(desktop, screen)
            panel.write_preferences(**preferences)
            yield panel
