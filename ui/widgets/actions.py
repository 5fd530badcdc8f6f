"""Buttons and menus made from `Action`s."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from tray.labels.intents import Action, Intent
from ui.widgets.basics import button, refill, row, without_mnemonics

Emit = Callable[[Intent, object], None]


def _perform(action: Action, emit: Emit) -> None:
    if action.intent:
        emit(action.intent, action.value)


def action_button(action: Action, role: str, emit: Emit) -> QPushButton:
    widget = button(action.label, role, lambda: _perform(action, emit))
    widget.setEnabled(action.intent is not None)
    return widget


class ActionButton(QPushButton):
    """One button whose action changes, and which keeps the keyboard focus when it does."""

    action = Action("")

    def show_action(self, action: Action) -> None:
        self.action = action
        self.setText(without_mnemonics(action.label))
        self.setEnabled(action.intent is not None)


def changing_button(role: str, emit: Emit) -> ActionButton:
    widget = button("", role, kind=ActionButton)
    assert isinstance(widget, ActionButton)
    widget.clicked.connect(lambda: _perform(widget.action, emit))
    return widget


class Links(QWidget):
    def __init__(self, emit: Emit, role: str = "link") -> None:
        super().__init__()
        self._emit, self._role = emit, role
        self._actions: Sequence[Action] = ()
        self._row = row(spacing=10)
        self.setLayout(self._row)

    def show_actions(self, actions: Sequence[Action]) -> None:
        if actions != self._actions:
            self._actions = actions
            refill(self._row, [action_button(action, self._role, self._emit) for action in actions])


class ActionMenu:
    """Fills a menu from groups of actions, and changes its rows in place where it can, since it may be open."""

    def __init__(self, menu: QMenu, emit: Emit) -> None:
        self._menu, self._emit = menu, emit
        self._groups: Sequence[Sequence[Action]] = ()
        self._rows: dict[QAction, Action] = {}
        menu.triggered.connect(self._on_triggered)

    def show_groups(self, groups: Sequence[Sequence[Action]]) -> None:
        if groups == self._groups:
            return
        rows = list(self._rows)
        if list(map(len, groups)) != list(map(len, self._groups)):
            self._menu.clear()
            rows = []
            for group in groups:
                if rows:
                    self._menu.addSeparator()
                rows += [self._menu.addAction("") for _ in group]
        self._groups = groups
        self._rows = dict(zip(rows, (action for group in groups for action in group), strict=True))
        for item, action in self._rows.items():
            item.setText(without_mnemonics(action.label))
            item.setEnabled(action.intent is not None)
            item.setCheckable(action.checked is not None)
            item.setChecked(bool(action.checked))

    def _on_triggered(self, item: QAction) -> None:
        action = self._rows[item]
        item.setChecked(bool(action.checked))  # the tick follows the state, not the click
        _perform(action, self._emit)


def drop_menu(under: QWidget, groups: Sequence[Sequence[Action]], emit: Emit) -> None:
    """Its right edge lies under that of the button, so that it stays over the window that it belongs to."""
    menu = QMenu(under)
    menu.setMinimumWidth(under.width())
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
    rows = ActionMenu(menu, emit)
    rows.show_groups(groups)
    menu.setProperty("rows", rows)  # keeps it alive for as long as the menu
    menu.popup(under.mapToGlobal(QPoint(under.width() - menu.sizeHint().width(), under.height() + 2)))
