"""Labels, buttons and layouts with the app's conventions: text is always plain, and a `role` picks the style."""

import html
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ui.theme import colours

STRETCH = None
Item = QWidget | QLayout | int | None
_CARET_MARGINS = {"picker": 12, "more": 10}


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") == role:
        return
    widget.setProperty("role", role)
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def without_mnemonics(text: str) -> str:
    return text.replace("&", "&&")


def plain_tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so leave it no doubt."""
    return f"<span style='white-space: pre-wrap'>{html.escape(text)}</span>" if text else ""


def label(text: str = "", role: str = "body", *, wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    set_role(widget, role)
    return widget


def button(
    text: str, role: str, on_click: Callable[[], object] | None = None, kind: type[QPushButton] = QPushButton
) -> QPushButton:
    widget = kind(without_mnemonics(text))
    set_role(widget, role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # the focus ring is for the keyboard
    widget.setAutoDefault(True)  # Enter presses it, as Space does
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def box(role: str, layout: QLayout) -> QFrame:
    widget = QFrame()
    set_role(widget, role)
    widget.setLayout(layout)
    return widget


def scroll_area() -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def divider() -> QFrame:
    widget = QFrame()
    widget.setFixedHeight(1)
    set_role(widget, "divider")
    return widget


def _filled(layout: QBoxLayout, items: tuple[Item, ...], spacing: int, margins: tuple[int, int]) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins, *margins)
    for item in items:
        if isinstance(item, QWidget):
            layout.addWidget(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        elif item is STRETCH:
            layout.addStretch(1)
        else:
            layout.addSpacing(item)
    return layout


def row(*items: Item, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margins)


def column(*items: Item, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins)


def refill(layout: QBoxLayout, widgets: list[QWidget]) -> None:
    while item := layout.takeAt(0):
        if old := item.widget():
            old.hide()
            old.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)
        widget.show()  # at once, so that the window can be sized for it


def paint_caret(widget: QWidget, right_margin: int) -> None:
    x, y = widget.width() - right_margin - 4, widget.height() / 2 + 1
    with QPainter(widget) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours().muted))
        painter.drawPolygon([QPointF(x - 3.5, y - 2.5), QPointF(x + 3.5, y - 2.5), QPointF(x, y + 2.5)])


class DropButton(QPushButton):
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_caret(self, _CARET_MARGINS.get(self.property("role"), 2))


class ElidedLabel(QLabel):
    """One line that shrinks with an ellipsis. `text()` stays whole, for screen readers."""

    squeezes = False
    """Whether it first tries smaller type, for a line whose end matters."""

    def __init__(self, role: str = "body", cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._cut = cut
        set_role(self, role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            font = self.font()
            if self.squeezes and self.fontMetrics().horizontalAdvance(self.text()) > self.width():
                font.setPixelSize(font.pixelSize() - 1)
            painter.setFont(font)
            shown = painter.fontMetrics().elidedText(self.text(), self._cut, self.width() + 1)
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(QRect(0, 0, self.width() + 1, self.height()), Qt.AlignmentFlag.AlignVCenter, shown)
