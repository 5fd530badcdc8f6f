"""What the pill shows and does."""

import json
from contextlib import contextmanager

import httpx
import pytest

from tray.demo.harness import wait_for
from tray.demo.model import Answer
from tray.i18n import Translator
from tray.labels.numbers import short_count

# Few of these are large enough to be shortened, so that a compaction needs a summary.
WORK = ["read=1800+1500+1800,600,1700+1800+1200+3000"] * 4
POLLS = "performance.getEntriesByType('resource').filter(each => each.name.endsWith('/compactTray/pill')).length"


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
    tab = rig.open_tab(large)
    tab.wait_for_part("heading", "Auto-compact 40%")
    used = rig.report(large)["used_tokens"]
    assert tab.part("show", "e.title").startswith(f"In use {used:,} · trigger 400,000\n")
    assert tab.part("bar", "e.firstChild.offsetWidth / e.offsetWidth") == pytest.approx(used / 400_000, abs=0.01)

    tab.switch_to("Own threshold")
    tab.wait_for_part("heading", "Auto-compact 409.6K")
    rig.write_policy(threshold={"enabled": False})
    tab.wait_for_part("heading", "Auto-compact off")


def test_it_follows_the_language_and_theme_of_dsh(rig):
    tab = rig.open_tab(rig.listed_session("Looks", "read=500"))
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
    tab = rig.open_tab(session)
    rig.model.summarising.clear()
    with rig.mid_turn(session):
        tab.press("compact")
        tab.wait_for_part("compact", "Queued")
        rig.model.replying.set()
        tab.wait_for_part("compact", "Compacting…")
        rig.model.summarising.set()
    last = wait_for(lambda: rig.report(session)["last"])
    sizes = [short_count(last[size]) for size in ("before_tokens", "after_tokens")]
    tab.wait_for_part("notice", f"Compacted: {sizes[0]} → {sizes[1]}")
    assert (last["cause"], len(rig.summaries(session)), rig.summaries(other)) == ("manual", 1, [])


def test_a_failure_is_shown_as_plain_text(rig):
    tab = rig.open_tab(rig.listed_session("Failing", *WORK))
    rig.model.summary_status, rig.model.summary_error = 400, "<img src=x> costs $& {cause}"
    tab.press("compact")
    notice = wait_for(lambda: tab.part("notice"))
    assert notice.startswith("Compaction failed: ")
    assert "<img src=x> costs $& {cause}" in notice
    assert tab.part("notice", "e.children.length") == 0


def test_a_refused_summary_is_explained_in_our_own_words(rig):
    tab = rig.open_tab(rig.listed_session("Refused", *WORK))
    rig.model.answer_for = lambda call: Answer.refusal() if call.compaction else None
    tab.press("compact")
    cause = Translator("en")("error.SUMMARY_TOO_SHORT")
    tab.wait_for_part("notice", f"Compaction failed: {cause}. No history was lost.")


def test_it_shows_a_summary_being_prepared_and_ready_without_moving_the_input_box(rig):
    session = rig.listed_session("Ahead", *WORK)
    tab = rig.open_tab(session)
    tab.wait_for_part("heading", "Auto-compact 40%")
    place = tab.part("compact", "e.getBoundingClientRect().toJSON()")
    rig.model.summarising.clear()
    rig.write_policy(threshold={"tokens": rig.report(session)["used_tokens"] + 5000})
    rig.dsh.say(session, "read=500")
    tab.wait_for_part("status", "Preparing the summary")
    assert tab.part("compact", "e.getBoundingClientRect().y") == place["y"]
    rig.model.summarising.set()
    tab.wait_for_part("status", "Summary ready")
    rig.dsh.say(session, "read=6000,500")
    tab.wait_for_part("status", None)
    assert rig.report(session)["last"]["ahead"]


def test_a_click_reaches_the_app_or_says_that_it_is_not_running(rig):
    session = rig.listed_session("Clicked", "read=500")
    tab = rig.open_tab(session)
    tab.press("show")
    assert wait_for(lambda: tab.part("notice")).startswith("DSH Compact Tray is not running.")
    with app_stream(rig) as frames:
        next(frames)
        tab.press("show")
        assert next(frame["show"] for frame in frames if frame.get("show")) == session
    tab.wait_for_part("notice", "")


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
    front.wait_for_part("compact", "Compacting…")
    for tab in (*hidden, front):
        tab.evaluate("performance.clearResourceTimings()")
    wait_for(lambda: front.evaluate(POLLS) >= 3, "the tab in front to poll")
    assert [tab.evaluate(POLLS) for tab in hidden] == [0] * 4
    assert front.evaluate("fetch('./', {cache: 'no-store', signal: AbortSignal.timeout(30000)}).then(r => r.ok)")
    rig.model.summarising.set()
    assert wait_for(lambda: front.part("notice")).startswith("Compacted: ")


def test_its_route_needs_the_sign_in_of_dsh_and_a_sound_request(rig):
    session = rig.listed_session("Route", "read=500")
    route = httpx.URL(rig.dsh.page_url).copy_with(path="/api/compactTray/pill", query=None)
    poll = {"action": "poll", "viewer": "test", "session": session}
    with httpx.Client(trust_env=False) as client:
        assert client.post(route, json=poll).status_code == 401
        client.get(rig.dsh.page_url)
        for body in (None, [], {**poll, "action": "fork"}, {**poll, "session": 7}, {**poll, "viewer": ""}):
            assert client.post(route, json=body).status_code == 400
        assert client.post(route, json={**poll, "session": "no/such session"}).status_code == 400
        assert client.post(route, json={**poll, "session": "closed"}).json() is None
        answer = client.post(route, json=poll)
        client.post(route, json={**poll, "action": "leave"})
    assert answer.json()["heading"] == "Auto-compact 40%"
    assert rig.address()["token"] not in answer.text
