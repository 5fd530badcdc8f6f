"""Finds the parts of the app's open popover by their colours, so that the app needs no hook for the benchmarks."""

from itertools import groupby

from benchmarks.support.screen import Picture
from benchmarks.support.trays import Tray
from tray.desktop.placement import Rect
from ui.theme import LIGHT

# This column crosses the picker, the usage bar and the slider's track, to the left of any threshold that is set here.
_CROSSING_X = 96
_MARGIN = 16
_LEAST_BLUE = 80
"""By how much blue exceeds red in the bar's fill, which is paler while the size is an estimate."""


class PopoverParts:
    def __init__(self, tray: Tray) -> None:
        self._screen = tray.screen
        self._window: Rect = tray.desktop.window()
        self._column = self._screen.grab(self._window).column(_CROSSING_X)
        self.picker = self._row({LIGHT.card}, range(4, 60))
        self.bar = self._row({LIGHT.accent, LIGHT.track}, range(10, 15))
        self.slider = self._row({LIGHT.track}, range(3, 6))

    def slider_at(self, percent: int) -> tuple[int, int]:
        return self.slider.x + round(self.slider.width * percent / 100), self.slider.y

    def wait_for_usage(self, share: float) -> float:
        """When the bar shows this share of the window, to within two pixels."""

        def filled_so(picture: Picture) -> bool:
            blues, reds = picture.pixels[::4], picture.pixels[2::4]
            filled = sum(blue - red > _LEAST_BLUE for blue, red in zip(blues, reds, strict=True))
            return abs(filled - share * self.bar.width) <= 2

        return self._screen.time_when(self.bar, filled_so)

    def _row(self, colours: set[str], heights: range) -> Rect:
        """The middle line of the topmost band that has these colours and such a height."""
        y = self._window.y
        for matches, run in groupby(self._column, colours.__contains__):
            height = len(list(run))
            if matches and height in heights:
                return Rect(self._window.x + _MARGIN, y + height // 2, self._window.width - 2 * _MARGIN, 1)
            y += height
        raise LookupError(f"the popover has no band of {colours} that is {heights} pixels high")
