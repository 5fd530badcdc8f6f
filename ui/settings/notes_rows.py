"""The rows for the notes of a session and of a project."""

from functools import partial

from tray.controller import Controller
from tray.i18n import Translator
from tray.labels.scopes import scope_name
from tray.labels.settings import notes_target
from tray.settings.policy import Scope, Target
from tray.settings.rules import NOTES_RULE
from tray.state import Snapshot
from ui.settings.fields import TextField
from ui.settings.rows import SettingRow, Storer
from ui.settings.scope import ChosenScope
from ui.widgets.basics import label


class NotesRow(SettingRow):
    """What is typed goes to the session or project that it was typed for, though another may have become current."""

    control: TextField

    def __init__(self, t: Translator, controller: Controller, kind: Scope, scope: ChosenScope) -> None:
        super().__init__(t, controller, f"{kind}_notes", NOTES_RULE)
        self._kind, self._scope = kind, scope
        self._target: Target | None = None
        self._about = label(role="muted", wrap=True)
        self._left_out = label(t("settings.notes_left_out"), "error", wrap=True)
        self._about.setMinimumWidth(1)
        self.body.insertWidget(1, self._about)
        self.body.addWidget(self._left_out)

    def value(self, snapshot: Snapshot) -> str:
        if not self.control.unsaved:
            self._target = notes_target(snapshot, self._kind, self._scope.target)
        return snapshot.notes_at(self._target) if self._target else ""

    def storer(self) -> Storer:
        assert self._target is not None  # the field is disabled without one
        settings = self.controller.settings
        return partial(settings.set_notes if self._kind == "session" else settings.set_project_notes, self._target.key)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        t, target = self.t, self._target
        self._about.setText(
            t("settings.notes_for", scope=scope_name(snapshot, target))
            if target
            else t("settings.notes_no_session" if self._kind == "session" else "settings.notes_no_project")
        )
        self.control.setEnabled(target is not None)
        room = snapshot.policy.under(snapshot.scopes_from(target or Target())).summary.keep_user_tokens
        self._left_out.setVisible(target is not None and not room)
