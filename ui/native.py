"""Asks the OS for what Qt cannot do to a window. Under another Qt plugin, such as offscreen, the OS has no window."""

from collections.abc import Callable

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from tray.system import system


def _is_native() -> bool:
    return QGuiApplication.platformName() in ("cocoa", "windows")


def run_without_dock_icon() -> None:
    if _is_native():
        system.run_without_dock_icon()


def on_reopen(callback: Callable[[], None]) -> None:
    if _is_native():
        system.on_reopen(callback)


def activate(window: QWidget) -> None:
    if _is_native():
        system.take_foreground(window.winId())
    window.activateWindow()


def never_activate(window: QWidget) -> None:
    if _is_native():
        system.never_activate(window.winId())
