"""Finds the app's icon and controls on a desktop by their colours, as a user does."""

from tray.demo.harness import wait_for
from ui.theme import LIGHT

CONNECTED, DISCONNECTED, COMPACTING = "#15171c", "#6a717e", "#3a5bfd"
_FIRST_PRESET_X, _THIRD_PRESET_X = 20, 148


def rgb(colour):
    return tuple(bytes.fromhex(colour.removeprefix("#")))


def first_pixel(desktop, colour, run=1):
    """Where the topmost stretch of `run` pixels in this colour starts, or None."""
    at = desktop.raw_pixels(desktop.screen).find(bytes(rgb(colour)) * run)
    return None if at < 0 else divmod(at // 3, desktop.screen.width)[::-1]


def wait_for_icon(desktop, plate):
    wait_for(lambda: desktop.icon_shows(plate), f"an icon on a {plate} plate")


def click_20_percent(desktop, popover):
    """The presets are the row in which the first is grey and the third, 40%, is lit."""

    def rows():
        wanted = rgb(LIGHT.card), rgb(LIGHT.accent)
        pixels = enumerate(desktop.pixels(popover))
        return [y for y, row in pixels if (row[_FIRST_PRESET_X], row[_THIRD_PRESET_X]) == wanted]

    found = wait_for(rows, "the presets")
    desktop.click(popover.x + _FIRST_PRESET_X + 15, popover.y + found[len(found) // 2])


def wait_until_closed(desktop):
    wait_for(lambda: not desktop.window(), "the window to close", 20)
