"""The context window as a bar: usage filled, the trigger marked, and the part that no trigger can reach hatched."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QProgressBar

from tray.labels.usage import Bar
from ui.theme import colours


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
        theme, bar, width = colours(), self.bar, self.width()
        track = QRectF(self.rect()).adjusted(0, self._overhang, 0, -self._overhang)
        outline = QPainterPath()
        outline.addRoundedRect(track, track.height() / 2, track.height() / 2)

        def part(start: float, end: float) -> QPainterPath:
            span = QPainterPath()
            span.addRect(QRectF(start * width - 0.01, -1, (end - start) * width + 0.02, self.height() + 2))
            return outline.intersected(span)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(outline, QColor(theme.track))
            painter.setClipPath(part(bar.ceiling, 1))
            painter.setPen(QPen(QColor(theme.muted), 0.8))
            for x in range(int(bar.ceiling * width) - self.height(), width, 4):
                painter.drawLine(QLineF(x, track.bottom(), x + track.height(), track.top()))
            painter.setClipping(False)
            fill = QColor(theme.near if bar.near else theme.accent)
            fill.setAlphaF(0.6 if bar.estimated else 1)
            painter.fillPath(part(0, bar.used), fill)
            if bar.trigger is not None:
                painter.setPen(QPen(QColor(theme.text), 2, c=Qt.PenCapStyle.RoundCap))
                x = round(bar.trigger * width)
                painter.drawLine(QLineF(x, 1, x, self.height() - 1))
