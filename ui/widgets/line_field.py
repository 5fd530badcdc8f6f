"""A text field that hands over what was typed on Enter or focus loss, and never in between."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from ui.widgets.basics import set_role


class LineField(QLineEdit):
    committed = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._shown = ""
        self.is_invalid = False
        self.returnPressed.connect(self._commit)

    def show_value(self, text: str) -> None:
        """Never over what the user is typing, or has still to correct."""
        self._shown = text
        if not self.isModified() and not self.is_invalid and text != self.text():
            self.setText(text)

    def mark_invalid(self, refused: bool) -> None:
        self.is_invalid = refused
        set_role(self, "invalid" if refused else "valid")

    def revert(self) -> None:
        self.mark_invalid(False)
        self.setText(self._shown)

    def take_typed(self) -> str | None:
        """Takes out what has been typed and not accepted, for `put_typed` to bring back."""
        typed = self.text() if self.isModified() or self.is_invalid else None
        self.revert()
        return typed

    def put_typed(self, text: str) -> None:
        self.setText(text)
        self.setModified(True)

    def _commit(self) -> None:
        """Enter on a value that was only shown changes nothing: a percent's trigger would become a token count."""
        if self.isModified() or self.is_invalid:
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
