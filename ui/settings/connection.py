"""The page for the connection, the home, importing, and the three ways back."""

from tray import __version__
from tray.dsh.home import Home, known_homes
from tray.labels.controls import change_label
from tray.labels.intents import Action, Intent, ThresholdChange
from tray.labels.notes import Note, app_notes, notice_notes
from tray.labels.settings import connection_detail, home_options
from tray.settings.policy import Target
from tray.settings.thresholds import Change
from tray.state import Snapshot
from ui.settings.page import SettingsPage
from ui.settings.rows import card, titled_row
from ui.widgets.actions import action_button, changing_button
from ui.widgets.basics import Item, box, button, column, label, row
from ui.widgets.choice import Choice


class ConnectionPage(SettingsPage):
    name = "connection"

    def parts(self) -> list[Item]:
        t, emit = self.t, self.emit_intent
        self.state, self._detail = label(), label(role="muted", wrap=True)
        self.connect_button, self.off, self.disconnect_button = (changing_button("button", emit) for _ in range(3))
        state = row(column(self.state, self._detail, spacing=1), self.connect_button, spacing=14)
        state.setStretch(0, 1)

        self.homes = Choice(t("setting.home"))
        self.homes.setMinimumWidth(120)
        self.homes.activated.connect(lambda: emit(Intent.USE_HOME, self.homes.currentData()))
        self._known_homes: list[Home] = []
        choose = action_button(Action(t("action.choose_home"), Intent.CHOOSE_HOME), "button", emit)
        home = row(self.homes, choose)
        home.setStretch(0, 1)

        importer = action_button(Action(t("action.import"), Intent.IMPORT), "button", emit)
        self.restore = button(t("action.restore_short"), "button", self._confirm_restoring)
        return [
            self.heading(),
            card(box("plain", state), box("plain", column(label(t("setting.home")), home, spacing=6))),
            card(titled_row(t("settings.import"), t("settings.import.hint"), importer)),
            label(t("settings.ways_back"), "heading"),
            card(
                titled_row(t("settings.off"), t("settings.off.hint"), self.off),
                titled_row(t("action.restore_recommended"), t("settings.restore.hint"), self.restore),
                titled_row(t("action.disconnect"), t("settings.disconnect.hint"), self.disconnect_button),
            ),
            self.notes,
            label(t("settings.version", version=__version__), "muted"),
        ]

    def on_enter(self) -> None:
        self._known_homes = list(known_homes())
        self.show_snapshot(self.controller.snapshot)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        t = self.t
        self.state.setText(t(f"state.{snapshot.connection}"))
        self._detail.setText(connection_detail(snapshot))
        # The popover asks what has to be asked before connecting.
        self.connect_button.show_action(Action(t("action.connect_menu"), Intent.OPEN if snapshot.home_exists else None))
        self.connect_button.setVisible(not snapshot.installed)
        self.disconnect_button.show_action(
            Action(t("action.disconnect"), Intent.DISCONNECT if snapshot.installed else None)
        )
        self.off.show_action(self._off_action(snapshot))
        self.homes.show_options(home_options(snapshot, self._known_homes), str(snapshot.home.path))

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        return [*notice_notes(snapshot), *app_notes(snapshot)]

    def _off_action(self, snapshot: Snapshot) -> Action:
        is_off = snapshot.policy.threshold is not None and not snapshot.policy.threshold.enabled
        change: Change = "on" if is_off else "off"
        name = self.t("action.switch_on" if is_off else "action.switch_off")
        text = change_label(self.t, name, snapshot.current, change, Target())
        return Action(text, Intent.CHANGE_THRESHOLD if snapshot.installed else None, ThresholdChange(change, Target()))

    def _confirm_restoring(self) -> None:
        t = self.t
        self.confirm(
            t("action.restore_recommended"),
            t("restore.question"),
            t("action.restore_short"),
            lambda: self.emit_intent(Intent.RESTORE_RECOMMENDED, None),
        )
