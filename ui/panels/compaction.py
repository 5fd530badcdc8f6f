"""Compact now with the menu beside it, and the line that tells of the running or the last compaction."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from tray.i18n import Translator
from tray.labels.compaction import CompactView, ResultView
from tray.labels.intents import Action
from ui.widgets.actions import Emit, Links, changing_button, drop_menu
from ui.widgets.basics import STRETCH, DropButton, ElidedLabel, button, plain_tooltip, row, set_role

_LINK_HEIGHT = 22


class CompactRow(QWidget):
    def __init__(self, t: Translator, emit: Emit) -> None:
        super().__init__()
        self.groups: Sequence[Sequence[Action]] = ()
        self.button = changing_button("primary", emit)
        self.more = button(t("action.more"), "more", lambda: drop_menu(self.more, self.groups, emit), DropButton)
        buttons = row(self.button, self.more, spacing=6)
        buttons.setStretch(0, 1)
        self.setLayout(buttons)

    def show_view(self, view: CompactView | None, more: Sequence[Sequence[Action]]) -> None:
        self.setVisible(view is not None)
        self.groups = more
        if view is None:
            return
        if view.action.intent is None and self.button.hasFocus():
            self.window().setFocus()  # Qt would pass it to the next control, which a second Enter would press
        self.button.show_action(view.action)
        self.button.setToolTip(plain_tooltip(view.explanation))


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
