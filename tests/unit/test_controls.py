"""Every control that would compact says so before the click."""

import pytest

from tests.support.facts import NOW, a_session, a_snapshot
from tray.bridge.wire import AppliedThreshold
from tray.i18n import Translator, message
from tray.labels.controls import Hint, hint_for
from tray.labels.menu import menu_of
from tray.labels.notes import override_note
from tray.labels.settings import override_notes
from tray.labels.view import describe
from tray.settings.policy import Threshold

ID = a_session().id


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
    assert warned_rows(a_session(**facts)) == [f"{each}% (compacts now)" for each in percents]


@pytest.mark.parametrize(("percent", "warns"), [(20, True), (40, False)])
def test_switching_on(percent, warns):
    session = a_session(
        threshold=AppliedThreshold(False, percent, scope="global"), trigger_tokens=None, blocked_by="off"
    )
    policy = {"threshold": {"enabled": False, "percent": percent}}
    controls = describe(a_snapshot(session, policy=policy), session, NOW).controls
    assert (controls.hint.warns, bool(controls.switch_warning)) == (warns, warns)
    assert ("Off (switching on compacts now)" in warned_rows(session, policy=policy)) == warns


@pytest.mark.parametrize(("wider", "label"), [(20, "Clear and compact"), (40, "Clear")])
def test_clearing_an_override(wider, label):
    session = a_session(threshold=AppliedThreshold(percent=60, scope="session", owner=ID), trigger_tokens=600_000)
    snapshot = a_snapshot(session, policy={"threshold": {"percent": wider}, "sessions": {ID: {"percent": 60}}})
    assert override_note(snapshot, session).actions[0].label == label


@pytest.mark.parametrize(("wider", "label"), [(20, "Clear and compact"), (40, "Clear")])
@pytest.mark.parametrize(("scope", "key"), [("session", ID), ("model", "deepseek-official/deepseek-flash")])
@pytest.mark.parametrize("pinned_id", [ID, "other"])
def test_clearing_an_override_in_settings(wider, label, scope, key, pinned_id):
    session = a_session(threshold=AppliedThreshold(percent=60, scope=scope, owner=key), trigger_tokens=600_000)
    other = a_session(id="other", model="other", used_tokens=1000)
    policy = {"threshold": {"percent": wider}, f"{scope}s": {key: {"percent": 60}}}
    (note,) = override_notes(a_snapshot(session, other, policy=policy, pinned_id=pinned_id))
    assert note.actions[0].label == label


@pytest.mark.parametrize(("scope", "key"), [("session", ID), ("model", "deepseek-official/deepseek-flash")])
def test_clearing_an_override_compacts_no_archived_session(scope, key):
    applied = AppliedThreshold(percent=60, scope=scope, owner=key)
    session = a_session(threshold=applied, trigger_tokens=600_000, archived=True)
    policy = {"threshold": {"percent": 20}, f"{scope}s": {key: {"percent": 60}}}
    assert override_notes(a_snapshot(session, policy=policy))[0].actions[0].label == "Clear"


def test_a_fork_cannot_clear_its_sources_threshold():
    applied = AppliedThreshold(False, 40, scope="session", owner="source")
    fork = a_session(threshold=applied, lineage=(ID, "source"), source_id="source")
    note = override_note(a_snapshot(fork), fork)
    assert (note.text, note.actions) == ("This fork takes its source session's threshold: off.", ())


@pytest.mark.parametrize(
    ("percent", "advised", "text"),
    [
        (20, False, "Compacts now: 262K is over a 200K trigger."),
        (20, True, "Compacts now. 20% 200000 True"),
        (80, True, "80% 678464 False"),
        (30, False, ""),
    ],
)
def test_the_line_for_a_preset_under_the_pointer(percent, advised, text):
    def advise(session, trigger_tokens, value, *, brief):
        return message("text", text=f"{value} {trigger_tokens} {brief}") if advised else None

    hint = hint_for(Translator("en"), a_session(), Threshold(percent=percent), advise)
    assert (hint.text, hint.warns) == (text, percent == 20)


def test_dshs_own_settings_raise_no_note():
    session = a_session(threshold=AppliedThreshold(percent=80), trigger_tokens=678_464, limited_by="window")
    view = describe(a_snapshot(session, policy={}, preferences={"page_pill_offered": True}), session, NOW)
    assert view.notes == ()
    assert view.controls.hint == Hint(
        "Fires at 68%, the most that this model allows.", False, view.controls.hint.detail
    )


def test_the_token_field_starts_from_the_trigger():
    session = a_session(threshold=AppliedThreshold(percent=20, scope="global"), trigger_tokens=200_000)
    assert describe(a_snapshot(session), session, NOW).controls.tokens == 200_000
