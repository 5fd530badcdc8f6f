"""One setting as a row: its name, its control, and why a value was refused."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget
from shiboken6 import isValid

from tray.controller import Controller
from tray.i18n import Translator, message
from tray.problems import Problem
from tray.settings.keys import rule_for
from ui.settings.fields import Choice, TextField
from ui.widgets.basics import box, column, divider, label, row
from ui.widgets.line_field import LineField
from ui.widgets.switch import Switch

_NUMBER_WIDTH = 110
_CHOICE_WIDTH = 260


def titled_row(title: str, hint: str, *controls: QWidget) -> QWidget:
    words = column(label(title, wrap=True), *([label(hint, "muted", wrap=True)] if hint else []), spacing=1)
    layout = row(words, *controls, spacing=14)
    layout.setStretch(0, 1)
    return box("plain", layout)


def card(*rows: QWidget) -> QFrame:
    separated = [part for each in rows for part in (divider(), each)][1:]
    return box("card", column(*separated, spacing=8, margins=(14, 10)))


class SettingRow(QWidget):
    """Every control hands its value over as text, so that it is read exactly as `dsh-compact config` reads it."""

    def __init__(self, t: Translator, controller: Controller, key: str) -> None:
        super().__init__()
        self._t, self._controller, self._key = t, controller, key
        self._rule = rule_for(key)
        self._saving = 0
        self.options: Callable[[], dict[str, str]] = lambda: {
            each: t(f"choice.{key}.{each}") for each in self._rule.choices
        }
        title = t(f"setting.{key}")
        hint = t(f"setting.{key}.hint") if t.knows(f"setting.{key}.hint") else ""
        self.control = self._control(title)
        self.refusal = label(role="error", wrap=True)
        self.refusal.hide()
        if isinstance(self.control, TextField):
            self.control.setPlaceholderText(hint)
            self.setLayout(column(label(title), self.control, self.refusal, spacing=6))
        else:
            self.setLayout(column(titled_row(title, hint, self.control), self.refusal, spacing=4))

    def refresh(self) -> None:
        if self._saving:
            return
        value = self._controller.snapshot.setting(self._key)
        text = "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
        if isinstance(self.control, Switch):
            self.control.setChecked(bool(value))
            self.control.setEnabled(value is not None)
        elif isinstance(self.control, Choice):
            self.control.show_options(self.options(), text)
        else:
            self.control.show_value(text)

    def _control(self, title: str) -> Switch | Choice | LineField | TextField:
        if self._rule.type == "flag":
            switch = Switch(title)
            switch.clicked.connect(lambda on: self._save(str(on)))
            return switch
        if self._rule.type in ("choice", "model"):
            choice = Choice(title)
            choice.setFixedWidth(_CHOICE_WIDTH)
            choice.activated.connect(lambda: self._save(choice.currentData()))
            return choice
        field = TextField(title) if self._rule.type == "text" else LineField(title)
        field.committed.connect(self._save)
        if isinstance(field, LineField):
            field.setFixedWidth(_NUMBER_WIDTH)
            field.setAlignment(Qt.AlignmentFlag.AlignRight)
            field.setPlaceholderText(self._t("settings.dsh_own") if self._rule.nullable else "")
        return field

    def _save(self, text: str) -> None:
        async def save() -> None:
            refusal = ""
            try:
                await self._controller.settings.configure(self._key, self._rule.parse(self._key, text))
            except Problem as problem:
                refusal = self._t(problem.message)
            self._saving -= 1
            if isValid(self):  # closing the window saves, and so does the change of language that replaces this row
                self._show_error(refusal)
            elif refusal:
                self._controller.set_notice(message("text", text=refusal), "error")

        self._saving += 1
        self._controller.tasks.start(save())

    def _show_error(self, refusal: str) -> None:
        self.refusal.setText(refusal)
        self.refusal.setVisible(bool(refusal))
        if isinstance(self.control, LineField | TextField):
            self.control.mark_invalid(bool(refusal))
        self.refresh()
