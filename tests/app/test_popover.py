import json

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAccessible, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from tests.support.app import choose, click, pick, press, shows, texts_of, type_into, until
from tests.support.facts import MARKUP
from tests.support.rig import key_of
from tray.labels.intents import Intent
from ui.intents import IntentHandler

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


@pytest.fixture
def session(rig, app):
    """Idle at about 300K, under a 40% threshold."""
    rig.cli("set", "40%", "--no-compact")
    session_id = rig.session(300_000)
    app.follow(session_id)
    until(lambda: app.snapshot.current.used_tokens > 300_000 and app.snapshot.current.state == "idle")
    return session_id


def stored(rig):
    return json.loads(rig.home.policy_file.read_bytes())


def trigger_becomes(rig, session_id, tokens):
    until(lambda: rig.report(session_id)["trigger_tokens"] == tokens, f"a trigger of {tokens}")


def point_at(slider, percent):
    return QPoint(round(slider.x_of(percent)), slider.height() // 2)


def drag(slider, *percents):
    QTest.mousePress(slider, LEFT, pos=point_at(slider, slider.value()))
    for percent in percents:
        QTest.mouseMove(slider, point_at(slider, percent))


def test_dragging_through_20_and_back_compacts_nothing(rig, app, session):
    panel = app.popover()
    slider = panel.threshold.slider
    drag(slider, 30, 20)
    shows(panel, "Auto-compact 20%")
    shows(panel, "release to compact")
    assert rig.report(session)["trigger_tokens"] == 400_000
    QTest.mouseMove(slider, point_at(slider, 50))
    QTest.mouseRelease(slider, LEFT, pos=point_at(slider, 50))
    trigger_becomes(rig, session, 500_000)
    shows(panel, "500,000")
    assert rig.summaries(session) == []


def test_releasing_below_usage_compacts_once_and_undo_says_it_is_a_copy(rig, app, session):
    panel = app.popover()
    drag(panel.threshold.slider, 20)
    QTest.mouseRelease(panel.threshold.slider, LEFT)
    shows(panel, "estimate")
    shows(panel, " → ")
    assert len(rig.summaries(session)) == 1
    press(panel, "Restore as copy")
    shows(panel, "later turns stay in the original")
    ((copy, threshold),) = stored(rig)["sessions"].items()
    assert copy != session
    assert threshold["enabled"] is False


def test_escape_abandons_a_drag(rig, app, session):
    panel = app.popover()
    drag(panel.threshold.slider, 20)
    shows(panel, "Auto-compact 20%")
    QTest.keyClick(panel.threshold.slider, Key.Key_Escape)
    QTest.mouseRelease(panel.threshold.slider, LEFT)
    shows(panel, "Auto-compact 40%")
    assert stored(rig)["threshold"]["percent"] == 40


def test_keys_apply_only_at_rest(rig, app, session):
    slider = app.popover().threshold.slider
    applied = []
    slider.committed.connect(applied.append)
    for key in (Key.Key_Home, Key.Key_End, Key.Key_Left):
        QTest.keyClick(slider, key)
    trigger_becomes(rig, session, 678_464)
    until(lambda: app.snapshot.preview_percent is None)
    assert applied == [79]
    assert rig.summaries(session) == []


def test_the_token_field_saves_on_enter_or_focus_loss_and_never_mid_typing(rig, app, session):
    panel = app.popover()
    field = panel.threshold.field
    press(panel, "Tokens")
    assert field.text() == "400,000"
    QTest.keyClicks(field, "45000")  # valid, and far below the usage
    rig.dsh.say(session)
    until(lambda: app.snapshot.current.turns == 7)
    assert (field.text(), stored(rig)["threshold"]["percent"]) == ("45000", 40)
    QTest.keyClicks(field, "0\r")
    shows(panel, "Auto-compact 450K")
    type_into(field, "５０万")
    field.clearFocus()
    trigger_becomes(rig, session, 500_000)
    type_into(field, "5")
    QTest.keyClick(field, Key.Key_Return)
    shows(panel, "20,000 to 10,000,000")
    assert stored(rig)["threshold"]["tokens"] == 500_000
    assert rig.summaries(session) == []


@pytest.mark.parametrize("then", ["switch", "scope", "picker"])
def test_a_half_made_change_is_dropped_when_its_subject_changes(rig, app, session, then):
    other = rig.session(6_000, title=then, turns=1)
    until(lambda: app.snapshot.session(other) and app.snapshot.session(other).title == then)
    panel = app.popover()
    press(panel, "Tokens")
    QTest.keyClicks(panel.threshold.field, "100k")
    if then == "switch":
        click(panel.heading.switch)
    elif then == "scope":
        click(panel.threshold.scope)
        choose(until(QApplication.activePopupWidget), "This model")
    else:
        pick(panel.picker, then)
    until(lambda: panel.threshold.field.text() == "400,000", "the field to be reset")
    committed = []
    panel.threshold.field.committed.connect(committed.append)
    panel.window().hide()
    assert (committed, stored(rig)["threshold"]["percent"], rig.summaries(session)) == ([], 40, [])


def test_the_second_half_of_a_double_click_presses_nothing(app, session, monkeypatch):
    """As when its first half removed a note, and another control took that place."""
    panel = app.popover()
    intents = []
    monkeypatch.setattr(IntentHandler, "_work_for", lambda _, intent, value: intents.append(intent))
    monkeypatch.setattr(IntentHandler, "_do_at_once", lambda *_: None)
    for control in (panel.compact.button, panel.threshold.slider, *panel.threshold.presets.values()):
        for kind in (QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease):
            at = QPointF(10, 10)
            QApplication.sendEvent(control, QMouseEvent(kind, at, at, LEFT, LEFT, Qt.KeyboardModifier.NoModifier))
    assert intents == []
    click(panel.compact.button)
    assert intents == [Intent.COMPACT]


def test_the_switch_saves_remembers_and_opens_in_place(rig, app, session):
    panel = app.popover()
    switch = panel.heading.switch
    assert switch.knob_position() == 1
    click(switch)
    trigger_becomes(rig, session, None)
    shows(panel, "Auto-compact off")
    app.shell.dismiss_popover()
    switch = app.popover().heading.switch
    until(lambda: switch.knob_position() == 0)
    click(switch)
    trigger_becomes(rig, session, 400_000)


def test_a_scope_is_chosen_shown_and_cleared(rig, app, session):
    panel = app.popover()
    click(panel.threshold.scope)
    choose(until(QApplication.activePopupWidget), "This model")
    shows(panel, "This model")
    press(panel, "60%")
    shows(panel, "deepseek-flash has its own threshold: 60%.")
    assert app.shell.icon.menu.actions()[0].text().startswith("Auto-compact 60% · this model")
    assert stored(rig)["models"][key_of("deepseek-flash")]["percent"] == 60
    assert stored(rig)["threshold"]["percent"] == 40
    press(panel, "Clear")
    trigger_becomes(rig, session, 400_000)


def test_two_clicks_while_running_queue_one_compaction_which_can_be_cancelled(rig, app, session):
    panel = app.popover()
    with rig.mid_turn(session):
        press(panel, "Compact after this turn")
        press(panel, "Cancel")
        shows(panel, "Compact after this turn")
    assert rig.summaries(session) == []
    with rig.mid_turn(session):
        until(lambda: app.snapshot.current.turns == 8 and app.snapshot.current.state == "running")
        shows(panel, "Compact after this turn")
        click(panel.compact.button)
        click(panel.compact.button)
        shows(panel, "One compaction is queued")
    shows(panel, "K · manual")
    assert len(rig.summaries(session)) == 1


def test_a_failure_shows_dshs_error_and_the_breaker(rig, app, session):
    rig.model.summary_status = 400
    panel = app.popover()
    press(panel, "20%")
    shows(panel, "scripted summary failure")
    rig.dsh.say(session)
    shows(panel, "Paused until")
    assert not any("→" in text for text in texts_of(panel))


def test_the_picker_changes_the_session_and_titles_stay_text(rig, app, session):
    other = rig.session(6_000, title=MARKUP, turns=1)
    until(lambda: app.snapshot.session(other) and app.snapshot.session(other).title == MARKUP)
    panel = app.popover()
    pick(panel.picker, MARKUP)
    shows(panel, MARKUP)
    assert app.snapshot.current.id == other
    assert panel.picker.title.textFormat() == Qt.TextFormat.PlainText
    assert "&lt;b&gt;&amp;" in panel.picker.button.toolTip()


def test_a_change_from_the_command_line_or_an_editor_shows_at_once(rig, app, session):
    panel = app.popover()
    rig.cli("set", "70%")
    shows(panel, "Set to 70%, but this model's window allows 68%.")
    rig.home.policy_file.write_text('{"version": 1, "threshold": {"percent": 55}}')
    shows(panel, "550,000")
    rig.home.policy_file.write_text('{"version": 1, "threshold": {"percent": 5}}')
    shows(panel, "from 20 to 80")
    assert {"Auto-compact 55%", "550,000"} <= set(texts_of(panel))
    rig.cli("config", "language", "zh")
    shows(app.shell.popover, "自动压缩 55%")
    assert app.shell.icon.menu.actions()[0].text().startswith("自动压缩 55%")


def test_tab_reaches_every_control_and_each_has_a_name(app, session):
    popover = app.popover().window()
    reached = []
    while True:
        QTest.keyClick(popover.focusWidget(), Key.Key_Tab)
        if popover.focusWidget() in reached:
            break
        reached.append(popover.focusWidget())
    controls = [each for each in popover.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
    assert set(reached) == {each for each in controls if each.isVisible()}
    names = [QAccessible.queryAccessibleInterface(each).text(QAccessible.Text.Name) for each in reached]
    assert all(names)
    assert (names[0], names[-1]) == ("Auto-compact", "Quit")
    assert names.index("Threshold in percent") + 1 == names.index("Set the threshold to 20%")
