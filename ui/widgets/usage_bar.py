"""The context window as a bar: usage filled, the trigger marked, and the part that no trigger can reach hatched."""

from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QProgressBar, QPushButton

from tray.labels.usage import Bar
from ui.theme import colours


def paint_bar(painter: QPainter, area: QRect, bar: Bar, overhang: int) -> None:
    """The trigger's mark stands out from the track by `overhang`, above and below."""
    theme, width, height = colours(), area.width(), area.height()
    track = QRectF(0, overhang, width, height - 2 * overhang)
    outline = QPainterPath()
    outline.addRoundedRect(track, track.height() / 2, track.height() / 2)

    def part(start: float, end: float) -> QPainterPath:
        span = QPainterPath()
        span.addRect(QRectF(start * width - 0.01, -1, (end - start) * width + 0.02, height + 2))
        return outline.intersected(span)

    painter.save()
    painter.translate(area.topLeft())
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillPath(outline, QColor(theme.track))
    painter.save()
    painter.setClipPath(part(bar.ceiling, 1), Qt.ClipOperation.IntersectClip)
    painter.setPen(QPen(QColor(theme.muted), 0.8))
    for x in range(int(bar.ceiling * width) - height, width, 4):
        painter.drawLine(QLineF(x, track.bottom(), x + track.height(), track.top()))
    painter.restore()
    fill = QColor(theme.near if bar.near else theme.accent)
    fill.setAlphaF(0.6 if bar.estimated else 1)
    painter.fillPath(part(0, bar.used), fill)
    if bar.trigger is not None:
        painter.setPen(QPen(QColor(theme.text), 2, c=Qt.PenCapStyle.RoundCap))
        x = round(bar.trigger * width)
        painter.drawLine(QLineF(x, 1, x, height - 1))
    painter.restore()


class UsageBar(QProgressBar):
    """A progress bar to screen readers."""

    def __init__(self, name: str, thickness: int) -> None:
        super().__init__(textVisible=False)
        self.setAccessibleName(name)
        self.bar = Bar()
        self._overhang = thickness // 3
        self.setFixedHeight(thickness + 2 * self._overhang)

    def show_bar(self, bar: Bar, spoken: str) -> None:
        self.setAccessibleDescription(spoken)
        if bar != self.bar:
            self.bar = bar
            self.setValue(round(bar.used * 100))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_bar(painter, self.rect(), self.bar, self._overhang)


class UsageButton(QPushButton):
    """The bar as a button. It has no margin at its sides, so that the slider under it can share its scale."""

    _OVERHANG = 4
    bar = Bar()

    def show_bar(self, bar: Bar, spoken: str) -> None:
        self.setAccessibleDescription(spoken)
        if bar != self.bar:
            self.bar = bar
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_bar(painter, self.rect(), self.bar, self._OVERHANG)
            if self.hasFocus() or self.underMouse():
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(colours().text if self.hasFocus() else colours().muted))
                outline = QRectF(self.rect()).adjusted(0.5, self._OVERHANG - 0.5, -0.5, 0.5 - self._OVERHANG)
                painter.drawRoundedRect(outline, outline.height() / 2, outline.height() / 2)
