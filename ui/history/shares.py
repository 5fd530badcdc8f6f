"""What fills a context: one stacked bar, and its legend."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from tray.labels.context import Share
from ui.widgets.basics import STRETCH, ElidedLabel, box, column, label, plain_tooltip, refill, row

# These read well on the light and on the dark surface. The fixed part is warm, and the conversation is cool.
_COLOURS = {
    "system": "#b08968",
    "tools": "#e8960f",
    "mcp": "#e2574c",
    "instructions": "#d4b92e",
    "skills": "#e07bb0",
    "checkpoint": "#9a6ee8",
    "user": "#2db468",
    "replies": "#22b3c2",
    "reasoning": "#8fb4e8",
    "results": "#4a68fb",
    "other": "#8b93a3",
}
_BAR_HEIGHT, _DOT, _GAP = 16, 10, 1.5


class _Bar(QWidget):
    shares: Sequence[Share] = ()

    def paintEvent(self, event: QPaintEvent) -> None:
        outline, total = QPainterPath(), sum(share.tokens for share in self.shares)
        outline.addRoundedRect(QRectF(self.rect()), 5, 5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            left = 0.0
            for share in self.shares:
                width, part = (self.width() + _GAP) * share.tokens / total, QPainterPath()
                part.addRect(QRectF(left, 0, max(width - _GAP, 1), self.height()))
                painter.fillPath(outline.intersected(part), QColor(_COLOURS[share.kind]))
                left += width


def _legend_row(share: Share) -> QWidget:
    dot, name, largest = label(), label(share.name), ElidedLabel("muted")
    dot.setFixedSize(_DOT, _DOT)
    dot.setStyleSheet(f"background: {_COLOURS[share.kind]}; border-radius: 3px")
    largest.setText(share.largest)
    largest.setToolTip(plain_tooltip(share.largest))
    size, percent = label(share.size), label(share.percent, "muted")
    for figure, width in ((size, 48), (percent, 38)):
        figure.setFixedWidth(width)
        figure.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    layout = row(dot, name, largest, size, percent)
    layout.setStretchFactor(largest, 1)
    return box("plain", layout)


class Shares(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self._bar = _Bar()
        self._bar.setFixedHeight(_BAR_HEIGHT)
        self._columns = column(spacing=2), column(spacing=2)
        legend = row(*(column(each, STRETCH, spacing=0) for each in self._columns), spacing=32)
        legend.setStretch(0, 1)
        legend.setStretch(1, 1)
        self.setLayout(column(self._bar, legend))

    @property
    def shares(self) -> Sequence[Share]:
        return self._bar.shares

    def show_shares(self, shares: Sequence[Share]) -> None:
        if shares == self.shares:
            return
        self._bar.shares = shares
        self._bar.update()
        half = (len(shares) + 1) // 2
        for layout, part in zip(self._columns, (shares[:half], shares[half:]), strict=True):
            refill(layout, [_legend_row(share) for share in part])
