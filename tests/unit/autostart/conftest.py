"""Each back end with the means by which its OS reads an entry, and by which a user switches one off there."""

import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tray import APP_NAME
from tray.desktop.autostart.linux import DesktopEntry
from tray.desktop.autostart.macos import LABEL, LaunchAgent


class Linux:
    def __init__(self):
        self.backend = DesktopEntry()

    def switch_off(self):
        self.backend.path.write_bytes(self.backend.path.read_bytes().replace(b"Hidden=false", b"Hidden=true"))

    def command_at_login(self):
        """GLib really starts the program, which `install` has made to print its command."""
        if not shutil.which("gio"):
            pytest.skip("needs GLib's gio")
        printed = subprocess.run(["gio", "launch", self.backend.path], stdout=subprocess.PIPE, check=True, timeout=30)
        return os.fsdecode(printed.stdout).split("\0")[:-1]


class MacOs:
    """launchd is the one part that is played: a test must not change the user's."""

    def __init__(self):
        self.overrides = {"com.example.other": "disabled"}
        self.backend = LaunchAgent(self.launchctl)

    def launchctl(self, verb, suffix):
        if verb == "enable":
            self.overrides[suffix.removeprefix("/")] = "enabled"
        return "".join(f'\t\t"{label}" => {state}\n' for label, state in self.overrides.items())

    def switch_off(self):
        self.overrides[LABEL] = "disabled"

    def command_at_login(self):
        return plistlib.loads(self.backend.path.read_bytes())["ProgramArguments"]


class Windows:
    def __init__(self):
        from tray.desktop.autostart.windows import ROOT_VARIABLE, RunKey

        self.backend, self.root = RunKey(), os.environ[ROOT_VARIABLE]

    def set_approval(self, value):
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, rf"{self.root}\Explorer\StartupApproved\Run") as key:
            winreg.SetValueEx(key, APP_NAME, 0, winreg.REG_BINARY, bytes.fromhex(value))

    def switch_off(self):
        self.set_approval("03000000 d0a1b2c3d4e5da01")

    def command_at_login(self):
        import ctypes
        import winreg

        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, rf"{self.root}\Run") as key:
            line = winreg.QueryValueEx(key, APP_NAME)[0]
        split, count = ctypes.WinDLL("shell32").CommandLineToArgvW, ctypes.c_int()
        split.restype = ctypes.POINTER(ctypes.c_wchar_p)
        return split(line, ctypes.byref(count))[: count.value]


@pytest.fixture
def linux():
    if sys.platform != "linux":
        pytest.skip("needs Linux")
    return Linux()


@pytest.fixture
def macos():
    return MacOs()


@pytest.fixture
def windows():
    if sys.platform != "win32":
        pytest.skip("needs the Windows registry")
    return Windows()


@pytest.fixture(params=["linux", "macos", "windows"])
def system(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def install(user_folder, monkeypatch):
    """Makes this process look like `dsh-compact` installed in a folder, and returns the app's program there."""

    def install(folder="app", kind="frozen"):
        folder, suffix = user_folder / folder, ".exe" if sys.platform == "win32" else ""
        program = folder / ("Tray.AppImage" if kind == "appimage" else f"dsh-compact-tray{suffix}")
        folder.mkdir(parents=True)
        program.write_text('#!/bin/sh\nprintf "%s\\0" "$0" "$@"\n')
        program.chmod(0o755)
        if kind == "appimage":
            folder = user_folder / ".mount_Tray1a2b"
            monkeypatch.setenv("APPIMAGE", str(program))
            monkeypatch.setenv("APPDIR", str(folder))
        monkeypatch.setattr(sys, "argv", [str(folder / "dsh-compact")])
        if kind != "pip":
            monkeypatch.setattr(sys, "frozen", True, raising=False)
            monkeypatch.setattr(sys, "executable", str(Path(folder, f"dsh-compact{suffix}")))
        return str(program)

    return install
