"""Every control that would compact says so before the click, and the number on screen is the number that fires."""

import pytest

from tests.support.choices import a_reported_session, reported
from tests.support.facts import NOW, a_session, a_snapshot
from tray.bridge.wire import AppliedThreshold
from tray.i18n import Translator, message
from tray.labels.controls import hint_for
from tray.labels.icon import icon_of
from tray.labels.intents import Intent
from tray.labels.menu import menu_of
from tray.labels.notes import override_note
from tray.labels.overrides import override_groups
from tray.labels.pill import pill_of
from tray.labels.view import describe
from tray.settings.policy import Threshold

ID = a_session().id


def clear_labels(snapshot):
    return [each.clear.label for group in override_groups(snapshot, 0)[0] for each in group.overrides]


def warned_rows(session, **changes):
    rows = (row for group in menu_of(a_snapshot(session, **changes), session) for row in group)
    return [row.label for row in rows if "compacts now" in row.label]


@pytest.mark.parametrize(
    ("facts", "percents"),
    [
        ({"used_tokens": 199_999}, []),
        ({"used_tokens": 200_000}, [20]),
        ({"used_tokens": 350_000}, [20, 30]),
        ({"used_tokens": 350_000, "estimated": True}, [20, 30]),
        ({"used_tokens": 350_000, "estimated": True, "just_compacted": True}, []),
        ({"used_tokens": 350_000, "blocked_by": "foreign_engine"}, []),
    ],
)
def test_the_menus_presets(facts, percents):
    assert warned_rows(a_reported_session(**facts)) == [f"{each}% (compacts now)" for each in percents]


@pytest.mark.parametrize(("percent", "warns"), [(20, True), (40, False)])
def test_switching_on(percent, warns):
    policy = {"threshold": {"enabled": False, "percent": percent}}
    session = a_reported_session(policy)
    controls = describe(a_snapshot(session, policy=policy), session, NOW).controls
    assert (controls.hint.warns, bool(controls.switch_warning)) == (warns, warns)
    assert ("Off (switching on compacts now)" in warned_rows(session, policy=policy)) == warns


@pytest.mark.parametrize(
    ("wider", "dsh_ratio", "warning"),
    [({"percent": 20}, 0.8, " (compacts now)"), ({"percent": 40}, 0.2, ""), (None, 0.2, " (compacts now)")],
)
@pytest.mark.parametrize("scope", ["session", "project"])
def test_clearing_an_override(wider, dsh_ratio, warning, scope, tmp_path):
    policy = {"threshold": wider, f"{scope}s": {ID if scope == "session" else str(tmp_path): {"percent": 60}}}
    snapshot, session = reported(policy, dsh_ratio=dsh_ratio, cwd=str(tmp_path))
    (action,) = describe(snapshot, session, NOW).controls.scopes[1]
    assert (action.label, action.value.scope) == (f"Clear the threshold of this {scope}{warning}", scope)


@pytest.mark.parametrize(("wider", "label"), [(20, "Clear and compact"), (40, "Clear")])
@pytest.mark.parametrize(("scope", "key"), [("session", ID), ("model", "deepseek-official/deepseek-flash")])
@pytest.mark.parametrize("pinned_id", [ID, "other"])
def test_clearing_an_override_in_settings(wider, label, scope, key, pinned_id):
    other = a_session(id="other", model="other", used_tokens=1000)
    policy = {"threshold": {"percent": wider}, f"{scope}s": {key: {"percent": 60}}}
    session = a_reported_session(policy)
    assert clear_labels(a_snapshot(session, other, policy=policy, pinned_id=pinned_id)) == [label]


@pytest.mark.parametrize(("scope", "key"), [("session", ID), ("model", "deepseek-official/deepseek-flash")])
def test_clearing_an_override_compacts_no_archived_session(scope, key):
    policy = {"threshold": {"percent": 20}, f"{scope}s": {key: {"percent": 60}}}
    session = a_reported_session(policy, archived=True)
    assert clear_labels(a_snapshot(session, policy=policy)) == ["Clear"]


def test_a_fork_cannot_clear_its_sources_threshold():
    applied = AppliedThreshold(False, 40, scope="session", owner="source")
    fork = a_session(threshold=applied, trigger_tokens=None, lineage=(ID, "source"), source_id="source")
    snapshot = a_snapshot(fork)
    assert override_note(snapshot, fork).text == "This fork takes its source session's threshold: off."
    assert len(describe(snapshot, fork, NOW).controls.scopes) == 1
    assert pill_of(snapshot, fork, NOW).title == "Auto-compact off · inherited"


@pytest.mark.parametrize(
    ("percent", "advised", "text"),
    [
        (20, False, "Compacts now: 262K is over a 200K trigger."),
        (20, True, "Compacts now. 20% 200000 True"),
        (80, True, "68% 678464 False"),
        (70, False, "Fires at 68%, the most that this model allows."),
        (30, False, ""),
    ],
)
def test_the_line_for_a_preset_under_the_pointer(percent, advised, text):
    def advise(session, trigger_tokens, value, *, brief):
        return message("text", text=f"{value} {trigger_tokens} {brief}") if advised else None

    hint = hint_for(Translator("en"), a_reported_session(), Threshold(percent=percent), advise)
    assert (hint.text, hint.warns) == (text, percent == 20)


SMALL = {"window_tokens": 131_072, "reserve_tokens": 32_768, "used_tokens": 1000}


@pytest.mark.parametrize(
    ("threshold", "facts", "icon", "title", "hint"),
    [
        (None, {}, "68", "68%", "DSH's own is 80%, but the window allows 68%."),
        ({"percent": 80}, SMALL, "56", "56%", "Set to 80%, but this model's window allows 56%."),
        ({"tokens": 5_000_000}, SMALL, "56", "56%", "Set to 5M, but this model's window allows 74K."),
        ({"percent": 68}, {}, "68", "68%", "Set to 68%, but this model's window allows 678,464."),
        ({"tokens": 200_000}, {}, "20", "20%", "Set to 200K tokens, whatever the window is."),
        ({"tokens": 50_000}, {"used_tokens": 1000}, "5", "5%", "Set to 50K tokens, whatever the window is."),
    ],
)
def test_every_surface_shows_what_fires(threshold, facts, icon, title, hint):
    snapshot, session = reported({"threshold": threshold}, **facts)
    view = describe(snapshot, session, NOW)
    assert icon_of(snapshot, session).text == icon
    assert view.title == pill_of(snapshot, session, NOW).title == f"Auto-compact {title}"
    assert view.controls.hint.text == hint
    assert (round(view.controls.knob), view.controls.preset) == (int(icon), int(icon))
    assert [row.label for row in menu_of(snapshot, session)[1] if row.checked] in (
        [],
        [title],
        [f"{title} (compacts now)"],
    )


def test_the_menu_marks_the_presets_that_the_window_makes_equal():
    snapshot, session = reported(**SMALL)
    labels = [row.label for row in menu_of(snapshot, session)[1]]
    assert labels[3:7] == ["50%", *(f"{each}% (fires at 56%)" for each in (60, 70, 80))]


def test_with_no_session_no_number_is_guessed_for_dshs_own_threshold():
    snapshot = a_snapshot(policy={})
    assert (describe(snapshot, None, NOW).title, icon_of(snapshot, None).text) == ("Auto-compact", "ON")


def test_the_trigger_is_shown_in_tokens_and_the_line_under_it_says_how_it_was_set():
    for threshold, words in (({"percent": 20}, "Set to 20% of"), ({"tokens": 200_000}, "Set to 200K tokens")):
        controls = describe(*reported({"threshold": threshold}), NOW).controls
        assert (controls.trigger, controls.hint.text[: len(words)]) == ("200,000", words)


def test_a_scope_that_does_not_reach_the_session_is_changed_in_settings():
    snapshot, session = reported({"threshold": {"percent": 40}, "sessions": {ID: {"percent": 60}}})
    rows = describe(snapshot, session, NOW).controls.scopes[0]
    assert [row.intent for row in rows] == [Intent.SETTINGS, None, Intent.SETTINGS, Intent.CHOOSE_SCOPE]


@pytest.mark.parametrize(("used", "warns"), [(150_000, False), (262_480, True)])
def test_the_offer_of_a_threshold_says_if_it_would_compact(used, warns):
    (offer,) = describe(*reported({}, used_tokens=used), NOW).notes
    assert ("One open session is larger" in offer.text) == warns
