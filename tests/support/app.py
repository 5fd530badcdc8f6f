"""The whole app inside the test's process, so that a test can press its widgets and read them."""

import asyncio
import time
from argparse import Namespace
from contextlib import AsyncExitStack, contextmanager

import qasync
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QEnterEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QMenu

from tray import APP_NAME
from tray.desktop.instance import Instance
from tray.folders import AppFolders
from ui.app import assemble
from ui.icon.tray_icon import TrayIcon


def until(probe, what="the condition", seconds=60):
    """The probe's first truthy answer. The app runs only while a test waits here."""
    deadline = time.monotonic() + seconds
    while True:
        QTest.qWait(10)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if answer := probe():
            return answer
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"


def texts_of(window):
    """What can be read in a window now."""
    widgets = [*window.findChildren(QLabel), *window.findChildren(QAbstractButton), *window.findChildren(QLineEdit)]
    return [each.text().replace("\u200b", "") for each in widgets if each.isVisible() and each.text()]


def shows(window, text):
    """Waits for a label or button that holds this text."""
    try:
        return until(lambda: any(text in each for each in texts_of(window)), seconds=30)
    except AssertionError:
        raise AssertionError(f"{text!r} is not among {texts_of(window)}") from None


def click(widget):
    assert widget.isVisible()
    assert widget.isEnabled()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def hover(widget, over=True):
    """The offscreen platform has no pointer to move."""
    QApplication.sendEvent(widget, QEnterEvent(QPointF(), QPointF(), QPointF()) if over else QEvent(QEvent.Type.Leave))


def press(window, text):
    def named():
        buttons = window.findChildren(QAbstractButton)
        return [each for each in buttons if each.isVisible() and each.isEnabled() and each.text() == text]

    click(until(named, f"a button named {text}", 30)[0])


def type_into(field, text):
    field.setFocus()
    field.selectAll()
    field.insert(text) if hasattr(field, "insert") else field.insertPlainText(text)


def choose(menu, text):
    (item,) = (each for each in menu.actions() if each.text().startswith(text))
    item.trigger()
    menu.close()


def more(panel, text):
    """Chooses a row of the menu beside Compact now, once it is there and enabled."""

    def offered():
        return any(row.label.startswith(text) and row.intent for group in panel.compact.groups for row in group)

    until(offered, f"a row named {text}", 30)
    click(panel.compact.more)
    choose(until(lambda: next(filter(QMenu.isVisible, panel.findChildren(QMenu)), None), "the menu"), text)


def skip_offers(app):
    app.controller.files.save_preferences(page_pill_offered=True, threshold_offered=True)


def pick(picker, text):
    """Opens the list of sessions, and clicks the row with this title."""
    click(picker.button)
    (index,) = (index for index, row in enumerate(picker.list.rows) if row.label == text)
    picker.list.scrollToItem(picker.list.item(index))
    place = picker.list.visualItemRect(picker.list.item(index)).center()
    QTest.mouseClick(picker.list.viewport(), Qt.MouseButton.LeftButton, pos=place)


class App:
    def __init__(self, shell):
        self.shell, self.controller = shell, shell.controller

    @property
    def snapshot(self):
        return self.controller.snapshot

    def popover(self):
        self.shell.open_popover()
        until(self.shell.popover.isActiveWindow, "the popover")
        return self.shell.popover.panel

    def page(self, window, page):
        self.shell.open_window(window, page)
        until(self.shell.windows[window].isActiveWindow, "the window")
        return self.shell.windows[window].pages[page]

    def follow(self, session_id):
        until(lambda: self.snapshot.session(session_id), "the session")
        self.controller.selection.pin(session_id)


def _finish(work):
    task = asyncio.ensure_future(work)
    until(task.done)
    return task.result()


@contextmanager
def running_app(home):
    loop = qasync.QEventLoop(QApplication.instance())
    # Qt's events drive this loop, so it counts as running whenever the test lets Qt run.
    asyncio._set_running_loop(loop)
    stack, folders = AsyncExitStack(), AppFolders.of_user()
    instance = Instance(folders.state)
    instance.claim()
    stack.callback(instance.release)
    options = Namespace(home=home and str(home.path), autostart=True)
    try:
        yield App(_finish(assemble(stack, options, TrayIcon(APP_NAME), instance, folders, None)))
    finally:
        _finish(stack.aclose())
        for window in QApplication.topLevelWidgets():
            window.deleteLater()
        until(lambda: not QApplication.topLevelWidgets(), "the windows to go")
        asyncio._set_running_loop(None)
        loop.close()
