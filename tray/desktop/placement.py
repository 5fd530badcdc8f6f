"""Where a window goes: pure geometry, in device-independent pixels."""

from collections.abc import Sequence
from typing import NamedTuple

GAP = 6
# Where the tray gives no icon geometry, the pointer is somewhere inside an icon of about this size.
_ICON_REACH = 14


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def centre(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2

    def distance_to(self, x: int, y: int) -> int:
        return max(self.x - x, 0, x - self.right + 1) + max(self.y - y, 0, y - self.bottom + 1)


class Screen(NamedTuple):
    whole: Rect
    free: Rect
    """Without panels."""


def nearest_screen(screens: Sequence[Screen], x: int, y: int) -> Screen:
    return min(screens, key=lambda screen: screen.whole.distance_to(x, y))


def anchor_for(icon: Rect, cursor: tuple[int, int], screens: Sequence[Screen]) -> Rect:
    """The icon, unless the tray reports none (StatusNotifierItem) or one that is on no screen."""
    if icon.width > 0 and nearest_screen(screens, *icon.centre).whole.distance_to(*icon.centre) == 0:
        return icon
    return Rect(cursor[0] - _ICON_REACH, cursor[1] - _ICON_REACH, 2 * _ICON_REACH, 2 * _ICON_REACH)


def kept_on_screen(window: Rect, free: Rect, gap: int = GAP) -> Rect:
    width, height = min(window.width, free.width - 2 * gap), min(window.height, free.height - 2 * gap)
    x = min(max(window.x, free.x + gap), free.right - gap - width)
    y = min(max(window.y, free.y + gap), free.bottom - gap - height)
    return Rect(x, y, width, height)


def place_beside(anchor: Rect, width: int, height: int, screens: Sequence[Screen]) -> Rect:
    """Wholly on the anchor's screen, on the side away from its panel, and shorter if it must be."""
    x, y = anchor.centre
    free = nearest_screen(screens, x, y).free
    below, above = free.bottom - anchor.bottom, anchor.y - free.y
    in_side_panel = not free.x <= x < free.right
    in_level_panel = not free.y <= y < free.bottom
    if in_side_panel or (
        not in_level_panel and max(below, above) < height + 2 * GAP and min(below, above) > 3 * anchor.height
    ):
        left = anchor.right + GAP if x < free.centre[0] else anchor.x - GAP - width
        return kept_on_screen(Rect(left, y - height // 2, width, height), free)
    height = min(height, max(below, above) - 2 * GAP)
    top = anchor.bottom + GAP if below >= above else anchor.y - GAP - height
    return kept_on_screen(Rect(x - width // 2, top, width, height), free)
