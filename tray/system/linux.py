"""Linux, and other systems with its desktops."""

import os
import sys

assert sys.platform != "win32"
from tray.system.posix import Posix  # noqa: E402


class Linux(Posix):
    notifications_are_markup = True

    def has_display(self) -> bool:
        return any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
