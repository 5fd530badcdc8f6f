import gc
import signal
import sys
import time
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog
from shiboken6 import isValid

from tests.support.app import click, press, running_app, shows, texts_of, until
from tests.support.cli import Cli
from tests.support.rig import running_rig
from tray.dsh.home import Home
from tray.settings.policy import Threshold


def test_first_run_connects_mid_turn_imports_and_disconnects(tmp_path):
    with running_rig(tmp_path, connected=False) as rig:
        original = "\ufeff# 我的\r\n- id: office-to-pdf\r\n  disabled: true\r\n".encode()
        rig.home.patch_file.write_bytes(original)
        (rig.home.path / "compact-control.json").write_text('{"ratio": 0.35}')
        session = rig.session(6_000, turns=1)
        with running_app(rig.home) as app:
            panel = app.popover()
            with rig.mid_turn(session):
                shows(panel, "DSH sends its name (dsh-compact-tray-pill) to your model provider")
                assert panel.state.page_pill.isChecked()
                press(panel, "Connect")
                shows(panel, "running")
            assert app.snapshot.preferences.page_pill
            press(panel, "Import")
            shows(panel, "350,000")
            press(app.page("settings", "connection"), "Disconnect")
            until(lambda: not app.snapshot.peers)
            shows(panel, "Connect to DSH")
        assert rig.home.patch_file.read_bytes() == original


def test_unticking_the_box_connects_without_the_pages_pill_and_asks_no_more(home):
    with running_app(home) as app:
        panel = app.popover()
        click(panel.state.page_pill)
        press(panel, "Connect")
        until(lambda: app.snapshot.installed and app.snapshot.preferences.page_pill_offered)
        assert not app.snapshot.preferences.page_pill
    assert "pill" not in home.patch_file.read_text()


@pytest.mark.parametrize(("choice", "threshold"), [(None, Threshold(tokens=200_000)), ("Keep DSH's own", None)])
def test_connect_offers_two_thresholds_and_changes_nothing_before_the_click(home, choice, threshold):
    with running_app(home) as app:
        panel = app.popover()
        shows(panel, "Compact at 200K (recommended)")
        if choice:
            press(panel, choice)
        assert (panel.state.recommended.isChecked(), home.policy_file.exists()) == (not choice, False)
        press(panel, "Connect")
        until(lambda: app.snapshot.installed and panel.heading.switch.isVisible())
        assert (app.snapshot.policy.threshold, panel.notes.notes) == (threshold, ())


def test_a_home_that_has_a_threshold_keeps_it_and_is_not_asked(home):
    Cli(home)("set", "30%")
    with running_app(home) as app:
        panel = app.popover()
        shows(panel, "Connect to DSH")
        assert not any("recommended" in text for text in texts_of(panel))
        press(panel, "Connect")
        shows(panel, "Auto-compact 30%")


def test_a_refused_patch_file_is_explained(home):
    home.patch_file.write_text("plugins: {}\n")
    with running_app(home) as app:
        panel = app.popover()
        press(panel, "Connect")
        shows(panel, "must be a YAML list")
    assert home.patch_file.read_text() == "plugins: {}\n"


def test_a_home_is_chosen_or_appears_later(home, user_folder):
    with running_app(None) as app:
        panel = app.popover()
        shows(panel, "DSH was not found")
        (user_folder / ".dsh").mkdir()
        shows(panel, "Connect to DSH")
        press(panel, "Choose folder…")
        dialog = app.shell.dialog
        assert isinstance(dialog, QFileDialog)
        dialog.selectFile(str(home.path))
        dialog.accept()
        shows(panel, str(home.path))
    with running_app(None) as app:
        assert app.snapshot.home == Home(home.path)


def test_an_app_started_on_one_home_follows_a_later_change_of_the_setting(home, tmp_path):
    earlier, later = (Home(tmp_path / name) for name in ("earlier", "later"))
    for each in (earlier, later):
        each.path.mkdir()
    Cli(home)("config", "home", str(earlier.path))
    with running_app(home) as app:
        assert app.snapshot.home == home
        Cli(home)("config", "home", str(later.path))
        until(lambda: app.snapshot.home == later, "the new home", 20)


def test_killed_in_mid_compaction_nothing_is_lost(own_rig):
    rig = own_rig
    session = rig.session(60_000, turns=3)
    size = rig.model.replies(session)[-1].input_tokens
    with running_app(rig.home) as app:
        panel = app.popover()
        rig.model.summarising.clear()
        press(panel, "Compact now")
        until(lambda: rig.summaries(session))
        shows(panel, "Compacting…")
        rig.dsh.process.kill()
        rig.dsh.process.wait()
        shows(panel, "DSH is not running")
        rig.model.summarising.set()
        rig.start()
        shows(panel, "No open session")
        rig.dsh.say(session)
        assert rig.model.replies(session)[-1].input_tokens > size
        press(panel, "Compact now")
        shows(panel, "K · manual")
    assert [record["error"] for record in rig.cli.json("history")] == ["CANCELLED", None]


@pytest.mark.skipif(sys.platform != "linux", reason="counts descriptors in /proc")
def test_restarts_leave_nothing_behind(own_rig):
    rig = own_rig
    rig.cli("set", "30%")
    session = rig.session(6_000, turns=1)
    with running_app(rig.home) as app:
        descriptors = []
        for restart in range(5):
            (rig.dsh.process.kill if restart % 2 else rig.dsh.process.terminate)()
            rig.restart()
            rig.dsh.open_session(session)
            pid = rig.dsh.process.pid
            until(
                lambda pid=pid: [(each.pid, each.trigger_tokens) for each in app.snapshot.sessions] == [(pid, 300_000)]
            )
            descriptors.append(len(list(Path("/proc/self/fd").iterdir())))
        assert len(app.snapshot.peers) == 1
    assert descriptors[-1] <= descriptors[1] + 2
    assert [path.name for path in rig.home.run_folder.iterdir()] == [f"{pid}.json"]


@pytest.mark.skipif(sys.platform != "linux", reason="freezes by signal, and reads the accept queue in /proc")
def test_a_frozen_dsh_is_shown_and_gets_no_more_requests(own_rig):
    rig = own_rig
    session = rig.session(60_000, turns=3)
    port = rig.address()["port"]
    with running_app(rig.home) as app:
        panel = app.popover()
        shows(panel, "Compact now")
        rig.dsh.process.send_signal(signal.SIGSTOP)
        try:
            thaw_at = time.monotonic() + 30
            until(lambda: app.snapshot.connection == "not_responding")
            shows(panel, "DSH is not responding")
            waiting = sockets_to(port)
            for preset in ("20%", "30%", "50%"):
                press(panel, preset)
                shows(panel, f"Auto-compact {preset}")
                shows(panel, "Saved, but DSH")
            until(lambda: time.monotonic() > thaw_at, seconds=90)
            assert sockets_to(port) == waiting
        finally:
            rig.dsh.process.send_signal(signal.SIGCONT)
        shows(panel, "500,000")
        click(panel.compact.button)
        shows(panel, "K · manual")
    assert len(rig.summaries(session)) == 1


def sockets_to(port):
    """Each of this port's sockets, with the bytes that wait in it."""
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    return sorted((row[2], row[4]) for row in rows if row[1] == f"0100007F:{port:04X}" and row[3] != "06")


def running_timers():
    return {each for each in gc.get_objects() if type(each) is QTimer and isValid(each) and each.isActive()}


def test_a_closed_app_leaves_no_timer_running(rig):
    before = running_timers()
    with running_app(rig.home) as app:
        until(lambda: app.snapshot.connection == "connected", "the connection")
        assert running_timers() - before
    assert [each.parent() for each in running_timers() - before] == []
