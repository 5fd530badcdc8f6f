"""Paints the icon: the threshold over a usage bar, on a dark plate that reads on light and dark panels."""

from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPen, QPixmap

from ui.icon.glyphs import lettering

SIZES = (16, 20, 22, 24, 32, 40, 48, 64)


class _Inks(NamedTuple):
    plate: str
    digits: str
    bar: str | None


_LOOKS = {
    "normal": _Inks("#15171c", "#ffffff", "#5b7bff"),
    "near": _Inks("#15171c", "#ffd27a", "#f2a633"),
    "compacting": _Inks("#3a5bfd", "#ffffff", "#ffffff"),
    "trouble": _Inks("#8f1d18", "#ffffff", "#ffb4ab"),
    "off": _Inks("#15171c", "#aab1bf", "#8a92a1"),
    "disconnected": _Inks("#6a717e", "#e3e6ec", None),
}
_MARK = "#ff5449"
# A mask has no colours, so the looks differ by the bar's shape too.
_BAR_PIECES = {"compacting": 3, "trouble": 2}


def paint_icon(size: int, text: str, look: str, fill: float, marked: bool = False, *, mask: bool = False) -> QImage:
    inks = _LOOKS[look]
    if mask:
        inks = _Inks("transparent", "#80000000" if look in ("off", "disconnected") else "black", inks.bar and "black")
    image = QImage(size, size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    margin = round(size / (10 if size < 28 else 7.5))
    thickness = round(size / 8)
    bar = QRect(margin, size - margin - thickness, size - 2 * margin, thickness)
    side = margin if len(text) <= 2 else size // 20
    letters = QRect(side, margin, size - 2 * side, bar.y() - margin - max(1, round(size / 13)))
    if size == 16 and len(text) == 2:  # room for two-pixel strokes
        letters.adjust(-1, 0, 1, 0)
    if len(text) > 2:
        letters.adjust(0, size // 16, 0, -(size // 16))
    mark_size = round(size * 0.3)
    mark = QRect(size - mark_size - size // 32, size - mark_size - size // 32, mark_size, mark_size)
    if marked:
        bar.setRight(mark.x() - 1 - thickness // 2)
    if inks.bar is None:
        letters.moveTop((size - letters.height()) // 2)

    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(inks.plate))
        painter.drawRoundedRect(image.rect(), size / 6, size / 6)
        if inks.bar:
            _paint_bar(painter, bar, QColor(inks.bar), fill, _BAR_PIECES.get(look, 1))
        if marked:
            painter.setBrush(QColor(inks.digits if mask or look == "trouble" else _MARK))
            painter.drawEllipse(mark)
        path, weight = lettering(text, letters)
        cap = Qt.PenCapStyle.RoundCap if weight > 2 else Qt.PenCapStyle.SquareCap
        painter.strokePath(path, QPen(QColor(inks.digits), weight, Qt.PenStyle.SolidLine, cap))
    return image


def _paint_bar(painter: QPainter, bar: QRect, colour: QColor, fill: float, pieces: int) -> None:
    radius = bar.height() / 2 if bar.height() > 3 else 0
    if pieces == 1:
        painter.setBrush(QColor(128, 132, 144, 130))
        painter.drawRoundedRect(bar, radius, radius)
    painter.setBrush(colour)
    gap = bar.height() * (pieces > 1)
    step = (bar.width() + gap) / pieces
    for piece in range(pieces):
        width = round((step - gap) * fill)
        painter.drawRoundedRect(QRectF(bar.x() + round(piece * step), bar.y(), width, bar.height()), radius, radius)


def make_icon(text: str, look: str, fill: float, marked: bool = False, *, mask: bool = False) -> QIcon:
    icon = QIcon()
    for size in SIZES:
        icon.addPixmap(QPixmap.fromImage(paint_icon(size, text, look, fill, marked, mask=mask)))
    icon.setIsMask(mask)
    return icon
