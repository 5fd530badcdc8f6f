"""Draws the app's icon into resources/icons. Run it after changing the drawing."""

from pathlib import Path

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

ICONS = Path(__file__).parents[1] / "resources" / "icons"


def draw(size: int) -> QImage:
    """Two chevrons that squeeze a usage bar, on the tray icon's plate."""
    image = QImage(size, size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(size / 100, size / 100)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor("#15171c"))
        painter.drawRoundedRect(QRectF(4, 4, 92, 92), 21, 21)
        for colour, end in (("#4a5060", 76), ("#5b7bff", 55)):
            painter.setPen(QPen(QColor(colour), 13, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QLineF(24, 50, end, 50))
        painter.setPen(QPen(QColor("white"), 7.5, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        for outer, inner in ((20, 32), (80, 68)):
            painter.drawPolyline([QPointF(35, outer), QPointF(50, inner), QPointF(65, outer)])
    return image


if __name__ == "__main__":
    draw(256).save(str(ICONS / "app.png"))
