"""The page for how the app starts, looks and notifies."""

import time

from tray.labels.intents import Action, Intent
from tray.labels.notes import Note, notice_notes
from tray.labels.settings import can_notify_near, snooze_note
from tray.state import Snapshot
from ui.settings.page import SettingsPage
from ui.settings.rows import SettingRow
from ui.widgets.actions import action_button, changing_button
from ui.widgets.basics import STRETCH, Item, label, row


class NearRow(SettingRow):
    def value(self, snapshot: Snapshot) -> object:
        """With no value the switch is off and disabled. The user's choice stays stored."""
        return super().value(snapshot) if can_notify_near(snapshot.policy) else None


class GeneralPage(SettingsPage):
    name = "general"

    def setting(self, key: str) -> SettingRow:
        if key != "notify.near":
            return super().setting(key)
        return self.rows.setdefault(key, NearRow(self.t, self.controller, key))

    def parts(self) -> list[Item]:
        self.snooze = changing_button("button", self.emit_intent)
        test = action_button(Action(self.t("action.test"), Intent.TEST_NOTIFICATION), "button", self.emit_intent)
        past = action_button(
            Action(self.t("settings.past_alerts"), Intent.HISTORY, "diagnostics"), "link", self.emit_intent
        )
        alerts = self.settings(*(key for key in self.unplaced_keys() if key.startswith("notify.")))
        return [
            self.heading(),
            self.settings(*self.unplaced_keys()),
            row(label(self.t("settings.notifications"), "heading"), STRETCH, past),
            alerts,
            row(self.snooze, test, STRETCH),
            self.notes,
        ]

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        snoozed = snooze_note(snapshot, time.time())
        self.snooze.show_action(
            Action(self.t("action.unsnooze" if snoozed else "action.snooze"), Intent.SNOOZE, not snoozed)
        )
        return notice_notes(snapshot) + ([snoozed] if snoozed else [])

    def on_enter(self) -> None:
        self.emit_intent(Intent.READ_AUTOSTART, None)  # the user may have switched it off in the OS
