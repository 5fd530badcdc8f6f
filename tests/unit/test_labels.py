from datetime import timedelta

import pytest

from tests.support.choices import a_reported_session
from tests.support.facts import NOW, a_compaction, a_session, a_snapshot
from tray.bridge.wire import AppliedThreshold, Breaker, ContextGroup, Failure, FixedPart, Process, Sample
from tray.i18n import Translator, message
from tray.labels.chart import chart_of
from tray.labels.icon import icon_of, tooltip_of
from tray.labels.intents import CompactRequest, Intent
from tray.labels.menu import menu_of
from tray.labels.notes import notice_notes
from tray.labels.pill import pill_of
from tray.labels.view import describe
from tray.settings.policy import Threshold
from tray.state import Notice, Peer

OFF = {
    "threshold": AppliedThreshold(False, 40, scope="global"),
    "trigger_tokens": None,
    "blocked_by": "off",
    "condition": "off",
}
OWN = AppliedThreshold(tokens=409_600, scope="session", owner="session-1234abcd")
ANSWERED = {"page_pill_offered": True}
SERVERS = FixedPart(tokens=390_000, groups=(ContextGroup(kind="mcp", name="github", tokens=380_000),))


def view_of(snapshot, now=NOW):
    return describe(snapshot, snapshot.current, now)


@pytest.mark.parametrize(
    ("facts", "text", "look", "tooltip"),
    [
        ({}, "40", "normal", "Auto-compact 40%"),
        ({"near": True}, "40", "near", "Auto-compact 40%"),
        ({"condition": "compacting"}, "40", "compacting", "Auto-compact 40%"),
        (OFF, "OFF", "off", "Auto-compact off"),
        ({"threshold": OWN, "trigger_tokens": 409_600}, "41", "normal", "Auto-compact 41% · this session"),
        ({"condition": "blocked", "trigger_tokens": None}, "40", "trouble", "Auto-compact 40% · not in force"),
        ({"condition": "paused"}, "40", "trouble", "Auto-compact 40% · stuck above its trigger"),
    ],
)
def test_the_icon(facts, text, look, tooltip):
    snapshot = a_snapshot(a_session(**facts))
    icon = icon_of(snapshot, snapshot.current)
    assert (icon.text, icon.look, tooltip_of(snapshot, snapshot.current)) == (text, look, tooltip)


def test_the_menu_is_a_complete_interface():
    snapshot = a_snapshot(a_session(), preferences={"language": "zh"})
    rows = [row for group in menu_of(snapshot, snapshot.current) for row in group]
    assert rows[0].label == "自动压缩 40%"
    assert [row.label for row in rows if row.checked] == ["40%"]
    assert [row.value.change for row in rows if row.intent == Intent.CHANGE_THRESHOLD] == [
        *(Threshold(percent=each) for each in range(20, 90, 10)),
        "off",
    ]
    assert {Intent.OPEN, Intent.COMPACT, Intent.SETTINGS, Intent.QUIT} <= {row.intent for row in rows}


@pytest.mark.parametrize(
    ("changes", "heading", "hint"),
    [
        ({"home_exists": False, "installed": False}, "DSH was not found", "Start DSH once"),
        ({"installed": False}, "Connect to DSH", "adds a small plugin to DSH"),
        ({"peers": ()}, "DSH is not running", "restart it"),
        ({"peers": (Peer(1, "silent", None),)}, "DSH is not responding", "restart DSH"),
        ({"peers": (Peer(1, "live", Process(1, supported=False)),)}, "not supported", "0.2.1 or later"),
        ({"peers": (Peer(1, "live", Process(1, missing_services=("tokenMeter",))),)}, "not supported", "own settings"),
        ({"peers": (Peer(1, "other_bridge", None),)}, "bridge", "connect"),
        ({}, "No open session", "Open or start"),
    ],
)
def test_every_state_says_what_to_do(changes, heading, hint):
    card = view_of(a_snapshot(**changes)).card
    assert (heading in card.heading, hint in card.body) == (True, True)


def test_the_window_limit_and_the_last_result():
    limited = a_session(
        threshold=AppliedThreshold(percent=80), trigger_tokens=678_464, limited_by="window", last=a_compaction()
    )
    view = view_of(a_snapshot(limited), NOW + timedelta(minutes=18))
    assert view.controls.hint.detail.startswith("Fires at 68%: this model reserves 256K for output, and 66K more")
    assert view.result.text == "18 min ago · 402K → 131K · automatic"


def test_a_failure_is_never_shown_as_a_result():
    failed = a_compaction(ok=False, after_tokens=None, error="INVALID_REQUEST", error_text="key\nexpired")
    view = view_of(a_snapshot(a_session(last=failed, failure=Failure("INVALID_REQUEST", "key\nexpired"))))
    assert (view.result.failed, "→" in view.result.text, view.notes[0].text) == (
        True,
        False,
        "Compaction failed: the provider refused the request (key expired)",
    )
    assert view.notes[0].actions[0].value == CompactRequest(failed.session_id, model=False)
    assert Intent.UNDO not in [action.intent for group in view.more for action in group]


def test_a_failure_that_is_past_leaves_no_red_and_hides_nothing():
    failed = a_compaction(ok=False, error="SERVER")
    notice = Notice(message("compact.failed", cause="old"), "error")
    snapshot = a_snapshot(a_session(last=failed, ahead="ready", condition="ready"), notice=notice, preferences=ANSWERED)
    view = view_of(snapshot)
    assert (view.notes, view.result.failed) == ((), False)
    assert pill_of(snapshot, snapshot.current, NOW).title == "Auto-compact 40% · summary ready"


@pytest.mark.parametrize(
    ("facts", "words", "intents"),
    [
        ({"summary_failure": Failure("RATE_LIMIT")}, "No new summary: the provider's rate limit", []),
        ({"breaker": Breaker("ineffective")}, "No compaction can bring", [Intent.HISTORY]),
        ({"breaker": Breaker("ineffective"), "fixed_part": SERVERS}, "github", [Intent.HISTORY]),
        ({"refused_turns": 2}, "refused the last 2 turns", [Intent.PUT_AWAY_LAST_STEP]),
        ({"seq": 80_000}, "Only a new session", [Intent.HAND_OFF]),
    ],
)
def test_each_note_gives_its_cause_and_its_way_out(facts, words, intents):
    (note,) = view_of(a_snapshot(a_session(**facts), preferences=ANSWERED)).notes
    assert words in note.text
    assert [action.intent for action in note.actions] == intents


def test_that_dsh_was_missing_is_said_once_and_not_after_it_is_back():
    notice = Notice(message("needs_dsh", state="Gone", hint=""), "error")
    assert view_of(a_snapshot(peers=(), notice=notice)).notes == ()
    assert [len(notice_notes(a_snapshot(notice=notice, **each))) for each in ({"peers": ()}, {})] == [1, 0]


def test_an_estimate_agrees_with_itself():
    usage = view_of(a_snapshot(a_session(used_tokens=66_000, estimated=True, just_compacted=True))).usage
    assert (usage.headline, usage.used, usage.share, usage.bar.used) == ("≈66K", "≈66,000", "≈7% of 1M", 0.066)


@pytest.mark.parametrize(
    ("percent", "fires", "trigger", "warning"),
    [(20, 20, "200,000", "release to compact"), (50, 50, "500,000", ""), (80, 68, "678,464", "")],
)
def test_a_preview(percent, fires, trigger, warning):
    view = view_of(a_snapshot(a_reported_session(), preview_percent=percent))
    assert (view.title, view.usage.trigger, view.usage.forecast) == (f"Auto-compact {fires}%", trigger, warning)


def test_the_current_session_is_held_else_picked_else_the_latest_root():
    sessions = a_session(id="child", parent_id="old"), a_session(id="new"), a_session(id="old")
    choices = {}, {"pinned_id": "old"}, {"pinned_id": "closed"}, {"pinned_id": "old", "held_id": "child"}
    assert [a_snapshot(*sessions, **each).current.id for each in choices] == ["new", "old", "new", "child"]


def test_the_chart_marks_this_sessions_compactions():
    samples = [Sample(3, 0, 100_000), Sample(93, 0, 402_000), Sample(203, 0, 150_000)]
    history = [a_compaction(), a_compaction(session_id="other"), a_compaction(ok=False), a_compaction(end_seq=2)]
    chart = chart_of(Translator("en"), a_session(), samples, history)
    assert (chart.levels[-1], chart.trigger, chart.compactions) == ((1, "600K"), 400 / 600, [(0.5, 402 / 600)])
    assert [round(y * 600) for _, y in chart.points] == [100, 402, 402, 131, 150]
