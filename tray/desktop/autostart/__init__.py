"""Starting at login. Nothing is stored here: the OS's own entry is the only record."""

import sys

from tray.desktop.autostart.entry import Backend
from tray.desktop.launch import QUIET_FLAG, tray_command
from tray.dsh.home import Home


def _backend() -> Backend:
    if sys.platform == "win32":
        from tray.desktop.autostart.windows import RunKey

        return RunKey()
    elif sys.platform == "darwin":  # noqa: RET505  (the type checker skips other systems only in this form)
        from tray.desktop.autostart.macos import LaunchAgent

        return LaunchAgent()
    else:
        from tray.desktop.autostart.linux import DesktopEntry

        return DesktopEntry()


class Autostart:
    def __init__(self, backend: Backend | None = None) -> None:
        self._backend = backend or _backend()

    def is_on(self) -> bool:
        entry = self._backend.read()
        return entry is not None and entry.enabled

    def switch(self, on: bool, home: Home) -> None:
        if on:
            self._backend.enable(_command_for(home))
        else:
            self._backend.remove()

    def follow(self, home: Home) -> None:
        if self._backend.read():
            self._backend.point_at(_command_for(home))

    def repair(self) -> None:
        """Points an existing entry at this copy of the app, and leaves it as enabled or disabled as it was."""
        entry = self._backend.read()
        if entry and QUIET_FLAG in entry.command:
            command = [*tray_command(), *entry.command[entry.command.index(QUIET_FLAG) :]]
            if command != entry.command:
                self._backend.point_at(command)


def _command_for(home: Home) -> list[str]:
    # A login has no DSH_HOME from a shell profile, so the entry names the home.
    return [*tray_command(), QUIET_FLAG, *(["--home", str(home.path)] if home.exists() else [])]
