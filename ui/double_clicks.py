"""Keeps the second click of a double click from a control that it was not meant for, in every window and menu."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, cast

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QMouseEvent, QWindow
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

_PRESS = QEvent.Type.MouseButtonPress
_PARTS_OF_A_CLICK = frozenset({_PRESS, QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease})


class _Click(NamedTuple):
    at_ms: int
    place: QPoint
    control: QWidget | None


class DoubleClickFilter(QObject):
    """The first click can close a menu, remove a note or change what a button does, and so put another action under
    the pointer. The second click therefore reaches only the control that took the first, and never a button.

    Qt reports a double click only within one window, so this filter pairs the clicks itself.
    """

    def __init__(self) -> None:
        super().__init__()
        self._last: _Click | None = None
        self._is_holding_back = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in _PARTS_OF_A_CLICK or not isinstance(watched, QWindow):
            return False
        click = cast(QMouseEvent, event)
        if click.button() != Qt.MouseButton.LeftButton:
            return False
        if click.type() == _PRESS:
            self._is_holding_back = self._is_stray(watched, click)
        return self._is_holding_back

    def _is_stray(self, window: QWindow, press: QMouseEvent) -> bool:
        top = QWidget.find(window.winId())
        control = top.childAt(press.position().toPoint()) or top if top else None
        last, click = self._last, _Click(press.timestamp(), press.globalPosition().toPoint(), control)
        if (
            last is None
            or not 0 <= click.at_ms - last.at_ms < QApplication.doubleClickInterval()
            or (click.place - last.place).manhattanLength() > QApplication.startDragDistance()
        ):
            self._last = click
            return False
        self._last = click._replace(control=last.control)  # a third click belongs to the first too
        return control is not last.control or isinstance(control, QAbstractButton)


@contextmanager
def filter_double_clicks() -> Iterator[None]:
    app, click_filter = QApplication.instance(), DoubleClickFilter()
    assert app is not None
    app.installEventFilter(click_filter)
    try:
        yield
    finally:
        app.removeEventFilter(click_filter)
