"""Text fields that hand over what was typed on Enter or focus loss, and never in between."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QStyledItemDelegate

from ui.widgets.basics import paint_caret, set_role


class LineField(QLineEdit):
    committed = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._shown = ""
        self._refused = False
        self.returnPressed.connect(self._commit)

    def show_value(self, text: str) -> None:
        """Never over what the user is typing, or has still to correct."""
        self._shown = text
        if not self.isModified() and not self._refused and text != self.text():
            self.setText(text)

    def mark_refused(self, refused: bool) -> None:
        self._refused = refused
        set_role(self, "invalid" if refused else "valid")

    def revert(self) -> None:
        self.mark_refused(False)
        self.setText(self._shown)

    def _commit(self) -> None:
        self.setModified(False)
        self.committed.emit(self.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.revert()
        super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        # The field's own context menu takes the focus too, in the middle of typing.
        if self.isModified() and event.reason() != Qt.FocusReason.PopupFocusReason:
            self._commit()
        super().focusOutEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isModified():
            self._commit()


class TextField(QPlainTextEdit):
    committed = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self._refused = False

    def show_value(self, text: str) -> None:
        if not self.document().isModified() and not self._refused and text != self.toPlainText():
            self.setPlainText(text)

    def mark_refused(self, refused: bool) -> None:
        self._refused = refused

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
