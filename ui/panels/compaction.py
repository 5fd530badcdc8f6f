"""Compact now and Preview with their focus field, and the line that tells of the running or the last compaction."""

from PySide6.QtWidgets import QLineEdit, QWidget

from tray.i18n import Translator
from tray.labels.compaction import CompactView, ResultView
from tray.labels.intents import CompactRequest, DraftRequest, Intent
from ui.widgets.actions import Emit, Links, changing_button
from ui.widgets.basics import STRETCH, ElidedLabel, column, plain_tooltip, row, set_role

_LINK_HEIGHT = 22


class CompactRow(QWidget):
    """The focus stays in its field until a compaction has used it, so that a failure does not lose it."""

    def __init__(self, t: Translator, emit: Emit) -> None:
        super().__init__()
        self._emit = emit
        self._view: CompactView | None = None
        self.focus = QLineEdit(placeholderText=t("focus.placeholder"))
        set_role(self.focus, "tall")
        self.focus.setAccessibleName(t("focus.explain"))
        self.focus.setToolTip(plain_tooltip(t("focus.explain")))
        self.button = changing_button("primary", self._compact)
        self.preview = changing_button("secondary", self._compact)
        self.preview.setToolTip(plain_tooltip(t("preview.explain")))
        self.focus.returnPressed.connect(self._on_enter)
        buttons = row(self.preview, self.button, spacing=6)
        buttons.setStretch(1, 1)
        self.setLayout(column(self.focus, buttons, spacing=6))

    def show_view(self, view: CompactView | None) -> None:
        self.setVisible(view is not None)
        if view is None:
            return
        earlier, self._view = self._view or view, view
        if earlier.session_id != view.session_id:
            self.focus.clear()
        if not view.takes_focus and (self.focus.hasFocus() or self.preview.hasFocus()):
            self.window().setFocus()  # Qt would pass it to the next control, which a second Enter would press
        self.focus.setEnabled(view.takes_focus)
        self.preview.show_action(view.preview)
        self.button.show_action(view.action)
        self.button.setToolTip(plain_tooltip(view.explanation))

    def forget_focus(self, used: str) -> None:
        if self.focus.text() == used:
            self.focus.clear()

    def _on_enter(self) -> None:
        if self.focus.text().strip():  # a stray Enter in the empty field compacts nothing
            self.button.click()

    def _compact(self, intent: Intent, request: object) -> None:
        assert isinstance(request, CompactRequest | DraftRequest)
        self._emit(intent, request._replace(focus=self.focus.text()))


class ResultRow(QWidget):
    """Cancel has the row's end to itself, so that nothing else arrives under a pointer that was on its way there."""

    def __init__(self, emit: Emit) -> None:
        super().__init__()
        self.text, self._cancel = ElidedLabel("muted"), Links(emit)
        self.setFixedHeight(_LINK_HEIGHT)
        self.setLayout(row(self.text, STRETCH, self._cancel, spacing=0))

    def show_view(self, view: ResultView | None) -> None:
        self.setVisible(view is not None)
        if view:
            self.text.setText(view.text)
            self.text.setToolTip(plain_tooltip(view.text))
            set_role(self.text, "error" if view.failed else "muted")
            self._cancel.show_actions([view.cancel] if view.cancel else [])
