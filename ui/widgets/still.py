"""A picture that stands in for a window's widgets as it opens, because it is painted far sooner than they are."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QRegion
from PySide6.QtWidgets import QWidget

from ui.theme import colours

Contents = Mapping[QWidget, object]
"""Each part of a window, with a value that changes whenever its look does."""

# Painting the widgets at once would compete with putting the picture on screen.
_FRAME_MS = 16


class _Taken(NamedTuple):
    picture: QPixmap
    setting: object
    contents: Contents
    places: Mapping[QWidget, QRect]


class Still(QWidget):
    """Lies over its window from `take` until a frame after it is first painted."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._taken: _Taken | None = None
        self._seen = QTimer(self, singleShot=True, interval=_FRAME_MS)
        self._seen.timeout.connect(self.lift)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # so that Qt skips the widgets beneath
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def take(self, contents: Contents) -> None:
        self.lift()
        self._taken = _Taken(self._window.grab(), self._setting(), contents, self._places(contents))
        self.setGeometry(self._window.rect())
        self.clearMask()
        self.show()

    def uncover_changes(self, contents: Contents) -> None:
        """Leaves to the widgets whatever is no longer as pictured, so that no old number is ever seen."""
        taken = self._taken
        if taken is None or (taken.setting == self._setting() and taken.contents is contents):
            return
        if (taken.setting, taken.places) != (self._setting(), self._places(contents)):
            self.lift()
            return
        unchanged = QRegion(self.rect())
        for part, place in taken.places.items():
            if contents[part] != taken.contents[part]:
                unchanged -= place
        self.setMask(unchanged)

    def lift(self) -> None:
        self._seen.stop()
        self._taken = None
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._taken:
            with QPainter(self) as painter:
                painter.drawPixmap(0, 0, self._taken.picture)
        if not self._seen.isActive():
            self._seen.start()

    def _setting(self) -> object:
        return colours(), self._window.size(), self._window.devicePixelRatio()

    def _places(self, contents: Contents) -> Mapping[QWidget, QRect]:
        shown = (part for part in contents if not part.isHidden())
        return {part: QRect(part.mapTo(self._window, QPoint()), part.size()) for part in shown}
