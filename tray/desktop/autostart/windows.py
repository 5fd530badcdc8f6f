"""A value under the user's Run key."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tray import APP_NAME
from tray.desktop.autostart.entry import Entry
from tray.problems import Problem, cause_of

assert sys.platform == "win32"
import winreg  # noqa: E402

ROOT_VARIABLE = "DSH_COMPACT_REGISTRY_ROOT"
"""Names another key to work under, as DSH_COMPACT_DIR names another folder."""
_ROOT = r"Software\Microsoft\Windows\CurrentVersion"
_LONGEST_COMMAND = 260


@contextmanager
def _registry() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Problem("autostart.registry", cause=cause_of(error)) from error


def _command_of(line: str) -> list[str]:
    """The inverse of `list2cmdline` for paths, which hold no quotes and may end in a backslash."""
    words = re.findall(r'"([^"]*)"|(\S+)', line)
    return [bare or re.sub(r"(\\+)\1$", r"\1", quoted) for quoted, bare in words]


class RunKey:
    def __init__(self) -> None:
        root = os.environ.get(ROOT_VARIABLE) or _ROOT
        self._run = rf"{root}\Run"
        self._approved = rf"{root}\Explorer\StartupApproved\Run"

    def read(self) -> Entry | None:
        line = self._value(self._run)
        if not isinstance(line, str):
            return None
        # Task Manager notes the time at which it disabled an entry, in the last eight bytes.
        approval = self._value(self._approved)
        return Entry(_command_of(line), not (isinstance(approval, bytes) and any(approval[-8:])))

    def enable(self, command: list[str]) -> None:
        self.point_at(command)
        self._delete(self._approved)

    def point_at(self, command: list[str]) -> None:
        line = f'"{command[0]}" {subprocess.list2cmdline(command[1:])}'
        if len(line) > _LONGEST_COMMAND:
            raise Problem("autostart.too_long", limit=_LONGEST_COMMAND)
        with _registry(), winreg.CreateKey(winreg.HKEY_CURRENT_USER, self._run) as key:
            winreg.SetValueEx(key, APP_NAME, 0, winreg.REG_SZ, line)

    def remove(self) -> None:
        self._delete(self._run)
        self._delete(self._approved)

    def _value(self, path: str) -> object:
        with _registry(), suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
            return winreg.QueryValueEx(key, APP_NAME)[0]
        return None

    def _delete(self, path: str) -> None:
        with (
            _registry(),
            suppress(FileNotFoundError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, path, 0, winreg.KEY_SET_VALUE) as key,
        ):
            winreg.DeleteValue(key, APP_NAME)
