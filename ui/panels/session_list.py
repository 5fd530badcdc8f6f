"""The list that opens under the session picker: a usage bar and a state for each session."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from tray.desktop.placement import kept_on_screen, nearest_screen
from tray.labels.intents import Action
from tray.labels.session_list import SessionRow
from ui.screens import rect_of, screens
from ui.theme import colours
from ui.widgets.actions import Emit
from ui.widgets.basics import plain_tooltip, set_role
from ui.widgets.usage_bar import paint_bar

Index = QModelIndex | QPersistentModelIndex

_PLAIN_HEIGHT, _SESSION_HEIGHT, _LIST_HEIGHT = 32, 48, 380
_TICK_WIDTH, _INDENT, _DEEPEST_INDENT = 26, 16, 3
_STATUS_WIDTH = 128
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def _height_of(row: Action) -> int:
    return _SESSION_HEIGHT if isinstance(row, SessionRow) else _PLAIN_HEIGHT


def _paint_text(painter: QPainter, area: QRect, side: Qt.AlignmentFlag, text: str, colour: str, size: int) -> int:
    """Returns the width that the text took."""
    font = QFont(painter.font())
    font.setPixelSize(size)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, side, shown)
    return painter.fontMetrics().horizontalAdvance(shown)


def _paint_stroke(painter: QPainter, origin: QPoint, points: list[tuple[int, int]], colour: str, width: float) -> None:
    painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawPolyline([QPointF(origin.x() + x + 0.5, origin.y() + y + 0.5) for x, y in points])


def _paint_session(painter: QPainter, line: QRect, row: SessionRow) -> None:
    theme = colours()
    line = line.adjusted(_INDENT * min(row.depth, _DEEPEST_INDENT), 0, 0, 0)
    if row.depth:
        _paint_stroke(painter, line.topLeft(), [(-13, 2), (-13, 11), (-6, 11)], theme.faint, 1)
    used_width = _paint_text(painter, line, _RIGHT, row.used, theme.text, 13)
    words = line.adjusted(0, 0, -used_width - 10, 0)
    project_width = _paint_text(
        painter, words.adjusted(words.width() * 3 // 5, 0, 0, 0), _RIGHT, row.project, theme.muted, 13
    )
    _paint_text(painter, words.adjusted(0, 0, -project_width - 8, 0), _LEFT, row.label, theme.text, 14)
    below = QRect(line.x(), line.bottom(), line.width(), 18)
    bar = QRect(below.x(), below.y() + 5, below.width() - _STATUS_WIDTH, 10)
    paint_bar(painter, bar, row.bar, 2)
    ink = theme.error if row.attention else theme.muted
    _paint_text(painter, below.adjusted(bar.width() + 4, 0, 0, 0), _RIGHT, row.status, ink, 13)


class _RowDelegate(QStyledItemDelegate):
    """Painted, not built from widgets, so that hundreds of sessions open as fast as three."""

    rows: Sequence[Action] = ()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, _height_of(self.rows[index.row()]))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, area = self.rows[index.row()], option.rect
        line = QRect(area.x() + _TICK_WIDTH, area.y() + 5, area.width() - _TICK_WIDTH - 8, 22)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().hover))
            painter.drawRoundedRect(QRectF(area), 6, 6)
        if row.checked:
            _paint_stroke(painter, line.topLeft(), [(-19, 11), (-16, 14), (-10, 7)], colours().link, 1.8)
        if isinstance(row, SessionRow):
            _paint_session(painter, line, row)
        else:
            _paint_text(painter, line, _LEFT, row.label, colours().text, 14)
        painter.restore()


class SessionList(QListWidget):
    def __init__(self, under: QWidget, name: str, emit: Emit) -> None:
        super().__init__(under)
        self._under, self._emit = under, emit
        self._delegate = _RowDelegate(self)
        set_role(self, "sessions")
        self.setWindowFlags(Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # a click on the picker only closes the list
        self.setAccessibleName(name)
        self.setItemDelegate(self._delegate)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setMouseTracking(True)
        self.itemEntered.connect(self.setCurrentItem)
        self.itemClicked.connect(self._choose)

    @property
    def rows(self) -> Sequence[Action]:
        return self._delegate.rows

    def open_with(self, rows: Sequence[Action]) -> None:
        self.show_rows(rows)
        self.setCurrentRow(next((index for index, row in enumerate(rows) if row.checked), 0))
        self.show()
        self.setFocus(Qt.FocusReason.PopupFocusReason)  # for any other reason, a half-typed threshold would be saved

    def show_rows(self, rows: Sequence[Action]) -> None:
        while self.count() > len(rows):
            self.takeItem(self.count() - 1)
        self._delegate.rows = rows
        self.addItems([""] * (len(rows) - self.count()))
        for index, row in enumerate(rows):
            details = (row.project, row.status, row.used) if isinstance(row, SessionRow) else ()
            self.item(index).setText(", ".join(filter(None, (row.label, *details))))  # for screen readers
            self.item(index).setToolTip(plain_tooltip(f"{row.label}\n{details[0]}".strip()) if details else "")
        self._place()
        self.viewport().update()

    def _place(self) -> None:
        self.ensurePolished()
        height = min(sum(map(_height_of, self.rows)), _LIST_HEIGHT) + 2 * self.frameWidth()
        corner = self._under.mapToGlobal(QPoint(0, self._under.height() + 2))
        wanted = rect_of(QRect(corner, QSize(self._under.width(), height)))
        self.setGeometry(*kept_on_screen(wanted, nearest_screen(screens(), corner.x(), corner.y()).free, gap=0))

    def _choose(self, item: QListWidgetItem) -> None:
        row = self.rows[self.row(item)]
        self.hide()
        if row.intent:
            self._emit(row.intent, row.value)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.viewport().rect().contains(event.position().toPoint()):
            super().mousePressEvent(event)
        else:
            self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.hide()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentItem())
        else:
            super().keyPressEvent(event)
