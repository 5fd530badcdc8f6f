import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox, QWidget

from tests.support.app import click, press, shows, texts_of, type_into, until
from tests.support.facts import MARKUP
from tests.support.rig import key_of
from tray.settings.keys import RULES

PAGES = {
    "settings": ("threshold", "summary", "guard", "alerts", "general", "connection"),
    "history": ("compactions", "result", "guard", "alerts"),
}
LEFT = Qt.MouseButton.LeftButton


def enter(row, text):
    type_into(row.control, text)
    row.control.clearFocus()


def pick(row, value):
    until(lambda: row.control.findData(value) >= 0, f"the choice {value}")
    row.control.setCurrentIndex(row.control.findData(value))
    row.control.activated.emit(row.control.currentIndex())


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_page_fits_its_window_and_names_its_controls(rig, app, language):
    app.follow(rig.session(12_000, title="A long title " * 8, turns=2))
    app.controller.files.save_preferences(language=language)
    for window, names in PAGES.items():
        for name in names:
            page = app.page(window, name)
            assert page.minimumSizeHint().width() <= page.parentWidget().width(), name
            controls = [each for each in page.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
            for control in filter(QWidget.isVisible, controls):
                spoken = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
                assert spoken, (name, control)


def test_every_setting_has_a_row(app):
    rows = {key for name in PAGES["settings"] for key in app.page("settings", name).rows}
    assert rows == set(RULES) - {"home"}


def test_a_refused_number_gives_the_range_and_keeps_the_old_one(rig, app):
    page = app.page("settings", "guard")
    enter(page.rows["guard.warn_seq"], "9万")
    shows(page, "must be at most guard.danger_seq (80,000)")
    assert page.rows["guard.warn_seq"].control.text() == "9万"
    assert not rig.home.policy_file.exists()
    enter(page.rows["guard.warn_seq"], "50k")
    until(lambda: page.rows["guard.warn_seq"].control.text() == "50,000")
    assert json.loads(rig.home.policy_file.read_bytes())["guard"]["warn_seq"] == 50_000
    assert not any("must be" in text for text in texts_of(page))


def test_the_tail_shows_its_effective_value(rig, app):
    app.follow(rig.session(6_000, turns=1))
    page = app.page("settings", "threshold")
    press(page, "20%")
    enter(page.rows["retain_tokens"], "100k")
    shows(page, "trigger 200,000 · tail 66,666")


def test_the_summariser_page_reaches_the_model_and_the_result_page_shows_the_checkpoint(rig, app):
    session = rig.session(30_000, turns=2)
    app.follow(session)
    page = app.page("settings", "summary")
    pick(page.rows["summary.model"], key_of("w200k"))
    shows(page, "has a 200K window, which cannot hold the 678K trigger")
    pick(page.rows["summary.template"], "custom")
    type_into(page.rows["summary.prompt"].control, "Keep 接口 names")
    page.window().close()  # which saves what was being typed
    until(lambda: app.snapshot.policy.summary.prompt)

    rig.model.summary = f"## Work\n{MARKUP}"
    press(app.popover(), "Compact now")
    shows(app.shell.popover, "manual")
    (call,) = rig.summaries(session)
    assert (call.model, call.last_text.splitlines()[-1]) == ("w200k", "Keep 接口 names")
    result = app.page("history", "result")
    shows(result, "nodes")
    shows(result, "tools")
    assert result.text.toPlainText() == ""
    click(result.reveal)
    until(result.copy.isEnabled)
    click(result.copy)
    assert QGuiApplication.clipboard().text() == rig.model.summary


def test_reset_asks_first(rig, app):
    rig.cli("set", "30%", "--no-compact")
    page = app.page("settings", "connection")
    until(lambda: app.snapshot.policy.threshold)
    for answer, left in (("Cancel", 30), ("Reset", None)):
        click(page.reset)
        press(until(lambda: page.findChild(QMessageBox)), answer)
        until(lambda: not page.findChild(QMessageBox))
        assert json.loads(rig.home.policy_file.read_bytes()).get("threshold", {}).get("percent") == left


def test_history_lists_and_charts_compactions_and_undoes_the_selected_one(rig, app):
    session = rig.session(30_000, title=MARKUP, turns=3)
    rig.cli("now", "--session", session)
    app.follow(session)
    page = app.page("history", "compactions")
    row = until(lambda: [row for row in page.table.rows()[:1] if row.session == MARKUP])[0]
    assert (row.cause, row.summariser) == ("manual", "deepseek-flash")
    assert len(until(lambda: page.chart.chart).compactions) == 1
    assert not page.undo.isEnabled()
    page.table.selectRow(0)
    click(page.undo)
    shows(page, "Made a copy")
    assert MARKUP in [row.session for row in app.page("history", "guard").table.rows()]


def test_the_pill_compacts_opens_the_popover_and_remembers_its_place(rig, app):
    session = rig.session(12_000, turns=2)
    app.follow(session)
    assert app.shell.pill is None
    switch = app.page("settings", "general").rows["pill"].control
    click(switch)
    pill = until(lambda: app.shell.pill)
    shows(pill, "Auto-compact 80%")

    right = pill.geometry().right()
    rig.cli("set", "80%", "--session", session)
    shows(pill, "this session")
    assert pill.geometry().right() == right

    start = pill.pos()
    QTest.mousePress(pill, LEFT, pos=QPoint(20, 20))
    QTest.mouseMove(pill, QPoint(-80, -30))
    QTest.mouseRelease(pill, LEFT, pos=QPoint(20, 20))
    assert not (app.shell.popover and app.shell.popover.isVisible())
    click(switch)
    until(lambda: not app.shell.pill)
    click(switch)
    pill = until(lambda: app.shell.pill)
    assert pill.pos() == start - QPoint(100, 50)

    press(pill, "Compact")
    until(lambda: rig.summaries(session))
    QTest.mouseClick(pill, LEFT, pos=QPoint(20, 20))
    assert app.shell.popover.isVisible()
