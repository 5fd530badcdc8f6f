"""A drop-down list of choices."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyledItemDelegate, QStyleOptionComboBox

from ui.widgets.basics import paint_caret


class Choice(QComboBox):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._options: dict[str, str] = {}

    def show_options(self, options: dict[str, str], chosen: str) -> None:
        """`options` maps a value to its label. An open list is left as it is under the user's hand."""
        if self.view().isVisible():
            return
        if options != self._options:
            self._options = options
            self.clear()
            for value, text in options.items():
                self.addItem(text, value)
        self.setCurrentIndex(self.findData(chosen))

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        """Qt would cut a long label in the middle of a letter."""
        super().initStyleOption(option)
        field = QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(QStyle.ComplexControl.CC_ComboBox, option, field, self).width()
        option.currentText = self.fontMetrics().elidedText(option.currentText, Qt.TextElideMode.ElideRight, room)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the page

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_caret(self, 10)


class ListChoice(Choice):
    """A key opens the list and picks nothing, so that each option is read before it takes effect."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.showPopup()
        else:
            event.ignore()
