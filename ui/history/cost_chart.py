"""A row for each preset, with a bar for what it would have cost and one for how often it would have compacted."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tray.advice.chart import Bar, CostChart
from tray.i18n import Translator
from ui.theme import colours

_HEAD, _ROW, _BAR = 28, 34, 14
_NAMES, _COST_TEXT, _COUNT_TEXT, _GAP = 228, 210, 100, 16
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class CostChartView(QWidget):
    def __init__(self, t: Translator) -> None:
        super().__init__(accessibleName=t("advice.chart"))
        self._t = t
        self.chart: CostChart | None = None

    def show_chart(self, chart: CostChart | None) -> None:
        if chart != self.chart:
            self.chart = chart
            rows = chart.rows if chart else ()
            self.setFixedHeight(_HEAD + _ROW * len(rows))
            self.setAccessibleDescription(
                "\n".join(
                    f"{each.name}: {each.cost.text}, {each.compactions.text} {each.mark}".strip() for each in rows
                )
            )
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.chart is None:
            return
        theme, room = colours(), max(self.width() - _NAMES - _COST_TEXT - _COUNT_TEXT - _GAP, 60)
        costs = QRectF(_NAMES, 0, room * 0.62, _HEAD)
        counts = QRectF(costs.right() + _COST_TEXT + _GAP, 0, room * 0.38, _HEAD)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPixelSize(13)
            painter.setFont(font)
            for left, heading in zip((10, costs.left(), counts.left()), self.chart.headings, strict=True):
                self._write(painter, left, costs, heading, theme.muted)
            for index, each in enumerate(self.chart.rows):
                line = QRectF(0, _HEAD + index * _ROW, self.width(), _ROW)
                if each.actual or each.mark:
                    self._fill(painter, line.adjusted(0, 1, 0, -1), theme.good_ground if each.mark else theme.card, 7)
                self._write(painter, 10, line, each.name, theme.text)
                self._write(painter, 74, line, each.trigger, theme.muted)
                self._write(painter, 120, line, each.mark, theme.good)
                self._paint_bar(painter, costs, line, each.cost, theme.faint if each.actual else theme.accent)
                self._paint_bar(painter, counts, line, each.compactions, theme.faint if each.actual else theme.near)
            x = round(costs.left() + costs.width() * self.chart.rows[0].cost.share) + 0.5
            painter.setPen(QPen(QColor(theme.text), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(x, _HEAD + 4, x, self.height() - 4))

    def _paint_bar(self, painter: QPainter, column: QRectF, line: QRectF, bar: Bar, colour: str) -> None:
        area = QRectF(column.left(), line.center().y() - _BAR / 2, max(column.width() * bar.share, 2), _BAR)
        self._fill(painter, area, colour if bar.share else colours().track, 3)
        self._write(painter, column.right() + 10, line, bar.text, colours().text)

    def _fill(self, painter: QPainter, area: QRectF, colour: str, radius: int) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(area, radius, radius)

    def _write(self, painter: QPainter, left: float, line: QRectF, text: str, colour: str) -> None:
        painter.setPen(QColor(colour))
        painter.drawText(QRectF(left, line.top(), self.width() - left, line.height()), _LEFT, text)
