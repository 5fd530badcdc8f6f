"""A list whose items have a heading and a body, all in plain text."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QTextLayout, QTextOption
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from tray.labels.history import Card
from ui.theme import colours
from ui.widgets.basics import plain_tooltip
from ui.widgets.table import Index, paint_when_empty

_ROOT = QModelIndex()
_LINE, _PAD_X, _PAD_Y, _GAP = 19, 9, 6, 8


class _Cards(QAbstractListModel):
    cards: Sequence[Card] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.cards)

    def data(self, index: Index, role: int = 0) -> str | None:
        card = self.cards[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(" · ".join(filter(None, (card.heading, card.beside_heading))))
        return ", ".join(filter(None, card[:4])) if role == Qt.ItemDataRole.DisplayRole else None


def _wrapped(text: str, font: QFont, width: int, most_lines: int) -> list[str]:
    """The last line holds all that is left, for the caller to shorten."""
    layout, option = QTextLayout(text, font), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    starts: list[int] = []
    while len(starts) < most_lines and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        starts.append(line.textStart())
    layout.endLayout()
    units = text.encode("utf-16-le")  # Qt counts an emoji as two characters
    ends = [*starts[1:], len(units)]
    return [units[2 * start : 2 * end].decode("utf-16-le", "replace") for start, end in zip(starts, ends, strict=False)]


def _paint_text(painter: QPainter, area: QRect, text: str, colour: str, side: Qt.AlignmentFlag, room: int) -> int:
    """Returns the width that the text took."""
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
    painter.setPen(QColor(colour))
    painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, shown)
    return painter.fontMetrics().horizontalAdvance(shown) + _GAP if shown else 0


class _CardPainter(QStyledItemDelegate):
    def __init__(self, view: QListView, model: _Cards, body_lines: int) -> None:
        super().__init__(view)
        self._model, self._body_lines = model, body_lines

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, (1 + self._body_lines) * _LINE + 2 * _PAD_Y + 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        card, theme, state = self._model.cards[index.row()], colours(), QStyle.StateFlag
        left, right = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
        plate = option.rect.adjusted(0, 1, 0, -1)
        painter.save()
        if option.state & (state.State_Selected | state.State_MouseOver):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.selected if option.state & state.State_Selected else theme.card))
            painter.drawRoundedRect(plate, 7, 7)
        font = QFont(option.font)
        font.setPixelSize(12)
        painter.setFont(font)
        top = QRect(plate.left() + _PAD_X, plate.top() + _PAD_Y, plate.width() - 2 * _PAD_X, _LINE)
        below, width = top.translated(0, _LINE), top.width()
        taken = _paint_text(painter, below, card.beside_body, theme.error if card.failed else theme.text, right, width)
        for number, line in enumerate(_wrapped(card.body, font, width - taken, self._body_lines)):
            _paint_text(painter, below.translated(0, number * _LINE), line, theme.muted, left, width - taken)
        # A long heading leaves at least a third of the line to the text beside it.
        room = max(width // 3, width - option.fontMetrics.horizontalAdvance(card.heading) - _GAP)
        taken = _paint_text(painter, top, card.beside_heading, theme.muted, right, room)
        font.setPixelSize(13)
        painter.setFont(font)
        _paint_text(painter, top, card.heading, theme.text, left, width - taken)
        painter.restore()


class CardList(QListView):
    chosen = Signal(int)

    def __init__(self, name: str, body_lines: int = 1) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName(name)
        self.setFrameShape(QListView.Shape.NoFrame)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.when_empty = ""
        self._model = _Cards(self)
        self.setModel(self._model)
        self.setItemDelegate(_CardPainter(self, self._model, body_lines))
        self.selectionModel().currentRowChanged.connect(self._on_row_changed)

    def cards(self) -> Sequence[Card]:
        return self._model.cards

    def show_cards(self, cards: Sequence[Card]) -> None:
        """With as many cards as before, the selection and the scroll position stay."""
        if len(cards) == len(self._model.cards):
            self._model.cards = cards
            self.viewport().update()
        else:
            self._model.beginResetModel()
            self._model.cards = cards
            self._model.endResetModel()

    def choose(self, row: int) -> None:
        self.setCurrentIndex(self._model.index(row))

    def _on_row_changed(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(index.row())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_when_empty(self, self.when_empty)
