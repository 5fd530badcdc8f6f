"""The editor for the notes that every checkpoint of a session repeats."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from tray.i18n import Translator
from tray.labels.compaction import KeepView
from tray.labels.intents import Intent
from tray.settings.rules import NOTES_RULE
from ui.widgets.actions import Emit
from ui.widgets.basics import button, column, label, set_role

_EDITOR_HEIGHT = 84


class KeepPanel(QWidget):
    """Saves when the editor is left. Its `link`, which opens and closes it, is placed by the owner."""

    def __init__(self, t: Translator, emit: Emit) -> None:
        super().__init__()
        self._t, self._emit = t, emit
        self._view: KeepView | None = None
        self._open = False
        self._saved = ""  # what the editor was last given, or has last handed over
        self.link = button("", "link", self._toggle)
        self.editor = QPlainTextEdit(placeholderText=t("keep.placeholder"), tabChangesFocus=True)
        self.editor.setAccessibleName(t("keep.name"))
        self.editor.setFixedHeight(_EDITOR_HEIGHT)
        self.editor.textChanged.connect(self._draw)
        self.editor.installEventFilter(self)
        self._hint = label(role="muted", wrap=True)
        self.setLayout(column(4, self.editor, self._hint, spacing=4))

    def show_view(self, view: KeepView | None) -> None:
        other_session = (self._view and self._view.session_id) != (view and view.session_id)
        if other_session:
            self._save()
            self._open = False
        changed, self._view = view != self._view, view
        if view and (other_session or (changed and not self._is_edited() and view.text != self._saved)):
            self.editor.setPlainText(view.text)
            self._saved = self.editor.toPlainText()
        self._draw()

    def start_afresh(self) -> None:
        """Notes that could not be saved stay in view."""
        self._open = self._is_too_long()
        self._draw()

    def _is_edited(self) -> bool:
        return self.editor.toPlainText() != self._saved

    def _is_too_long(self) -> bool:
        return not NOTES_RULE.accepts(self.editor.toPlainText())

    def _draw(self) -> None:
        view = self._view
        self.link.setVisible(view is not None)
        self.setVisible(view is not None and self._open)
        if view is None:
            return
        self.link.setText(self._t("keep.done") if self._open else view.link)
        too_long = self._is_too_long()
        self._hint.setText(self._t("keep.too_long", allowed=NOTES_RULE.allowed()) if too_long else view.hint)
        set_role(self._hint, "error" if too_long else "warning" if view.ignored else "muted")

    def _toggle(self) -> None:
        self._save()
        self._open = not self._open or self._is_too_long()
        if not self._open and self.editor.hasFocus():
            self.window().setFocus()
        self._draw()
        if self._open:
            self.editor.setFocus()
            self.editor.moveCursor(QTextCursor.MoveOperation.End)

    def _save(self) -> None:
        if self._view and self._is_edited() and not self._is_too_long():
            self._saved = self.editor.toPlainText()
            self._emit(Intent.KEEP_NOTES, (self._view.session_id, self._saved))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # The editor's own context menu takes the focus too, in the middle of typing.
        left = (
            isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() != Qt.FocusReason.PopupFocusReason
        )
        if left or event.type() == QEvent.Type.Hide:
            self._save()
        return False
