"""A link that shows or hides what lies under it."""

from PySide6.QtWidgets import QWidget

from ui.widgets.basics import STRETCH, DropButton, button, column, row


class Fold(QWidget):
    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self.toggle = button(title, "drop", kind=DropButton)
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(content.setVisible)
        self.setLayout(column(row(self.toggle, STRETCH), content))
        content.hide()
