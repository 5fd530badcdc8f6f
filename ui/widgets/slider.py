"""A slider that only previews while it moves."""

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSlider

from ui.theme import colours

REST_MS = 700
# Each end lies over the middle of its preset.
_INSET = 21
_DOT_GAP = 7


class RestingSlider(QSlider):
    """A move ends on release, or when the keys come to rest. One that ends where it began changes nothing."""

    previewed = Signal(int)
    committed = Signal(int)
    abandoned = Signal()

    def __init__(self, name: str, low: int, high: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(low, high)
        self.setAccessibleName(name)
        self.setFixedHeight(30)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.dimmed = False
        self.limited_from: int | None = None
        self._start: int | None = None
        self._shown = low
        self._pressed_at = float("-inf")
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._finish)
        self.valueChanged.connect(self._on_moved)

    def show_value(self, value: int, *, dimmed: bool) -> None:
        if self._start is None and (value, dimmed) != (self.value(), self.dimmed):
            self._shown, self.dimmed = value, dimmed
            self.blockSignals(True)
            self.setValue(value)
            self.blockSignals(False)
            self.update()

    def show_limit(self, limited_from: int | None) -> None:
        """From this value on the track is dotted, because moving along it changes nothing."""
        if limited_from != self.limited_from:
            self.limited_from = limited_from
            self.update()

    def abandon(self) -> None:
        if self._start is not None:
            self.setValue(self._start)
            self._finish()

    def x_of(self, value: int) -> float:
        return _INSET + (self.width() - 2 * _INSET) * (value - self.minimum()) / (self.maximum() - self.minimum())

    def _on_moved(self, value: int) -> None:
        if self._start is None:
            self._start = self._shown
        if not self.isSliderDown():
            self._rest.start()
        self.previewed.emit(value)

    def _finish(self) -> None:
        self._rest.stop()
        self.setSliderDown(False)
        start, self._start, self._shown = self._start, None, self.value()
        if start not in (None, self.value()):
            self.committed.emit(self.value())
        elif start is not None:
            self.abandoned.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at = event.timestamp()
            self._rest.stop()
            self.setSliderDown(True)
            if abs(event.position().x() - self.x_of(self.value())) > 9:  # taking hold of the handle does not move it
                self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignores one that began on another control, whose place this has just taken."""
        if event.timestamp() - self._pressed_at <= QApplication.doubleClickInterval():
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            share = (event.position().x() - _INSET) / (self.width() - 2 * _INSET)
            self.setValue(round(self.minimum() + share * (self.maximum() - self.minimum())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._finish()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()
            return
        if event.key() == Qt.Key.Key_Escape:
            self.abandon()
        super().keyPressEvent(event)
        self._rest.stop()  # a key that is held down is not at rest

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if self._start is not None and not self.isSliderDown():
            self._rest.start()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the window, and never changes a setting

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if not self.isSliderDown():
            self._finish()
        super().focusOutEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isSliderDown():
            self.abandon()
        self._finish()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        ink = QColor(theme.faint if self.dimmed and self._start is None else theme.accent)
        y = self.height() / 2
        left, handle, right = (QPointF(self.x_of(value), y) for value in (self.minimum(), self.value(), self.maximum()))
        limit = QPointF(self.x_of(max(self.limited_from - 1, self.minimum())), y) if self.limited_from else right
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, end in ((QColor(theme.track), limit), (ink, min(handle, limit, key=QPointF.x))):
                painter.setPen(QPen(colour, 4, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(left, end)
            painter.setPen(QPen(QColor(theme.faint), 3, c=Qt.PenCapStyle.RoundCap))
            for x in range(round(right.x()), round(limit.x()) + 4, -_DOT_GAP):
                painter.drawPoint(QPointF(x, y))
            if self.hasFocus():
                painter.setPen(QPen(QColor(theme.text), 1))
                painter.drawEllipse(handle, 12, 12)
            painter.setPen(QPen(ink, 1.2))
            painter.setBrush(QColor("white"))
            painter.drawEllipse(handle, 9, 9)
