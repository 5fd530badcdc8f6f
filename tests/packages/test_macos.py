"""The app in the .dmg."""

import plistlib
import subprocess
import sys

import pytest

from tests.support.cli import Cli
from tray import APP_ID, APP_NAME, __version__
from tray.demo.harness import wait_for
from tray.desktop.autostart.macos import LABEL

pytestmark = pytest.mark.skipif(sys.platform != "darwin", reason="needs macOS")


@pytest.fixture(scope="module")
def contents(release, tmp_path_factory):
    volume = tmp_path_factory.mktemp("volume")
    subprocess.run(["hdiutil", "attach", "-nobrowse", "-mountpoint", volume, release("macos", ".dmg")], check=True)
    yield volume / f"{APP_NAME}.app" / "Contents"
    subprocess.run(["hdiutil", "detach", "-force", volume], check=True)


def test_it_is_signed_and_has_no_dock_icon(contents):
    assert subprocess.run(["codesign", "--verify", "--deep", "--strict", contents.parent]).returncode == 0
    wanted = {
        "CFBundleIdentifier": LABEL,
        "CFBundleExecutable": APP_ID,
        "CFBundleShortVersionString": __version__,
        "LSMinimumSystemVersion": "14.4",
        "LSUIElement": True,
    }
    assert wanted.items() <= plistlib.loads((contents / "Info.plist").read_bytes()).items()


def test_the_command_line_connects(contents, home):
    Cli(home, [contents / "MacOS" / "dsh-compact"])("connect")
    assert b"compact-tray" in home.patch_file.read_bytes()


def test_the_app_starts_and_quits_when_asked(contents, user_folder, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "cocoa")
    program, state = contents / "MacOS" / APP_ID, user_folder / "app" / "state"
    with subprocess.Popen([program]) as app:
        try:
            wait_for((user_folder / "app" / "logs" / "app.log").exists, "the app to start")
            subprocess.run([program], check=True, timeout=60)
            wait_for(lambda: not (state / "open.request").exists(), "the app to answer a second launch")
        finally:
            app.terminate()
    assert app.returncode == 0
