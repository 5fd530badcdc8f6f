"""One setting as a row, made from its rule and its words: its name, its control, and why a value was refused."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget
from shiboken6 import isValid

from tray.controller import Controller
from tray.i18n import Message, Translator
from tray.labels.settings import with_titles
from tray.problems import Problem
from tray.settings.durations import duration_of, parse_duration
from tray.settings.keys import rule_for
from tray.state import Snapshot
from ui.settings.fields import ModelList, TextField
from ui.widgets.basics import box, column, divider, label, row
from ui.widgets.choice import Choice
from ui.widgets.line_field import LineField
from ui.widgets.switch import Switch

_NUMBER_WIDTH = 110
CHOICE_WIDTH = 270
Control = Switch | Choice | ModelList | LineField | TextField
Storer = Callable[[Any], Awaitable[None]]


def titled_row(title: str, hint: str, *controls: QWidget) -> QWidget:
    words = column(label(title, wrap=True), *([label(hint, "muted", wrap=True)] if hint else []), spacing=1)
    layout = row(words, *controls, spacing=14)
    layout.setStretch(0, 1)
    return box("plain", layout)


def card(*rows: QWidget) -> QFrame:
    separated = [part for each in rows for part in (divider(), each)][1:]
    return box("card", column(*separated, spacing=8, margins=(14, 10)))


class SettingRow(QWidget):
    """Every control hands its value over as text, so that it is read as `dsh-compact config` reads it."""

    def __init__(self, t: Translator, controller: Controller, key: str) -> None:
        super().__init__()
        self.t, self.controller, self.key = t, controller, key
        self._rule = rule_for(key)
        self._saving = 0
        self.options = {each: t(f"choice.{key}.{each}") for each in self._rule.choices}
        """The labels of a choice's values. The page supplies those of models."""
        title = t(f"setting.{key}")
        hint = t(f"setting.{key}.hint") if t.knows(f"setting.{key}.hint") else ""
        self.control = self._control(title)
        self.error = label(role="error", wrap=True)
        self.error.hide()
        if isinstance(self.control, TextField):
            self.control.setPlaceholderText(hint)
            parts: list[QWidget] = [label(title), self.control]
        elif isinstance(self.control, ModelList):
            parts = [titled_row(title, hint, self.control.adder), self.control]
        else:
            parts = [titled_row(title, hint, self.control)]
        self.body = column(*parts, self.error, spacing=6)
        self.setLayout(self.body)

    def value(self, snapshot: Snapshot) -> Any:
        return snapshot.setting(self.key)

    def storer(self) -> Storer:
        return partial(self.controller.settings.configure, self.key)

    def holds_refused_text(self) -> bool:
        """Whether closing the window would lose a text: one that could not be saved, or one that is too long to be."""
        field = self.control
        if not isinstance(field, TextField) or not field.unsaved:
            return False
        return not (field.document().isModified() and self._rule.accepts(field.toPlainText()))

    def forget_refusal(self) -> None:
        self.error.hide()
        if isinstance(self.control, LineField | TextField):
            self.control.mark_invalid(False)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if self._saving:
            return
        value = self.value(snapshot)
        if isinstance(self.control, Switch):
            self.control.setChecked(bool(value))
            self.control.setEnabled(value is not None)
        elif isinstance(self.control, Choice):
            self.control.show_options(self.options, value or "")
        elif isinstance(self.control, ModelList):
            self.control.show_models(value, self.options)
        elif isinstance(value, int):
            self.control.show_value(self.t(duration_of(value)) if self._is_duration else f"{value:,}")
        else:
            self.control.show_value(value or "")

    @property
    def _is_duration(self) -> bool:
        return self.key.endswith("_ms")

    def _control(self, title: str) -> Control:
        if self._rule.type == "flag":
            switch = Switch(title)
            switch.clicked.connect(lambda on: self._save(str(on)))
            return switch
        if self._rule.type in ("choice", "model"):
            choice = Choice(title)
            choice.setFixedWidth(CHOICE_WIDTH)
            choice.activated.connect(lambda: self._save(choice.currentData()))
            return choice
        if self._rule.type == "models":
            models = ModelList(self.t, title)
            models.adder.setFixedWidth(CHOICE_WIDTH)
            models.committed.connect(self._save)
            return models
        field = TextField(title) if self._rule.type == "text" else LineField(title)
        field.committed.connect(self._save)
        if isinstance(field, LineField):
            field.setFixedWidth(_NUMBER_WIDTH)
            field.setAlignment(Qt.AlignmentFlag.AlignRight)
            field.setPlaceholderText(self.t("settings.automatic") if self._rule.nullable else "")
        return field

    def _parse(self, text: str) -> object:
        if self._is_duration:
            return parse_duration(self._rule, text, self.value(self.controller.snapshot))
        return self._rule.parse(self.key, text)

    def _save(self, text: str) -> None:
        store = self.storer()  # now, while its scope is still the one on screen

        async def save() -> None:
            error = None
            try:
                await store(self._parse(text))
            except Problem as problem:
                error = problem.message
            self._saving -= 1
            if isValid(self):  # closing the window saves, and so does the change of language that replaces this row
                self._show_error(error)
            elif error:
                self.controller.set_notice(error, "error")

        self._saving += 1
        self.controller.tasks.start(save())

    def _show_error(self, error: Message | None) -> None:
        self.error.setText(with_titles(self.t, self.t(error)) if error else "")
        self.error.setVisible(bool(error))
        if isinstance(self.control, LineField | TextField):
            self.control.mark_invalid(bool(error))
        self.show_snapshot(self.controller.snapshot)
