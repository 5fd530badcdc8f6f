"""The clicks go in at the window, as the window system delivers them."""

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QPushButton, QSlider, QWidget

from tests.support.app import until
from ui.double_clicks import DoubleClickFilter
from ui.widgets.switch import Switch

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton


@pytest.fixture
def window(qtbot):
    window = QWidget()
    qtbot.addWidget(window)
    window.resize(200, 100)
    with qtbot.waitExposed(window):
        window.show()
    DoubleClickFilter(window).watch_windows()
    return window


def placed(control, window):
    control.setParent(window)
    control.setGeometry(0, 0, 200, 30)
    control.show()
    return control


def click_at(window, place, at_ms, *, double=False):
    kinds = [QEvent.Type.MouseButtonPress, *[QEvent.Type.MouseButtonDblClick] * double, QEvent.Type.MouseButtonRelease]
    for kind in kinds:
        held = NONE if kind == QEvent.Type.MouseButtonRelease else LEFT
        event = QMouseEvent(kind, window.mapFromGlobal(place), place, LEFT, held, Qt.KeyboardModifier.NoModifier)
        event.setTimestamp(at_ms)
        QApplication.sendEvent(window.windowHandle(), event)


@pytest.mark.parametrize("kind", [QPushButton, lambda: Switch(""), lambda: QSlider(Qt.Orientation.Horizontal)])
def test_a_control_that_takes_the_place_of_the_one_clicked_gets_only_a_later_click(window, kind):
    below, first, seen = placed(kind(), window), placed(QPushButton(), window), []
    (below.valueChanged if isinstance(below, QSlider) else below.clicked).connect(lambda: seen.append(below))
    first.clicked.connect(first.hide)
    place = window.mapToGlobal(QPointF(30, 15))
    click_at(window, place, 1000)
    click_at(window, place, 1150, double=True)
    click_at(window, place, 1300)
    assert (first.isVisible(), seen) == (False, [])
    click_at(window, place, 3000)
    assert len(seen) == 1


def test_a_double_click_on_a_button_is_one_click_and_a_quick_click_elsewhere_counts(window):
    button, seen = placed(QPushButton(), window), []
    button.clicked.connect(lambda: seen.append(button))
    click_at(window, window.mapToGlobal(QPointF(20, 10)), 1000)
    click_at(window, window.mapToGlobal(QPointF(21, 10)), 1100, double=True)
    assert len(seen) == 1
    click_at(window, window.mapToGlobal(QPointF(150, 10)), 1200)
    assert len(seen) == 2


def test_a_double_click_on_a_menus_row_does_not_reach_the_window_under_it(window):
    button, menu, seen = placed(QPushButton(), window), QMenu(window), []
    button.clicked.connect(lambda: seen.append("button"))
    row = menu.addAction("Row")
    click_at(window, window.mapToGlobal(QPointF(100, 80)), 0)  # the click that opens the menu
    menu.popup(window.mapToGlobal(window.rect().topLeft()))
    until(menu.isVisible)
    place = menu.mapToGlobal(QPointF(menu.actionGeometry(row).center()))
    click_at(menu, place, 1000)
    menu.close()
    click_at(window, place, 1100)
    assert "button" not in seen
    click_at(window, place, 3000)
    assert seen[-1] == "button"


def test_a_double_click_still_selects_a_word(window):
    field, place = placed(QLineEdit("first second"), window), window.mapToGlobal(QPointF(15, 15))
    click_at(window, place, 1000)
    click_at(window, place, 1100, double=True)
    assert field.selectedText() == "first"
