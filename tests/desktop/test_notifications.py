import html
import json
import time

from tests.support.facts import MARKUP
from tests.support.sights import CONNECTED, DISCONNECTED, first_pixel, wait_for_icon
from tray.demo.harness import wait_for

BALLOON = "#ffffe1"


def test_a_guard_compaction_reaches_dunst_once_and_its_button_offers_a_new_session(desktop, own_rig):
    rig = own_rig
    session = rig.session(80_000, title=MARKUP, turns=8)
    replies = len(rig.model.replies(session))
    rig.dsh.stop()
    guard = {"warn_seq": 40, "danger_seq": 60, "min_growth_seq": 30, "cooldown_ms": 0}
    rig.home.policy_file.write_text(json.dumps({"version": 1, "guard": guard}))
    desktop.start_tray("xembed")
    app = desktop.start_app("--home", rig.home.path)
    wait_for_icon(desktop, DISCONNECTED)
    rig.start()
    token = rig.address()["token"]
    rig.dsh.open_session(session)
    desktop.wait_for_notification()
    assert (len(rig.summaries(session)), len(rig.model.replies(session))) == (1, replies)

    desktop.press_button_in_notification()
    wait_for(lambda: desktop.window("Continue in a new session.*"), "the hand-off's window")
    ((heading, body),) = desktop.notifications()
    assert heading == f"Guard compacted: {MARKUP}"
    assert " → " in body
    assert "opened very long" in body

    desktop.stop(app)
    rig.restart()
    desktop.start_app("--home", rig.home.path)
    wait_for_icon(desktop, CONNECTED)
    rig.dsh.open_session(session)
    rig.wait_for_report(session, resumed=True)
    time.sleep(3)  # long enough for the guard to act, if it meant to
    assert (len(rig.summaries(session)), len(desktop.notifications())) == (1, 1)

    log = (desktop.folder / "app" / "logs" / "app.log").read_text() + desktop.output("app.log")
    assert session in log
    assert not any(secret in log for secret in (MARKUP, token, "scripted checkpoint"))


def test_with_no_tray_in_chinese_and_dshs_error_stays_text(desktop, rig):
    session = rig.session(30_000, title="会话", turns=2)
    rig.cli("config", "language", "zh")
    desktop.start_app("--home", rig.home.path)
    wait_for(desktop.window, "the window")
    wait_for(lambda: "is live" in (desktop.folder / "app" / "logs" / "app.log").read_text())
    rig.model.summary_status, rig.model.summary_error = 400, MARKUP
    rig.cli("now", "--session", session, status=1)
    desktop.wait_for_notification()
    ((heading, body),) = desktop.notifications()
    assert heading == "压缩失败：会话"
    assert html.escape(MARKUP, quote=False) in body  # a body is markup to the daemon


def test_with_no_daemon_the_tray_shows_its_own_message(open_desktop, rig):
    desktop = open_desktop(notifications=False)
    session = rig.session(30_000, turns=2)
    desktop.start_tray("xembed")
    desktop.start_app("--home", rig.home.path)
    wait_for_icon(desktop, CONNECTED)
    assert first_pixel(desktop, BALLOON) is None
    rig.model.summary_status = 400
    rig.cli("now", "--session", session, status=1)
    wait_for(lambda: first_pixel(desktop, BALLOON), "the balloon")
