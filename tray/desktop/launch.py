"""How this app is started, and how it starts other programs."""

import os
import sys
import sysconfig
from pathlib import Path

from tray import APP_ID

QUIET_FLAG = "--autostart"


def tray_command() -> list[str]:
    """Starts the graphical app from any folder and with any PATH."""
    frozen = getattr(sys, "frozen", False)
    # An AppImage is mounted at a new place each time. A terminal that is itself an AppImage sets these variables too.
    image, mount = os.environ.get("APPIMAGE"), os.environ.get("APPDIR")
    if image and mount and Path(sys.executable).is_relative_to(mount):
        return [image]
    name = APP_ID + (".exe" if sys.platform == "win32" else "")
    folders = (
        [Path(sys.executable).parent]
        if frozen
        else [Path(sys.argv[0]).absolute().parent, Path(sysconfig.get_path("scripts"))]
    )
    for folder in folders:
        if (folder / name).is_file():
            return [str(folder / name)]
    windowless = Path(sys.executable).with_name("pythonw.exe")
    return [str(windowless if windowless.is_file() else sys.executable), "-m", "ui"]


def restore_library_path() -> None:
    """PyInstaller points LD_LIBRARY_PATH at the bundle, whose libraries would break a browser started from here."""
    if not getattr(sys, "frozen", False):
        return
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
