"""Choosing whose settings a page shows: all sessions', or those of a project, a model or a session."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from tray.controller import Controller
from tray.i18n import Translator
from tray.labels.scopes import scope_choices
from tray.problems import BadValue
from tray.settings.policy import Target
from tray.settings.projects import find_project
from tray.state import Snapshot
from ui.widgets.basics import label, row
from ui.widgets.choice import ListChoice

_ANOTHER_FOLDER = "folder"


def _value_of(target: Target) -> str:
    return f"{target.scope} {target.key}"


class ChosenScope(QObject):
    """The pages of a window share it."""

    changed = Signal()
    target = Target()

    def choose(self, target: Target) -> None:
        self.target = target
        self.changed.emit()


class ScopePicker(QWidget):
    def __init__(self, t: Translator, controller: Controller, scope: ChosenScope) -> None:
        super().__init__()
        self._t, self._controller, self._scope = t, controller, scope
        self._targets: dict[str, Target] = {}
        self.choice = ListChoice(t("settings.scope"))
        self.choice.setFixedWidth(300)
        self.choice.activated.connect(self._on_chosen)
        self.setLayout(row(label(t("settings.scope"), "muted"), self.choice))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        titles = scope_choices(snapshot, self._scope.target)
        self._targets |= {_value_of(target): target for target in titles}  # an open list may hold an earlier one
        options = {_value_of(target): title for target, title in titles.items()}
        options[_ANOTHER_FOLDER] = self._t("settings.another_folder")
        self.choice.show_options(options, _value_of(self._scope.target))

    def _on_chosen(self) -> None:
        value = self.choice.currentData()
        self._scope.choose(self._targets.get(value, self._scope.target))
        if value == _ANOTHER_FOLDER:
            dialog = QFileDialog(self, self._t("settings.choose_project"), fileMode=QFileDialog.FileMode.Directory)
            dialog.setOption(QFileDialog.Option.ShowDirsOnly)
            dialog.fileSelected.connect(self._choose_folder)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def _choose_folder(self, folder: str) -> None:
        try:
            key = find_project(folder, self._controller.snapshot.policy.owners("project"))
        except BadValue as problem:
            self._controller.set_notice(problem.message, "error")
        else:
            self._scope.choose(Target("project", key))
