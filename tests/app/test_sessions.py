"""Which session the popover and the pill act on, and the list of them all."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.app import click, hover, more, pick, press, shows, texts_of, until
from tray.labels.icon import icon_of


@pytest.fixture
def pair(rig, app, request):
    """Two sessions. The user last typed in the second."""
    ids = [rig.dsh.new_session(f"{request.node.name[-12:]} {name}") for name in "AB"]
    for session_id in ids:
        for _ in range(3):
            rig.dsh.say(session_id, "read=6000,900")
    until(lambda: app.snapshot.current and app.snapshot.current.id == ids[1] and app.snapshot.current.state == "idle")
    return ids


def pill_of(app):
    app.controller.files.save_preferences(pill=True)
    return until(lambda: app.shell.pill)


def row_of(panel, session_id):
    return next(row for row in panel.picker.list.rows if row.value == session_id)


def test_the_pointer_on_the_pill_holds_its_session_and_the_pill_shows_the_result(rig, app, pair):
    first, second = pair
    pill = pill_of(app)
    hover(pill)
    place = pill.geometry()
    rig.dsh.say(first)
    until(lambda: app.snapshot.session(first).turns == 4)
    click(pill.compact)
    shows(pill, " → ")
    assert (len(rig.summaries(first)), len(rig.summaries(second))) == (0, 1)
    assert (pill.geometry(), app.snapshot.alerts) == (place, ())
    hover(pill, False)
    assert app.snapshot.current.id == first


def test_an_open_popover_holds_its_session_until_it_closes(rig, app, pair):
    first, second = pair
    app.popover()
    rig.dsh.say(first)
    until(lambda: app.snapshot.session(first).turns == 4)
    assert app.snapshot.current.id == second
    app.shell.popover.hide()
    until(lambda: app.snapshot.current.id == first)


def test_picking_pins_in_plain_sight_and_unpin_follows_again(app, pair):
    first, second = pair
    panel, title = app.popover(), app.snapshot.session(first).title
    pick(panel.picker, title)
    shows(panel, "pinned")
    assert (panel.picker.title.text(), panel.picker.list.isVisible()) == (title, False)
    more(panel, "Unpin")
    until(lambda: not any("pinned" in text for text in texts_of(panel)))
    assert app.snapshot.current.id == second


def test_the_list_works_from_the_keyboard_and_escape_closes_only_it(app, pair):
    panel = app.popover()
    click(panel.picker.button)
    QTest.keyClick(panel.picker.list, Qt.Key.Key_Escape)
    assert (panel.picker.list.isVisible(), panel.isVisible(), app.snapshot.pinned_id) == (False, True, None)
    click(panel.picker.button)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(panel.picker.list, key)
    assert app.snapshot.pinned_id == pair[0]


def test_the_open_list_follows_a_failure_a_subagent_and_an_archive(rig, app, pair):
    first, second = pair
    panel = app.popover()
    click(panel.picker.button)
    rig.model.summary_status = 400
    rig.cli("now", "--session", first, status=1)
    until(lambda: row_of(panel, first).attention)
    assert icon_of(app.snapshot, app.snapshot.current).marked
    assert app.shell.icon.menu.actions()[0].text().endswith("another session needs attention")

    rig.model.answer_for = lambda call: None if call.session_id == second else rig.model.summarising.wait() and None
    rig.model.summarising.clear()
    rig.dsh.send(second, "delegate look around")
    rows = until(lambda: any(getattr(row, "depth", 0) for row in panel.picker.list.rows) and panel.picker.list.rows)
    assert [(row.label, row.depth) for row in rows[1:3]] == [(app.snapshot.current.title, 0), ("Scripted errand", 1)]
    rig.model.summarising.set()

    rig.dsh.archive(first)
    until(lambda: first not in [row.value for row in panel.picker.list.rows])
    assert not icon_of(app.snapshot, app.snapshot.current).marked


def test_a_click_in_dshs_page_opens_the_popover_on_that_session_without_pinning(rig, app, pair):
    first, _ = pair
    assert rig.bridge("POST", f"/v1/sessions/{first}/show") == {"shown": True}
    until(lambda: app.shell.popover and app.shell.popover.isVisible())
    assert (app.shell.popover.panel.picker.title.text(), app.snapshot.pinned_id) == (
        app.snapshot.session(first).title,
        None,
    )


@pytest.mark.parametrize(("answer", "wanted"), [("No thanks", False), ("Add it", True)])
def test_those_already_connected_are_offered_the_pages_pill_once(app, answer, wanted):
    app.controller.files.save_preferences(threshold_offered=True)
    panel = app.popover()
    shows(panel, "to your model provider")
    press(panel, answer)
    until(lambda: answer not in texts_of(panel))
    assert (app.snapshot.preferences.page_pill, app.snapshot.preferences.page_pill_offered) == (wanted, True)


@pytest.mark.parametrize(("answer", "tokens"), [("Keep DSH's own", None), ("Compact at 200K (recommended)", 200_000)])
def test_those_already_connected_are_offered_a_threshold_once(rig, app, answer, tokens):
    panel = app.popover()
    shows(panel, answer)
    assert not rig.home.policy_file.exists()
    press(panel, answer)
    until(lambda: answer not in texts_of(panel) and app.snapshot.preferences.threshold_offered)
    assert (app.snapshot.policy.threshold and app.snapshot.policy.threshold.tokens) == tokens
