"""A frameless window with rounded corners."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPainterPath, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QWidget

from ui.theme import colours


def on_x11() -> bool:
    return QGuiApplication.platformName() == "xcb"


class RoundedWindow(QWidget):
    def __init__(self, flags: Qt.WindowType, radius: int) -> None:
        super().__init__(None, flags)
        self._radius = radius
        # Without a compositor, which X11 may lack, transparent corners come out black.
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground, radius > 0 and not on_x11())
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._radius and on_x11():
            shape = QPainterPath()
            shape.addRoundedRect(QRectF(self.rect()), self._radius - 1, self._radius - 1)
            self.setMask(QRegion(shape.toFillPolygon().toPolygon()))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._radius:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours().line))
            painter.setBrush(QColor(colours().surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), self._radius, self._radius)
