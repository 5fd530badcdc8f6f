"""A slider on the usage bar's scale, which only previews while it moves."""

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
from PySide6.QtWidgets import QSlider

from ui.theme import colours

REST_MS = 700
_KNOB_RADIUS = 9


class RestingSlider(QSlider):
    """A move ends on release, or when the keys come to rest. One that ends where it began changes nothing."""

    previewed = Signal(int)
    committed = Signal(int)
    abandoned = Signal()

    def __init__(self, name: str, low: int, high: int) -> None:
        """Its width stands for 0 to 100%, and it can show any of that. The user can move it from `low` to `high`."""
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, 100)
        self.setAccessibleName(name)
        self.setFixedHeight(26)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.dimmed = False
        self._low, self._high = low, high
        self._percent: float | None = None
        self._start: int | None = None
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._finish)
        self.valueChanged.connect(self._on_moved)

    def show_value(self, percent: float | None, high: int, *, dimmed: bool) -> None:
        """With no percent there is no knob, as for a token count while no window is known."""
        if (percent, high, dimmed) != (self._percent, self._high, self.dimmed):
            self._percent, self._high, self.dimmed = percent, high, dimmed
            self.update()
        if self._start is None:
            self._put(self._resting_value())

    def abandon(self) -> None:
        if self._start is not None:
            self._put(self._start)
            self._finish()

    def x_of(self, percent: float) -> float:
        return self.width() * percent / 100

    def knob_x(self) -> float | None:
        percent = self._percent if self._start is None else self.value()
        return None if percent is None else min(max(self.x_of(percent), _KNOB_RADIUS), self.width() - _KNOB_RADIUS)

    def _resting_value(self) -> int:
        return int((self._percent or 0) + 0.5)

    def _put(self, value: int) -> None:
        self.blockSignals(True)
        self.setValue(value)
        self.blockSignals(False)

    def _on_moved(self, value: int) -> None:
        if self._start is None:
            self._start = self._resting_value()
        self._put(min(max(value, self._low), self._high))
        if not self.isSliderDown():
            self._rest.start()
        self.previewed.emit(self.value())

    def _finish(self) -> None:
        self._rest.stop()
        self.setSliderDown(False)
        start, self._start = self._start, None
        self.update()
        if start not in (None, self.value()):
            self._percent = self.value()  # until the bridge has answered
            self.committed.emit(self.value())
        elif start is not None:
            self.abandoned.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._rest.stop()
            self.setSliderDown(True)
            knob = self.knob_x()
            if knob is None or abs(event.position().x() - knob) > _KNOB_RADIUS:  # taking hold does not move the knob
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setValue(round(100 * event.position().x() / self.width()))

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
        y, knob = self.height() / 2, self.knob_x()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.line), 1))
            painter.drawLine(QPointF(0, y), QPointF(self.width(), y))
            painter.setPen(QPen(QColor(theme.track), 5, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QPointF(self.x_of(self._low), y), QPointF(self.x_of(self._high), y))
            if self.hasFocus():
                painter.setPen(QPen(QColor(theme.text), 1))
                painter.drawEllipse(QPointF(knob or self.x_of(self._low), y), 12, 12)
            if knob is not None:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(ink)
                painter.drawEllipse(QPointF(knob, y), _KNOB_RADIUS, _KNOB_RADIUS)
