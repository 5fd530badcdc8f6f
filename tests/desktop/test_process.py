import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.cli import PROJECT
from tests.support.rig import install_older_bridge
from tests.support.sights import CONNECTED, DISCONNECTED, wait_for_icon
from tray.demo.harness import wait_for
from tray.desktop.instance import Instance
from tray.dsh import installer
from tray.folders import AppFolders


@pytest.fixture
def start(desktop, home):
    """Starts the app on a connected home with no DSH running, and waits until it is at rest."""
    installer.connect(home)
    desktop.start_tray("xembed")

    def start_app():
        wait_for(lambda: not desktop.icon_shows(DISCONNECTED), "the last icon to go")
        app = desktop.start_app("--home", home.path)
        wait_for_icon(desktop, DISCONNECTED)
        return app

    return start_app


def test_a_second_launch_opens_the_first_and_a_crash_leaves_no_lock(desktop, home, start):
    first = start()
    assert desktop.start_app("--home", home.path).wait(30) == 0
    wait_for(desktop.window, "the first one's popover")
    first.kill()
    first.wait()
    assert start().poll() is None


def test_a_second_launch_moves_the_app_to_its_home(desktop, own_rig, start):
    first = start()
    home = own_rig.home.path
    assert desktop.start_app("--home", home.name, cwd=home.parent, env={"PYTHONPATH": str(PROJECT)}).wait(30) == 0
    wait_for_icon(desktop, CONNECTED)
    assert desktop.window()
    assert first.poll() is None


def refusal_of(desktop, *args):
    """Closes the message that a launch shows, and returns what it printed."""
    launch = desktop.start_app(*args)
    wait_for(desktop.window, "the message")
    wait_for(lambda: desktop.keys("Return") or launch.poll() is not None, "the launch to end")
    assert launch.returncode == 1
    return desktop.output("app.log")


def test_a_second_launch_says_why_it_cannot_do_what_was_asked(desktop, tmp_path):
    state = AppFolders.inside(Path(desktop.env["DSH_COMPACT_DIR"])).state
    same = Instance(state)
    same.claim()
    assert f"There is no DSH home at {tmp_path / 'typo'}" in refusal_of(desktop, "--home", tmp_path / "typo")
    same.release()


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_it_cleanly(desktop, start, name):
    app = start()
    desktop.open_popover()
    app.send_signal(getattr(signal, name))
    assert app.wait(30) == 0
    assert desktop.output("app.log") == ""


def test_it_ends_with_the_desktop(desktop, start):
    app = start()
    desktop.open_popover()
    desktop.stop(desktop.x_server)
    app.wait(30)
    assert "Traceback" not in desktop.output("app.log")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has logins with no desktop")
def test_without_a_desktop_it_names_the_command_line(monkeypatch):
    monkeypatch.delenv("QT_QPA_PLATFORM")
    ended = subprocess.run([sys.executable, "-m", "ui"], capture_output=True, text=True, timeout=60)
    assert ended.returncode == 1
    assert "`dsh-compact` works without one" in ended.stderr


def test_a_newer_app_upgrades_the_bridge_of_a_running_dsh(desktop, own_rig, monkeypatch):
    rig = own_rig
    rig.dsh.stop()
    install_older_bridge(rig.home, monkeypatch)
    rig.start()
    old_token = rig.address()["token"]
    desktop.start_tray("xembed")
    desktop.start_app("--home", rig.home.path)
    wait_for(lambda: (rig.address() or {}).get("token") not in (None, old_token), "the new bridge")
    assert installer.freshness(rig.home) == "current"
    wait_for_icon(desktop, CONNECTED)


def test_the_demo_works_and_cleans_up(desktop):
    scratch = desktop.folder / "tmp"
    scratch.mkdir()
    desktop.start_tray("xembed")
    app = desktop.start_app("--demo", env={"TMPDIR": str(scratch)})
    wait_for_icon(desktop, CONNECTED)
    assert desktop.window()
    (run_file,) = scratch.glob("*/home/compact-tray/run/*.json")
    time.sleep(1)  # quit while the sessions are being filled
    assert desktop.stop(app) == 0
    assert list(scratch.iterdir()) == []
    assert subprocess.run(["kill", "-0", run_file.stem], capture_output=True).returncode != 0
    assert not (desktop.folder / "app").exists()
