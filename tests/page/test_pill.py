"""What the pill shows and does."""

import json
from contextlib import contextmanager

import httpx
import pytest

from tests.support.page import POLLS, WORK
from tray.demo.harness import wait_for
from tray.labels.numbers import short_count


def viewed(rig, *session_ids):
    """Those of the sessions that the bridge takes to be on screen, the latest first."""
    times = {session_id: rig.report(session_id)["viewed_at"] for session_id in session_ids}
    return sorted(filter(times.get, times), key=times.get, reverse=True)


@contextmanager
def app_stream(rig):
    """The frames, read as the tray app reads them."""
    address = rig.address()
    headers = {"authorization": f"Bearer {address['token']}", "x-compact-tray-client": "app"}
    url = f"http://127.0.0.1:{address['port']}/v1/events"
    with httpx.stream("GET", url, headers=headers, trust_env=False, timeout=60) as response:
        yield (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: {"))


def test_it_shows_the_threshold_and_usage_of_the_session_on_screen(rig):
    large, own = rig.listed_session("Large", *WORK), rig.listed_session("Own threshold", "read=3000")
    rig.write_policy(threshold={"percent": 40}, sessions={own: {"tokens": 409_600}})
    tab = rig.show(large)
    tab.wait_for_part("heading", "Auto-compact 40%")
    used = rig.report(large)["used_tokens"]
    assert tab.part("open", "e.title") == f"In use {used:,} · Trigger 400,000 · Window 1,000,000"
    assert tab.part("bar", "e.firstChild.offsetWidth / e.offsetWidth") == pytest.approx(used / 400_000, abs=0.01)

    tab.switch_to("Own threshold")
    tab.wait_for_part("heading", "Auto-compact 41%")


def test_it_follows_the_language_and_theme_of_dsh(rig):
    tab = rig.show(rig.listed_session("Looks", "read=500"))
    tab.wait_for_part("heading", "Auto-compact 40%")
    in_light = tab.part("heading", "getComputedStyle(e).color")
    try:
        rig.set_looks("zh", "dark")
        tab.wait_for_part("heading", "自动压缩 40%")
        wait_for(lambda: tab.part("heading", "getComputedStyle(e).color") != in_light, "the dark theme's colour")
    finally:
        rig.set_looks("en", "light")


def test_compact_waits_for_the_turn_and_shows_its_result(rig):
    session, other = rig.listed_session("To compact", *WORK), rig.listed_session("Not on screen", *WORK)
    tab = rig.show(session)
    rig.model.summarising.clear()
    with rig.mid_turn(session):
        tab.press("compact")
        tab.wait_for_part("status", "Compacts after this turn")
        rig.model.replying.set()
        tab.wait_for_part("status", "Compacting…")
        rig.model.summarising.set()
    last = wait_for(lambda: rig.report(session)["last"])
    sizes = [short_count(last[size]) for size in ("before_tokens", "after_tokens")]
    tab.wait_for_part("status", f"Compacted: {sizes[0]} → {sizes[1]}")
    assert (last["cause"], len(rig.summaries(session)), rig.summaries(other)) == ("manual", 1, [])


def test_the_panel_links_to_the_app_while_there_is_one(rig):
    session = rig.listed_session("Clicked", "read=500")
    tab = rig.show(session)
    tab.open_panel()
    assert tab.part("show") is None
    with app_stream(rig) as frames:
        next(frames)
        tab.press("show")
        assert next(frame["show"] for frame in frames if frame.get("show")) == session
        tab.press("preset-30")
        reports = (report for frame in frames for report in frame["sessions"])
        assert next(each for each in reports if each["trigger_tokens"] != 400_000)["trigger_tokens"] == 300_000
    tab.wait_for_part("show", None)


def test_the_bridge_knows_which_session_is_on_screen(rig):
    sessions = first, second = rig.listed_session("First", "read=500"), rig.listed_session("Second", "read=500")
    tab = rig.open_tab(first)
    wait_for(lambda: viewed(rig, *sessions) == [first], "the first session")
    tab.switch_to("Second")
    wait_for(lambda: viewed(rig, *sessions) == [second], "a switch of session")
    rig.open_tab(first)
    wait_for(lambda: viewed(rig, *sessions) == [first], "a tab in front")
    tab.activate()
    wait_for(lambda: viewed(rig, *sessions) == [second], "a switch of tab")
    rig.close_tabs()
    wait_for(lambda: viewed(rig, *sessions) == [], "the tabs to close")


def test_it_leaves_the_last_connection_free(rig):
    """A browser has six for a host, and each of DSH's tabs keeps one."""
    session = rig.listed_session("Many tabs", *WORK)
    *hidden, front = [rig.open_tab(session) for _ in range(5)]
    rig.model.summarising.clear()
    front.press("compact")
    front.wait_for_part("status", "Compacting…")
    for tab in hidden:
        tab.evaluate("performance.clearResourceTimings()")
    front.wait_for_polls(3)
    assert [tab.evaluate(POLLS) for tab in hidden] == [0] * 4
    assert front.evaluate("fetch('./', {cache: 'no-store', signal: AbortSignal.timeout(30000)}).then(r => r.ok)")
    rig.model.summarising.set()
    front.wait_for_words("status", "Compacted: ")


def test_two_visible_windows_follow_each_other(rig):
    sessions = shared, other = rig.listed_session("In both", *WORK), rig.listed_session("In one", "read=500")
    first, second = rig.open_tab(shared), rig.open_tab(shared, new_window=True)
    assert [tab.evaluate("document.visibilityState") for tab in (first, second)] == ["visible"] * 2
    first.open_panel()
    first.press("preset-30")
    second.wait_for_part("heading", "Auto-compact 30%")

    rig.model.summarising.clear()
    second.press("compact")
    first.wait_for_part("run", "Cancel")
    first.press("run")
    second.wait_for_part("compact", "Compact")
    assert rig.wait_for_report(shared, state="idle")["last"]["error"] == "CANCELLED"

    second.switch_to("In one")
    wait_for(lambda: viewed(rig, *sessions) == [other, shared], "both sessions to count as on screen")
    first.press("preset-50")
    wait_for(lambda: viewed(rig, *sessions) == [shared, other], "the window that was used last to lead")
