"""What the settings and history windows have in common."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from tray import APP_NAME
from tray.controller import Controller
from tray.i18n import Message, Translator
from tray.problems import Problem
from tray.state import Snapshot
from ui.theme import window_icon
from ui.widgets.actions import Emit
from ui.widgets.basics import refill, row

T = TypeVar("T")


def fetch(
    owner: QWidget, controller: Controller, work: Coroutine[Any, Any, T], then: Callable[[T | None], object]
) -> None:
    """Hands the answer, or None after a failure, to a widget that may have been closed meanwhile."""

    def deliver(task: "asyncio.Task[T]") -> None:
        if not task.cancelled() and isValid(owner):
            then(None if task.exception() else task.result())

    controller.tasks.start(work).add_done_callback(deliver)


class Loader(Generic[T]):
    """Keeps a widget supplied with one thing from DSH or the disk. It asks again only when its key changes.

    One request runs at a time, and an answer for an earlier key is dropped. `then` gets the answer, or the reason
    why there is none.
    """

    def __init__(self, owner: QWidget, controller: Controller, then: Callable[[T | Message], object]) -> None:
        self._owner, self._controller, self._then = owner, controller, then
        self._key: object = None
        self._work: Callable[[], Coroutine[Any, Any, T]] | None = None
        self._running = False

    def want(self, key: object, work: Callable[[], Coroutine[Any, Any, T]]) -> bool:
        """Returns whether the key is new."""
        if self._work and key == self._key:
            return False
        self._key, self._work = key, work
        self._start()
        return True

    def forget(self) -> None:
        """Drops the answer that is on its way. The next `want` asks again, whatever its key is."""
        self._work = None

    def _start(self) -> None:
        if (work := self._work) and not self._running:
            self._running = True
            fetch(self._owner, self._controller, self._answer_of(work), lambda answer: self._take(work, answer))

    async def _answer_of(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T | Message:
        try:
            return await work()
        except Problem as problem:
            return problem.message

    def _take(self, work: object, answer: T | Message | None) -> None:
        self._running = False
        if work is not self._work:
            self._start()
        elif answer is not None:
            self._then(answer)


class Page(QWidget):
    def on_open(self) -> None:
        """Called when the page is opened from outside its window."""

    def on_enter(self) -> None:
        """Called when the page comes into view or its window to the front: the time to read the disk or the OS."""

    def show_snapshot(self, snapshot: Snapshot) -> None:
        raise NotImplementedError


class PagedWindow(QWidget):
    """Draws only the page in view, and builds its pages anew when the language changes."""

    closed = Signal()
    activated = Signal(bool)

    def __init__(self, controller: Controller, emit: Emit, title_key: str, size: QSize) -> None:
        super().__init__()
        self.controller, self.emit_intent = controller, emit
        self.pages: dict[str, Page] = {}
        self.page_name = ""
        self._title_key = title_key
        self._language = ""
        self._row = row()
        self.setLayout(self._row)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowIcon(window_icon())
        self.resize(size.boundedTo(QGuiApplication.primaryScreen().availableSize() - QSize(20, 60)))

    def build(self, t: Translator) -> QWidget:
        """Fills `pages`, and returns the widget that holds them. It calls `turn_to` when the user picks one."""
        raise NotImplementedError

    def select(self, index: int) -> None:
        """Puts a page in view."""
        raise NotImplementedError

    def open_page(self, name: str) -> None:
        self.page_name = name
        self.show_snapshot(self.controller.snapshot)
        self.select(list(self.pages).index(name))
        self.pages[name].on_open()
        self.showNormal()
        self.raise_()
        self.activateWindow()

    def turn_to(self, index: int) -> None:
        self.page_name = list(self.pages)[index]
        self.controller.set_notice(None)
        self.pages[self.page_name].on_enter()
        self.show_snapshot(self.controller.snapshot)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t = snapshot.translator
        if t.language != self._language:
            self._language = t.language
            self.setWindowTitle(f"{t(self._title_key)} – {APP_NAME}")
            refill(self._row, [self.build(t)])
            self.select(list(self.pages).index(self.page_name))
            self.pages[self.page_name].on_enter()
        self.pages[self.page_name].show_snapshot(snapshot)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            self.activated.emit(self.isActiveWindow())
            if self.isActiveWindow():
                self.pages[self.page_name].on_enter()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
