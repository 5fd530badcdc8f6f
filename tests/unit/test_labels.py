from datetime import timedelta

import pytest

from tests.support.choices import a_reported_session
from tests.support.facts import NOW, a_compaction, a_session, a_snapshot
from tray.bridge.wire import AppliedThreshold, Breaker, Process, Sample
from tray.i18n import Translator
from tray.labels.chart import chart_of
from tray.labels.icon import icon_of, tooltip_of
from tray.labels.intents import Intent
from tray.labels.menu import menu_of
from tray.labels.view import describe
from tray.settings.policy import Target, Threshold
from tray.state import Peer

OFF = {"threshold": AppliedThreshold(False, 40, scope="global"), "trigger_tokens": None, "blocked_by": "off"}
OWN = AppliedThreshold(tokens=409_600, scope="session", owner="session-1234abcd")


def view_of(snapshot, now=NOW):
    return describe(snapshot, snapshot.current, now)


@pytest.mark.parametrize(
    ("facts", "text", "look", "tooltip"),
    [
        ({}, "40", "normal", "Auto-compact 40%"),
        ({"used_tokens": 360_000}, "40", "near", "Auto-compact 40%"),
        ({"state": "compacting"}, "40", "compacting", "Auto-compact 40%"),
        (OFF, "OFF", "off", "Auto-compact off"),
        ({"threshold": OWN}, "410K", "normal", "Auto-compact 409.6K · this session"),
        ({"blocked_by": "no_window", "trigger_tokens": None}, "40", "trouble", "Auto-compact 40% · not in force"),
        ({"breaker": Breaker("failed", "no", 0, 1)}, "40", "trouble", "Auto-compact 40% · paused"),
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
        ({"installed": False}, "Connect to DSH", "changes how DSH compacts, at once"),
        ({"peers": ()}, "DSH is not running", "restart it"),
        ({"peers": (Peer(1, "silent", None),)}, "DSH is not responding", "restart DSH"),
        ({"peers": (Peer(1, "live", Process(1, supported=False)),)}, "not supported", "0.2.1 or later"),
        ({"peers": (Peer(1, "live", Process(1, missing_services=("tokenMeter",))),)}, "not supported", "own settings"),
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
    view = view_of(a_snapshot(a_session(last=failed)))
    assert (view.result.failed, "→" in view.result.text, view.notes[0].text) == (
        True,
        False,
        "Compaction failed: the provider refused the request (key expired)",
    )
    assert Intent.UNDO not in [action.intent for action in view.result.actions]


def test_an_estimate_agrees_with_itself():
    usage = view_of(a_snapshot(a_session(used_tokens=66_000, estimated=True, just_compacted=True))).usage
    assert (usage.headline, usage.used, usage.share, usage.bar.used) == ("≈66K", "≈66,000", "7% of the window", 0.066)


@pytest.mark.parametrize(
    ("percent", "fires", "trigger", "warning"),
    [(20, 20, "200,000", "release to compact"), (50, 50, "500,000", ""), (80, 68, "678,464", "")],
)
def test_a_preview(percent, fires, trigger, warning):
    view = view_of(a_snapshot(a_reported_session(), preview_percent=percent))
    assert (view.title, view.usage.trigger, view.usage.forecast) == (f"Auto-compact {fires}%", trigger, warning)


def test_editing_a_wider_scope_leaves_the_override_on_screen():
    policy = {"sessions": {OWN.owner: {"tokens": OWN.tokens}}}
    snapshot = a_snapshot(
        a_session(threshold=OWN, trigger_tokens=409_600), policy=policy, chosen_scope="global", preview_percent=20
    )
    view = view_of(snapshot)
    assert (view.title, view.usage.trigger, view.controls.slider) == ("Auto-compact 409.6K", "409,600", 20)
    assert (snapshot.edited_target(snapshot.current), view.notes[0].actions[0].value) == (
        Target(),
        Target("session", OWN.owner),
    )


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
