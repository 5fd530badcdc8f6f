"""An on/off switch."""

from PySide6.QtCore import QPoint, QRectF, QSize, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox

from ui.theme import colours


class Switch(QCheckBox):
    """A check box to screen readers. It slides only under the user's hand: `setChecked` is never animated."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedSize(self.sizeHint())
        self._slide = QVariantAnimation(self, duration=110, startValue=1.0, endValue=0.0)
        self._slide.valueChanged.connect(lambda _: self.update())
        self.clicked.connect(lambda: self._slide.start())

    def sizeHint(self) -> QSize:
        return QSize(40, 24)

    def hitButton(self, position: QPoint) -> bool:
        return self.rect().contains(position)

    def knob_position(self) -> float:
        """0 for off, 1 for on."""
        left = self._slide.currentValue() if self._slide.state() == QVariantAnimation.State.Running else 0.0
        return 1 - left if self.isChecked() else left

    def paintEvent(self, event: QPaintEvent) -> None:
        track = QRectF(self.rect()).adjusted(2, 2, -2, -2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            if self.hasFocus():
                painter.setPen(QPen(QColor(colours().text), 1))
                painter.drawRoundedRect(track.adjusted(-1.5, -1.5, 1.5, 1.5), 11.5, 11.5)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().accent if self.isChecked() else colours().faint))
            painter.drawRoundedRect(track, 10, 10)
            painter.setBrush(QColor("white"))
            painter.drawEllipse(QRectF(track.x() + 2 + 16 * self.knob_position(), track.y() + 2, 16, 16))
