"""What the pages of the settings window have in common."""

from collections.abc import Callable
from typing import ClassVar

from PySide6.QtWidgets import QMessageBox, QWidget

from tray import APP_NAME
from tray.controller import Controller
from tray.i18n import Translator
from tray.labels.notes import Note, notice_notes
from tray.labels.settings import page_of
from tray.settings.keys import RULES
from tray.state import Snapshot
from ui.panels.notes import Notes
from ui.settings.rows import SettingRow, card
from ui.settings.scope import ChosenScope, ScopePicker
from ui.settings.scoped_rows import ScopedRow
from ui.widgets.actions import Emit
from ui.widgets.basics import STRETCH, Item, column, label, row
from ui.window import Page


class SettingsPage(Page):
    name: ClassVar[str]

    def __init__(self, t: Translator, controller: Controller, emit: Emit, scope: ChosenScope) -> None:
        super().__init__()
        self.t, self.controller, self.emit_intent, self.scope = t, controller, emit, scope
        self.picker: ScopePicker | None = None
        self.rows: dict[str, SettingRow] = {}
        self.notes = Notes(emit)
        self.setLayout(column(*self.parts(), STRETCH, spacing=12, margins=(24, 18)))

    def parts(self) -> list[Item]:
        raise NotImplementedError

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        return notice_notes(snapshot)

    def setting(self, key: str) -> SettingRow:
        usual = self.t, self.controller, key
        self.rows[key] = ScopedRow(*usual, self.scope, self.emit_intent) if RULES[key].scoped else SettingRow(*usual)
        return self.rows[key]

    def settings(self, *keys: str) -> QWidget:
        return card(*map(self.setting, keys))

    def unplaced_keys(self) -> list[str]:
        """This page's settings that have no row yet, in the order of their rules."""
        return [key for key in RULES if page_of(key) == self.name and key not in self.rows]

    def heading(self, *links: QWidget) -> Item:
        return row(label(self.t(f"page.{self.name}"), "title"), STRETCH, *links)

    def scope_picker(self) -> ScopePicker:
        self.picker = ScopePicker(self.t, self.controller, self.scope)
        return self.picker

    def confirm(self, title: str, question: str, answer: str, then: Callable[[], object]) -> None:
        dialog = QMessageBox(QMessageBox.Icon.NoIcon, APP_NAME, title, parent=self, informativeText=question)
        dialog.addButton(answer, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: then())
        dialog.setDefaultButton(dialog.addButton(self.t("action.cancel"), QMessageBox.ButtonRole.RejectRole))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if self.picker:
            self.picker.show_snapshot(snapshot)
        for each in self.rows.values():
            each.show_snapshot(snapshot)
        self.notes.show_notes(self.notes_for(snapshot))
