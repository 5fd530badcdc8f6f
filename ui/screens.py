"""Qt's screens, as `tray.desktop.placement` wants them."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QGuiApplication

from tray.desktop.placement import Rect, Screen


def rect_of(rect: QRect) -> Rect:
    return Rect(rect.x(), rect.y(), rect.width(), rect.height())


def screens() -> list[Screen]:
    return [Screen(rect_of(each.geometry()), rect_of(each.availableGeometry())) for each in QGuiApplication.screens()]
