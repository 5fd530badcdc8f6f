import sys
import threading

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAccessible, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QSlider, QWidget

from tests.support.app import click, press, shows, until

PAGES = {
    "settings": ("compaction", "overrides", "general", "connection"),
    "history": ("compactions", "search", "advice", "context", "diagnostics"),
}
LEFT = Qt.MouseButton.LeftButton


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_page_fits_its_window_and_names_its_controls(rig, app, language):
    app.follow(rig.session(12_000, title="A long title " * 8, turns=2))
    app.controller.files.save_preferences(language=language)
    for window, names in PAGES.items():
        for name in names:
            page = app.page(window, name)
            if name == "compaction":
                click(page.advanced.toggle)
            assert page.minimumSizeHint().width() <= page.parentWidget().width(), name
            controls = [each for each in page.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
            for control in filter(QWidget.isVisible, controls):
                spoken = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
                assert spoken, (name, control)


def test_scrolling_changes_no_setting_in_any_window(rig, app):
    app.follow(rig.session(12_000, turns=2))
    tried = set()

    def value_of(control):
        return control.currentIndex() if isinstance(control, QComboBox) else control.value()

    def scroll_over(window):
        for control in (each for kind in (QSlider, QComboBox, QAbstractSpinBox) for each in window.findChildren(kind)):
            before = value_of(control)
            control.setFocus()
            for angle in (-120, 240):
                keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
                notch = QPointF(), QPointF(), QPoint(), QPoint(0, angle), *keys, Qt.ScrollPhase.NoScrollPhase, False
                QApplication.sendEvent(control, QWheelEvent(*notch))
                assert value_of(control) == before, control.accessibleName()
            tried.add(type(control).__name__)

    scroll_over(app.popover())
    for window, names in PAGES.items():
        for name in names:
            scroll_over(app.page(window, name))
    assert tried >= {"RestingSlider", "Choice"}


def test_a_redraw_opens_no_file_and_starts_no_program(rig, app):
    session = rig.session(12_000, turns=2)
    rig.cli("now", "--session", session)
    app.follow(session)
    touched, drawing = [], []
    watched = ("open", "os.listdir", "os.scandir", "subprocess.Popen", "socket.connect")

    def audit(event, arguments):
        if drawing and event in watched and threading.current_thread() is threading.main_thread():
            touched.append((drawing[0], event, arguments[0]))

    sys.addaudithook(audit)
    for window, names in PAGES.items():
        for name in names:
            page = app.page(window, name)
            drawing.append(name)
            page.show_snapshot(app.snapshot)
            drawing.clear()
    assert touched == []


def test_the_pill_compacts_opens_the_popover_and_remembers_its_place(rig, app):
    session = rig.session(12_000, turns=2)
    app.follow(session)
    assert app.shell.pill is None
    switch = app.page("settings", "general").rows["pill"].control
    click(switch)
    pill = until(lambda: app.shell.pill)
    shows(pill, "Auto-compact 68%")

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
