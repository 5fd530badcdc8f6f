"""The icon's own lettering. Its strokes land on whole pixels at every size, which no system font promises at 16 px."""

from PySide6.QtCore import QLineF, QPointF, QRect
from PySide6.QtGui import QPainterPath

Stroke = list[tuple[float, float]]

# Points in a unit square. A stroke that ends where it began is a loop; every bend is rounded.
# fmt: off
_STROKES: dict[str, list[Stroke]] = {
    "0": [[(0, 0.5), (0, 0), (1, 0), (1, 1), (0, 1), (0, 0.5)]],
    "1": [[(0, 0), (0.5, 0)], [(0.5, 0), (0.5, 1)], [(0, 1), (1, 1)]],
    "2": [[(0, 0), (1, 0), (1, 0.5), (0, 0.5), (0, 1)], [(0, 1), (1, 1)]],
    "3": [[(0, 0), (1, 0), (1, 0.5), (0.4, 0.5)], [(0.4, 0.5), (1, 0.5), (1, 1), (0, 1)]],
    "4": [[(0, 0), (0, 0.65), (1, 0.65)], [(1, 0), (1, 1)]],
    "5": [[(1, 0), (0, 0)], [(0, 0), (0, 0.5)], [(0, 0.5), (1, 0.5), (1, 1), (0, 1)]],
    "6": [[(0.8, 0), (0, 0), (0, 1), (1, 1), (1, 0.5), (0, 0.5)]],
    "7": [[(0, 0), (1, 0)], [(1, 0), (1, 0.15), (0.4, 0.75), (0.4, 1)]],
    "8": [[(0.5, 0.5), (0, 0.5), (0, 0), (1, 0), (1, 0.5), (0.5, 0.5)],
          [(0.5, 0.5), (0, 0.5), (0, 1), (1, 1), (1, 0.5), (0.5, 0.5)]],
    "9": [[(0.2, 1), (1, 1), (1, 0), (0, 0), (0, 0.5), (1, 0.5)]],
    "K": [[(0, 0), (0, 1)], [(1, 0), (1, 0.1), (0.2, 0.5)], [(0.2, 0.5), (1, 0.9), (1, 1)]],
    "M": [[(0, 1), (0, 0)], [(0, 0), (0.5, 0.5), (1, 0)], [(1, 0), (1, 1)]],
    "N": [[(0, 1), (0, 0)], [(0, 0), (1, 1)], [(1, 1), (1, 0)]],
    "F": [[(0, 1), (0, 0)], [(0, 0), (1, 0)], [(0, 0.5), (0.7, 0.5)]],
    "-": [[(0, 0.5), (1, 0.5)]],
    ".": [[(0, 1), (0, 1)]],
}
# fmt: on
_STROKES["O"] = _STROKES["0"]


def _towards(corner: QPointF, other: QPointF, distance: float) -> QPointF:
    line = QLineF(corner, other)
    return line.pointAt(min(distance / line.length(), 0.5)) if line.length() else corner


def _add_glyph(path: QPainterPath, character: str, box: QRect, weight: int) -> None:
    width, height = box.width() - weight, box.height() - weight
    radius = width * 0.5 if weight > 1 else 0
    for stroke in _STROKES[character]:
        points = [
            QPointF(box.x() + round(x * width) + weight / 2, box.y() + round(y * height) + weight / 2)
            for x, y in stroke
        ]
        path.moveTo(points[0])
        for before, corner, after in zip(points, points[1:], points[2:], strict=False):
            path.lineTo(_towards(corner, before, radius))
            path.quadTo(corner, _towards(corner, after, radius))
        path.lineTo(
            points[-1] + QPointF(0.2 * (character == "."), 0)
        )  # a line of no length, as for the point, would not be drawn


def lettering(text: str, box: QRect) -> tuple[QPainterPath, int]:
    """The strokes of the text, centred in the box, and the pen width to draw them with."""
    gap = max(1, round(box.width() / (8 if len(text) <= 2 else 18)))
    room = box.width() - gap * (len(text) - 1)
    shares = [{".": 0.3, "M": 1.45}.get(character, 1) for character in text]
    unit = min(room / sum(shares), box.height() * 0.72)
    weight = max(1 + (unit >= 5), round(unit / 3.6))
    widths = [weight if character == "." else int(unit * share) for character, share in zip(text, shares, strict=True)]
    x = box.x() + (room - sum(widths) + 1) // 2
    path = QPainterPath()
    for character, width in zip(text, widths, strict=True):
        _add_glyph(path, character, QRect(x, box.y(), width, box.height()), weight)
        x += width + gap
    return path, weight
