"""Keeps the second click of a double click from a control that it was not meant for, in every window and menu."""

from typing import NamedTuple, cast

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QMouseEvent, QWindow
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

_PRESS = QEvent.Type.MouseButtonPress
_PARTS_OF_A_CLICK = frozenset({_PRESS, QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease})
_OPENS_WINDOWS = _PARTS_OF_A_CLICK | {QEvent.Type.KeyRelease, QEvent.Type.WindowDeactivate}


class _Click(NamedTuple):
    at_ms: int
    place: QPoint
    control: QWidget | None


class DoubleClickFilter(QObject):
    """The first click can close a menu, remove a note or change what a button does, and so put another action under
    the pointer. The second click therefore reaches only the control that took the first, and never a button.

    Qt reports a double click only within one window, so this filter pairs the clicks itself. It watches each
    window and not the application, where it would be called for every event of every object.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._last: _Click | None = None
        self._is_holding_back = False

    def watch_windows(self) -> None:
        """The owner calls this when it shows a window. Menus and dialogs are found after the input that opens them."""
        for window in QGuiApplication.topLevelWindows():
            window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _OPENS_WINDOWS:
            QTimer.singleShot(0, self, self.watch_windows)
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
