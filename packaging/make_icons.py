"""Draws the app's icon into resources/icons. Run it after changing the drawing."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QImageWriter, QPainter, QPen

ICONS = Path(__file__).parents[1] / "resources" / "icons"
_ICO_SIZES = (16, 20, 24, 32, 40, 48, 64, 256)
_ICNS_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic13": 256, b"ic09": 512, b"ic14": 512}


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


def png(size: int) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(draw(size))
    return bytes(buffer.data().data())


# Qt writes both formats with one size only, which the OS would then scale to a blur.
def ico() -> bytes:
    directory, pictures = struct.pack("<3H", 0, 1, len(_ICO_SIZES)), b""
    for size in _ICO_SIZES:
        picture, offset = png(size), 6 + 16 * len(_ICO_SIZES) + len(pictures)
        directory += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        pictures += picture
    return directory + pictures


def icns() -> bytes:
    def chunk(kind: bytes, content: bytes) -> bytes:
        return kind + struct.pack(">I", 8 + len(content)) + content

    return chunk(b"icns", b"".join(chunk(kind, png(size)) for kind, size in _ICNS_SIZES.items()))


if __name__ == "__main__":
    for name, content in {"app.png": png(256), "app.ico": ico(), "app.icns": icns()}.items():
        (ICONS / name).write_bytes(content)
