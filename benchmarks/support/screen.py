"""Moves the pointer and sees pixels change, straight through Xlib: starting a tool takes longer than a repaint."""

import ctypes
import select
import time
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_ulong, c_void_p
from dataclasses import dataclass

from tray.desktop.placement import Rect

_x11, _xtest, _xdamage = (ctypes.CDLL(name) for name in ("libX11.so.6", "libXtst.so.6", "libXdamage.so.1"))
_Z_PIXMAP, _REPORT_RAW_RECTANGLES = 2, 0
_XEvent = ctypes.c_long * 24


class _XImage(ctypes.Structure):
    _fields_ = (("width", c_int), ("height", c_int), ("xoffset", c_int), ("format", c_int), ("data", c_void_p))


_x11.XOpenDisplay.restype = c_void_p
_x11.XDefaultRootWindow.restype = c_ulong
_x11.XGetImage.restype = POINTER(_XImage)


@dataclass(frozen=True)
class Picture:
    width: int
    pixels: bytes
    """Blue, green, red and a spare byte, row after row."""

    def count(self, colour: str) -> int:
        return self.pixels.count(bytes.fromhex(colour.removeprefix("#"))[::-1])

    def column(self, x: int) -> list[str]:
        return [f"#{self.pixels[at : at + 3][::-1].hex()}" for at in range(x * 4, len(self.pixels), self.width * 4)]


class Screen:
    """Times are those of `time.perf_counter`."""

    def __init__(self, display: str) -> None:
        self._display = c_void_p(_x11.XOpenDisplay(c_char_p(display.encode())))
        if not self._display:
            raise RuntimeError(f"cannot open display {display}")
        self._root = c_ulong(_x11.XDefaultRootWindow(self._display))
        _xdamage.XDamageQueryExtension(self._display, ctypes.byref(c_int()), ctypes.byref(c_int()))
        _xdamage.XDamageCreate(self._display, self._root, _REPORT_RAW_RECTANGLES)

    def close(self) -> None:
        _x11.XCloseDisplay(self._display)

    def move(self, x: int, y: int) -> float:
        _xtest.XTestFakeMotionEvent(self._display, -1, x, y, c_ulong(0))
        return self._send()

    def press(self) -> float:
        _xtest.XTestFakeButtonEvent(self._display, 1, True, c_ulong(0))
        return self._send()

    def release(self) -> float:
        _xtest.XTestFakeButtonEvent(self._display, 1, False, c_ulong(0))
        return self._send()

    def click(self, x: int, y: int) -> float:
        self.move(x, y)
        time.sleep(0.05)
        pressed_at = self.press()
        self.release()
        return pressed_at

    def grab(self, area: Rect) -> Picture:
        box = area.x, area.y, area.width, area.height
        image = _x11.XGetImage(self._display, self._root, *box, c_ulong(0xFFFFFF), _Z_PIXMAP)
        pixels = ctypes.string_at(image.contents.data, area.width * area.height * 4)
        _x11.XDestroyImage(image)
        return Picture(area.width, pixels)

    def time_when(self, area: Rect, shows: Callable[[Picture], object], seconds: float = 30) -> float:
        deadline = time.perf_counter() + seconds
        while True:
            picture, seen_at = self.grab(area), time.perf_counter()
            if shows(picture):
                return seen_at
            if not self._wait_for_drawing(deadline):
                raise TimeoutError(f"waited {seconds} s for the screen")

    def time_of_last_change(self, area: Rect, before: Picture, still_seconds: float = 0.25) -> float:
        """When the area, having changed from `before`, took the look that it then kept."""
        changed_at, shown, deadline = None, before, time.perf_counter() + 30
        while self._wait_for_drawing(deadline):
            drawn_at = time.perf_counter()
            if (picture := self.grab(area)) != shown:
                changed_at, shown, deadline = drawn_at, picture, drawn_at + still_seconds
        if changed_at is None:
            raise TimeoutError("nothing was drawn")
        return changed_at

    def _send(self) -> float:
        sent_at = time.perf_counter()
        _x11.XFlush(self._display)
        return sent_at

    def _wait_for_drawing(self, deadline: float) -> bool:
        while not _x11.XPending(self._display):
            if time.perf_counter() >= deadline:
                return False
            select.select([_x11.XConnectionNumber(self._display)], [], [], max(0, deadline - time.perf_counter()))
        while _x11.XPending(self._display):
            _x11.XNextEvent(self._display, ctypes.byref(_XEvent()))
        return True
