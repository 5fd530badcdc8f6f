"""macOS. AppKit is loaded at first use, since the command line needs none of it."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tray import APP_ID
from tray.system.base import UserFolders

assert sys.platform != "win32"
from tray.system.posix import Posix  # noqa: E402


class MacOS(Posix):
    icon_in_menu_bar = True

    # Not from platformdirs, which obeys XDG_* here. A terminal may have those; Finder, launchd and Electron do not.

    def electron_app_data(self) -> Path:
        return Path.home() / "Library" / "Application Support"

    def user_folders(self) -> UserFolders:
        support = self.electron_app_data() / APP_ID
        _copy_xdg_preferences(support)
        return UserFolders(support, Path.home() / "Library" / "Logs" / APP_ID, support)

    def run_without_dock_icon(self) -> None:
        from tray.system import appkit

        appkit.become_accessory()

    def on_reopen(self, callback: Callable[[], None]) -> None:
        from tray.system import appkit

        appkit.on_reopen(callback)

    def never_activate(self, window: int) -> None:
        from tray.system import appkit

        appkit.make_non_activating(window)

    def is_menu_click(self) -> bool:
        from tray.system import appkit

        return appkit.is_secondary_click()

    def show_notifications_in_front(self) -> None:
        from tray.system import appkit

        appkit.present_notifications_in_front()


def _copy_xdg_preferences(folder: Path) -> None:
    """Earlier versions kept them under XDG_CONFIG_HOME, where that was set."""
    xdg, file = os.environ.get("XDG_CONFIG_HOME", "").strip(), folder / "preferences.json"
    earlier = Path(xdg, APP_ID, file.name)
    with suppress(OSError):  # the earlier file stays, so the next start tries again
        if earlier.is_absolute() and earlier.is_file() and not file.exists():
            folder.mkdir(parents=True, exist_ok=True)
            Path(shutil.copy(earlier, file.with_suffix(".copy"))).replace(file)
