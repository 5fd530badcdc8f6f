"""A read-only table of plain text."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from ui.theme import colours
from ui.widgets.basics import plain_tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


def paint_when_empty(view: QAbstractItemView, text: str) -> None:
    if not view.model().rowCount():
        with QPainter(view.viewport()) as painter:
            painter.setPen(QColor(colours().muted))
            area = view.viewport().rect().adjusted(12, 0, -12, 0)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


class _Rows(QAbstractTableModel):
    def __init__(self, headings: Sequence[str], parent: QTableView) -> None:
        super().__init__(parent)
        self.headings = headings
        self.rows: Sequence[Sequence[str]] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        return (
            self.headings[section]
            if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )

    def data(self, index: Index, role: int = 0) -> str | None:
        text = self.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(text)
        return text if role == Qt.ItemDataRole.DisplayRole else None


class Table(QTableView):
    def __init__(self, name: str, headings: Sequence[str], when_empty: str, widest_column: int = 200) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self._when_empty, self._widest_column = when_empty, widest_column
        self._model = _Rows(headings, self)
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(28)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setResizeContentsPrecision(20)
        header.setDefaultSectionSize(60)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        self._fit_columns()

    def rows(self) -> Sequence[Sequence[str]]:
        return self._model.rows

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        model = self._model
        if rows == model.rows:
            return
        if len(rows) == len(model.rows):  # keeps the selection and the scroll position
            model.rows = rows
            model.dataChanged.emit(model.index(0, 0), model.index(len(rows) - 1, len(model.headings) - 1))
        else:
            model.beginResetModel()
            model.rows = rows
            model.endResetModel()
        self._fit_columns()

    def _fit_columns(self) -> None:
        self.ensurePolished()
        for column in range(len(self._model.headings) - 1):  # only ever wider, so that nothing jumps about
            needed = max(self.sizeHintForColumn(column), self.horizontalHeader().sectionSizeHint(column)) + 4
            self.setColumnWidth(column, max(self.columnWidth(column), min(needed, self._widest_column)))

    def fit_height(self, most_rows: int) -> None:
        rows = min(len(self._model.rows), most_rows) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_when_empty(self, self._when_empty)
