"""What the editor windows have in common."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeyEvent, QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTabWidget, QWidget

from tray import APP_NAME
from tray.controller import Controller
from tray.state import Snapshot
from ui.theme import window_icon
from ui.widgets.basics import STRETCH, ElidedLabel, box, button, column, label, row


class TextEditor(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self._given = self._shown = ""

    def text(self) -> str:
        """Qt changes some characters, such as a no-break space. A text that nobody has edited comes back as given."""
        shown = self.toPlainText()
        return self._given if shown == self._shown else shown

    def show_text(self, text: str) -> None:
        if text == self.text():
            return
        self.blockSignals(True)
        self.setPlainText(text)
        self._given, self._shown = text, self.toPlainText()
        self.blockSignals(False)

    def focus_end(self) -> None:
        self.setFocus()
        self.moveCursor(QTextCursor.MoveOperation.End)


def tabs_of(*texts: TextEditor) -> QTabWidget:
    """The owner names the tabs, since their language can change."""
    tabs = QTabWidget()
    for text in texts:
        tabs.addTab(box("plain", column(10, text, spacing=0)), "")
    return tabs


class EditorWindow(QWidget):
    """It asks before it closes over text that is not saved."""

    closed = Signal()

    def __init__(self, controller: Controller, size: QSize) -> None:
        super().__init__()
        self.controller = controller
        self.editor = TextEditor()
        self.heading, self.explanation = ElidedLabel("title"), label(role="muted", wrap=True)
        self._question = label(role="note-warning", wrap=True)
        self._stay, self._leave = button("", "link", self._keep_editing), button("", "link", self._close_anyway)
        answers = row(self._stay, self._leave, STRETCH, spacing=12)
        self.closing = box("note-warning", column(self._question, answers, spacing=2, margins=(10, 7)))
        self.closing.hide()
        self._may_lose_text = False
        QShortcut(QKeySequence.StandardKey.Save, self).activated.connect(self.save)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowIcon(window_icon())
        self.resize(size.boundedTo(QGuiApplication.primaryScreen().availableSize() - QSize(20, 60)))

    def has_unsaved_text(self) -> bool:
        raise NotImplementedError

    def save(self) -> None:
        raise NotImplementedError

    def show_snapshot(self, snapshot: Snapshot) -> None:
        raise NotImplementedError

    def show_frame(self, name: str, heading: str, explanation: str) -> None:
        t = self.controller.snapshot.translator
        self.setWindowTitle(f"{name} – {APP_NAME}")
        self.editor.setAccessibleName(name)
        self.heading.setText(heading)
        self.explanation.setText(explanation)
        self._question.setText(t("editor.unsaved"))
        self._stay.setText(t("editor.keep_editing"))
        self._leave.setText(t("editor.close_anyway"))
        if not self.has_unsaved_text():
            self.closing.hide()

    def bring_to_front(self) -> None:
        self.show_snapshot(self.controller.snapshot)
        self.showNormal()
        self.raise_()
        self.activateWindow()

    def _keep_editing(self) -> None:
        self.closing.hide()
        self.editor.setFocus()

    def _close_anyway(self) -> None:
        self._may_lose_text = True
        self.close()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.has_unsaved_text() and not self._may_lose_text:
            event.ignore()
            self.closing.show()
        else:
            self.closed.emit()
