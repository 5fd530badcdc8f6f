"""The rows that follow the chosen scope, each with a line that says where its value comes from."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from tray.controller import Controller
from tray.i18n import Translator
from tray.labels.intents import Intent, ThresholdChange
from tray.labels.notes import Note
from tray.labels.scopes import setting_source, threshold_source
from tray.labels.settings import threshold_options
from tray.settings.thresholds import parse_change
from tray.state import Snapshot
from ui.settings.rows import CHOICE_WIDTH, SettingRow, Storer, titled_row
from ui.settings.scope import ChosenScope
from ui.widgets.actions import Emit, Links
from ui.widgets.basics import STRETCH, ElidedLabel, column, row, set_role
from ui.widgets.choice import ListChoice


class SourceLine(QWidget):
    def __init__(self, emit: Emit) -> None:
        super().__init__()
        self.text, self._links = ElidedLabel("source"), Links(emit)
        self.setLayout(row(self.text, self._links, STRETCH))
        self.hide()

    def show_note(self, note: Note) -> None:
        self.text.setText(note.text)
        set_role(self.text, "source-own" if note.actions else "source")
        self._links.show_actions(note.actions)
        self.setVisible(bool(note.text))


class ScopedRow(SettingRow):
    def __init__(self, t: Translator, controller: Controller, key: str, scope: ChosenScope, emit: Emit) -> None:
        super().__init__(t, controller, key)
        self._scope, self._target = scope, scope.target
        self.source = SourceLine(emit)
        self.body.addWidget(self.source)

    def value(self, snapshot: Snapshot) -> Any:
        return snapshot.policy.under(snapshot.scopes_from(self._target)).values[self.key]

    def storer(self) -> Storer:
        return partial(self.controller.settings.override, self.key, target=self._target)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if self._target != self._scope.target:
            self._target = self._scope.target
            self.forget_refusal()
        super().show_snapshot(snapshot)
        self.source.show_note(setting_source(snapshot, self.key, self._target))


class ThresholdRow(QWidget):
    def __init__(self, t: Translator, scope: ChosenScope, emit: Emit) -> None:
        super().__init__()
        self._scope, self._emit = scope, emit
        self.control, self.source = ListChoice(t("settings.threshold")), SourceLine(emit)
        self.control.setFixedWidth(CHOICE_WIDTH)
        self.control.activated.connect(self._apply)
        titled = titled_row(t("settings.threshold"), t("settings.threshold.hint"), self.control)
        self.setLayout(column(titled, self.source, spacing=6))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.control.show_options(*threshold_options(snapshot, self._scope.target))
        self.source.show_note(threshold_source(snapshot, self._scope.target))

    def _apply(self) -> None:
        change = parse_change(self.control.currentData())
        self._emit(Intent.CHANGE_THRESHOLD, ThresholdChange(change, self._scope.target))
