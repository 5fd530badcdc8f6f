"""Wrapping text that can be selected and copied."""

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QLabel, QMenu

from ui.widgets.basics import set_role

_BREAKING_BACKSLASH = "\\\u200b"


class CopyableLabel(QLabel):
    """Qt wraps a Windows path only at a zero-width space, which must not reach the clipboard."""

    def __init__(self, text: str, role: str) -> None:
        super().__init__(text.replace("\\", _BREAKING_BACKSLASH), textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        set_role(self, role)
        self.setMinimumWidth(1)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        shown = self.selectedText().replace("\u2029", "\n") or self.text()
        text = shown.replace(_BREAKING_BACKSLASH, "\\")
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        copy = menu.addAction(QCoreApplication.translate("QWidgetTextControl", "&Copy"))
        copy.triggered.connect(lambda: QGuiApplication.clipboard().setText(text))
        menu.popup(event.globalPos())
