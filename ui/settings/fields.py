"""The fields that only the settings window has: a text box that saves on focus loss, and a list of choices."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QStyledItemDelegate

from ui.widgets.basics import paint_caret


class TextField(QPlainTextEdit):
    committed = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self._invalid = False

    def show_value(self, text: str) -> None:
        if not self.document().isModified() and not self._invalid and text != self.toPlainText():
            self.setPlainText(text)

    def mark_invalid(self, refused: bool) -> None:
        self._invalid = refused

    def _commit(self) -> None:
        if self.document().isModified():
            self.document().setModified(False)
            self.committed.emit(self.toPlainText())

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._commit()
        super().focusOutEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._commit()


class Choice(QComboBox):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._options: dict[str, str] = {}

    def show_options(self, options: dict[str, str], chosen: str) -> None:
        """`options` maps a value to its label."""
        if options != self._options:
            self._options = options
            self.clear()
            for value, text in options.items():
                self.addItem(text, value)
        self.setCurrentIndex(self.findData(chosen))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the page

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_caret(self, 10)
