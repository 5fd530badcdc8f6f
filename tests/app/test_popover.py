import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from tests.support.app import choose, click, more, pick, press, shows, skip_offers, texts_of, type_into, until
from tests.support.facts import MARKUP
from tests.support.rig import key_of

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


@pytest.fixture
def session(rig, app):
    """Idle at about 300K, under a 40% threshold."""
    rig.cli("set", "40%", "--no-compact")
    skip_offers(app)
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
    more(panel, "Restore as copy")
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
    trigger_becomes(rig, session, 670_000)
    until(lambda: app.snapshot.preview_percent is None)
    assert applied == [67]
    assert rig.summaries(session) == []


def test_the_trigger_is_edited_in_place_and_never_saved_mid_typing(rig, app, session):
    panel = app.popover()
    field = panel.threshold.field
    assert field.text() == "400,000"
    QTest.keyClick(field, Key.Key_Return)  # on a number that was only shown
    type_into(field, "45000")  # valid, and far below the usage
    rig.dsh.say(session)
    until(lambda: app.snapshot.current.turns == 7)
    assert (field.text(), stored(rig)["threshold"]["percent"]) == ("45000", 40)
    QTest.keyClicks(field, "0\r")
    shows(panel, "Auto-compact 45%")
    assert stored(rig)["threshold"]["tokens"] == 450_000
    type_into(field, "55%")
    QTest.keyClick(field, Key.Key_Return)
    until(lambda: field.text() == "550,000")
    assert stored(rig)["threshold"]["percent"] == 55
    type_into(field, "５０万")
    field.clearFocus()
    trigger_becomes(rig, session, 500_000)
    type_into(field, "5")
    panel.window().hide()
    app.shell.open_popover()
    shows(panel, "Not changed. Type 20% to 80%, such as 30%, or 20,000 to 10,000,000 tokens")
    assert (field.text(), stored(rig)["threshold"]["tokens"], rig.summaries(session)) == ("5", 500_000, [])


def test_a_half_typed_trigger_waits_with_its_session_and_follows_a_change_of_scope(rig, app, session):
    rig.dsh.rename(session, "Typed in")
    other = rig.session(6_000, title="Visited", turns=1)
    until(lambda: app.snapshot.session(other) and app.snapshot.session(other).title == "Visited")
    panel = app.popover()
    field = panel.threshold.field
    type_into(field, "600k")
    pick(panel.picker, "Visited")
    until(lambda: field.text() == "400,000", "the other session's trigger")
    pick(panel.picker, "Typed in")
    until(lambda: field.text() == "600k", "the typed text")
    click(panel.heading.scope)
    choose(until(QApplication.activePopupWidget), "This session")
    shows(panel, "This session")
    QTest.keyClick(field, Key.Key_Return)
    trigger_becomes(rig, session, 600_000)
    assert (stored(rig)["threshold"]["percent"], list(stored(rig)["sessions"])) == (40, [session])


def test_switching_off_overrules_a_half_typed_trigger(rig, app, session):
    panel = app.popover()
    type_into(panel.threshold.field, "100k")
    click(panel.heading.switch)
    until(lambda: panel.threshold.field.text() == "off")
    committed = []
    panel.threshold.field.committed.connect(committed.append)
    panel.window().hide()
    assert (committed, stored(rig)["threshold"]) == ([], {"enabled": False, "percent": 40})


def test_the_knob_sits_under_the_triggers_mark_and_the_lit_preset_agrees_with_the_title(rig, app, session):
    panel = app.popover()
    bar, slider = panel.usage.bar, panel.threshold.slider
    for value, percent, lit in (("50%", 50, ["50%"]), ("80%", 68, []), ("600k", 60, ["60%"]), ("100k", 10, [])):
        rig.cli("set", value, "--no-compact")
        shows(panel, f"Auto-compact {percent}%")
        mark = bar.mapToGlobal(QPoint()).x() + bar.bar.trigger * bar.width()
        assert slider.mapToGlobal(QPoint()).x() + slider.knob_x() == pytest.approx(mark, abs=0.5)
        assert slider.value() == percent
        assert [chip.text() for chip in panel.threshold.presets.values() if chip.isChecked()] == lit


def test_at_rest_there_are_nine_controls_beside_the_presets(rig, app, session):
    """In the state that has the most to offer: pinned, compacted, and with notes and a threshold of its own."""
    rig.cli("set", "50%", "--session", session)
    rig.cli("keep", "--session", session, "Keep this")
    rig.cli("now", "--session", session)
    panel = app.popover()
    shows(panel, "K · manual")
    kinds = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QPlainTextEdit
    controls = {each for kind in kinds for each in panel.findChildren(kind) if each.isVisible()}
    assert len(controls - set(panel.threshold.presets.values())) == 9


def test_the_bar_opens_the_context_view_and_the_menu_the_hand_off(app, session):
    click(app.popover().usage.bar)
    assert app.shell.windows["history"].page_name == "context"
    more(app.popover(), "Continue in a new session")
    shows(app.shell.editors.handoffs[session], "What should the new session do?")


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
    click(panel.heading.scope)
    choose(until(QApplication.activePopupWidget), "This model")
    shows(panel, "This model")
    press(panel, "60%")
    shows(panel, "deepseek-flash has its own threshold: 60%.")
    assert app.shell.icon.menu.actions()[0].text().startswith("Auto-compact 60% · this model")
    assert stored(rig)["models"][key_of("deepseek-flash")]["percent"] == 60
    assert stored(rig)["threshold"]["percent"] == 40
    click(panel.heading.scope)
    choose(until(QApplication.activePopupWidget), "Clear the threshold of this model")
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


def test_a_failure_shows_dshs_error_until_the_next_turn(rig, app, session):
    rig.model.summary_status = 400
    panel = app.popover()
    press(panel, "Compact now")
    shows(panel, "scripted summary failure")
    assert not any("→" in text for text in texts_of(panel))
    rig.dsh.say(session)
    until(lambda: not any("Compaction failed" in text for text in texts_of(panel)), "the note to go")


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
    panel.threshold.field.setFocus()  # the panel is built anew while it has the keyboard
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
    assert (names[0], names[-1]) == ("Where the threshold applies: All sessions", "Settings")
    assert names.index("Threshold in percent") + 2 == names.index("Set the threshold to 20%")
