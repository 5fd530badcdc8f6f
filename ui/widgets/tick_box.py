"""A box to tick, for a choice that takes effect with a later button. A switch takes effect at once."""

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox

from ui.theme import colours


class TickBox(QCheckBox):
    TEXT_INSET = 24

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        return QSize(self.TEXT_INSET + self.fontMetrics().horizontalAdvance(self.text()), 24)

    def hitButton(self, position: QPoint) -> bool:
        return self.rect().contains(position)

    def paint_mark(self, painter: QPainter, square: QRectF) -> None:
        painter.drawRoundedRect(square, 4, 4)
        if self.isChecked():
            painter.setPen(QPen(QColor("white"), 1.8, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
            painter.drawPolyline([square.topLeft() + QPointF(x, y) for x, y in ((4, 8), (6.5, 10.5), (11, 5))])

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, square = colours(), QRectF(0.5, self.height() / 2 - 7.5, 15, 15)
        outline = theme.text if self.hasFocus() else theme.accent if self.isChecked() else theme.faint
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(outline))
            painter.setBrush(QColor(theme.accent if self.isChecked() else theme.surface))
            self.paint_mark(painter, square)
            painter.setPen(QColor(theme.text))
            painter.drawText(self.rect().adjusted(self.TEXT_INSET, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.text())


class OptionBox(TickBox):
    """Of those with one parent, exactly one is ticked."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.setAutoExclusive(True)

    def paint_mark(self, painter: QPainter, square: QRectF) -> None:
        painter.drawEllipse(square)
        if self.isChecked():
            painter.setBrush(QColor("white"))
            painter.drawEllipse(square.center(), 3.5, 3.5)
