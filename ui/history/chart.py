"""A session's size after each reply, with its trigger and its compactions."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tray.i18n import Translator
from tray.labels.chart import Chart
from ui.theme import colours

_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 10, 32, 22


class UsageChart(QWidget):
    def __init__(self, t: Translator) -> None:
        super().__init__(accessibleName=t("history.chart"), minimumHeight=160)
        self._t = t
        self.chart: Chart | None = None

    def show_chart(self, chart: Chart | None) -> None:
        if chart != self.chart:
            self.chart = chart
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPixelSize(12)
            painter.setFont(font)
            painter.setPen(QColor(colours().muted))
            if self.chart is None:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._t("history.chart_empty"))
                return
            plot = QRectF(self.rect()).adjusted(_LEFT, _TOP, -_RIGHT, -_BOTTOM)
            self._paint_frame(painter, plot, self.chart)
            self._paint_series(painter, plot, self.chart)

    def _paint_frame(self, painter: QPainter, plot: QRectF, chart: Chart) -> None:
        theme, align = colours(), Qt.AlignmentFlag
        painter.drawText(QRectF(0, 0, self.width(), 18), align.AlignLeft, self._t("history.chart"))
        below = QRectF(plot.left(), plot.bottom() + 4, plot.width(), 18)
        painter.drawText(below, align.AlignLeft, chart.first_time)
        painter.drawText(below, align.AlignRight, chart.last_time)
        for level, text in chart.levels:
            y = round(_at(plot, 0, level).y()) + 0.5
            painter.setPen(QColor(theme.muted))
            painter.drawText(QRectF(0, y - 9, _LEFT - 8, 18), align.AlignRight | align.AlignVCenter, text)
            painter.setPen(QColor(theme.line))
            painter.drawLine(QLineF(plot.left(), y, plot.right(), y))
        legend = QRectF(0, 0, plot.right(), 18)
        for text, colour in ((f"● {self._t('history.chart_mark')}", theme.near), (chart.trigger_text, theme.text)):
            painter.setPen(QColor(colour))
            painter.drawText(legend, align.AlignRight, text)
            legend.setRight(legend.right() - painter.fontMetrics().horizontalAdvance(text) - 16)

    def _paint_series(self, painter: QPainter, plot: QRectF, chart: Chart) -> None:
        theme = colours()
        line: Sequence[QPointF] = [_at(plot, x, y) for x, y in chart.points]
        wash = QColor(theme.accent)
        wash.setAlphaF(0.14)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(wash)
        painter.drawPolygon([QPointF(line[0].x(), plot.bottom()), *line, QPointF(line[-1].x(), plot.bottom())])
        painter.setPen(QPen(QColor(theme.accent), 2, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline(line)
        painter.setBrush(QColor(theme.accent))
        painter.drawEllipse(line[-1], 2, 2)
        if chart.trigger is not None:
            painter.setPen(QPen(QColor(theme.text), 1, Qt.PenStyle.DashLine))
            painter.drawLine(_at(plot, 0, chart.trigger), _at(plot, 1, chart.trigger))
        painter.setPen(QPen(QColor(theme.surface), 1.5))
        painter.setBrush(QColor(theme.near))
        for x, y in chart.compactions:
            painter.drawEllipse(_at(plot, x, y), 5, 5)


def _at(plot: QRectF, x: float, y: float) -> QPointF:
    return QPointF(plot.left() + x * plot.width(), plot.bottom() - y * plot.height())
