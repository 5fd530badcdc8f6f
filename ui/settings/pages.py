"""The pages that are little more than their rows."""

import time

from tray import __version__
from tray.labels.intents import Action, Intent
from tray.labels.notes import Note, notice_notes
from tray.labels.settings import can_notify_near, snooze_note
from tray.state import Snapshot
from ui.settings.fold import Fold
from ui.settings.page import SettingsPage
from ui.settings.rows import SettingRow
from ui.widgets.actions import action_button, changing_button
from ui.widgets.basics import STRETCH, Item, box, column, label, row


class GuardPage(SettingsPage):
    name = "guard"

    def parts(self) -> list[Item]:
        t = self.t
        report = action_button(
            Action(t("settings.guard_report"), Intent.HISTORY, "diagnostics"), "link", self.emit_intent
        )
        switches = self.settings("guard.enabled", "guard.prewarm")
        limits = column(label(t("settings.guard_intro"), "muted", wrap=True), self.settings(*self.unplaced_keys()))
        self.advanced = Fold(t("settings.advanced"), box("plain", limits))
        purpose = label(t("settings.guard_purpose"), "muted", wrap=True)
        return [self.heading(report), purpose, self.notes, switches, self.advanced]


class NearRow(SettingRow):
    def value(self, snapshot: Snapshot) -> object:
        """With no value the switch is off and disabled. The user's choice stays stored."""
        return super().value(snapshot) if can_notify_near(snapshot.policy) else None


class AlertsPage(SettingsPage):
    name = "alerts"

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
        return [self.heading(past), self.settings(*self.unplaced_keys()), row(self.snooze, test, STRETCH), self.notes]

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        snoozed = snooze_note(snapshot, time.time())
        self.snooze.show_action(
            Action(self.t("action.unsnooze" if snoozed else "action.snooze"), Intent.SNOOZE, not snoozed)
        )
        return notice_notes(snapshot) + ([snoozed] if snoozed else [])


class GeneralPage(SettingsPage):
    name = "general"

    def parts(self) -> list[Item]:
        version = label(self.t("settings.version", version=__version__), "muted")
        looks = self.settings("language", "theme")
        return [self.heading(), self.settings(*self.unplaced_keys()), looks, self.notes, version]

    def on_enter(self) -> None:
        self.emit_intent(Intent.READ_AUTOSTART, None)  # the user may have switched it off in the OS
