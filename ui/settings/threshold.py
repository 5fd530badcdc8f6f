"""The page for the threshold, the tail, and the models and sessions that have a threshold of their own."""

from datetime import UTC, datetime

from shiboken6 import isValid

from tray.advice.adviser import Adviser
from tray.i18n import message
from tray.labels.intents import Intent
from tray.labels.notes import Note
from tray.labels.session_list import session_choices
from tray.labels.settings import limits_note, override_notes
from tray.labels.view import describe
from tray.state import Snapshot
from ui.panels.notes import Notes
from ui.panels.session import SessionPicker, UsagePanel
from ui.panels.threshold import ThresholdPanel, TitleRow
from ui.settings.page import SettingsPage
from ui.widgets.basics import STRETCH, Item, button, label, row


class ThresholdPage(SettingsPage):
    name = "threshold"

    def parts(self) -> list[Item]:
        t, emit = self.t, self.emit_intent
        self.title_row = TitleRow(t, emit)
        self.picker = SessionPicker(t, lambda: session_choices(self.controller.snapshot), emit)
        self.usage = UsagePanel(t, emit)
        adviser = Adviser(self.controller, lambda: self.threshold.show_hint() if isValid(self) else None)
        self.threshold = ThresholdPanel(t, emit, adviser.line)
        self.limits = label(role="muted", wrap=True)
        self.overrides = Notes(emit)
        self.clear_closed = button(t("action.clear_closed"), "link", self._confirm_clearing)
        tail = self.settings(*self.unplaced_keys())
        overrides = row(label(t("settings.overrides"), "heading"), STRETCH, self.clear_closed), self.overrides
        return [self.title_row, self.picker, self.usage, self.threshold, self.notes, tail, self.limits, *overrides]

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._view = describe(snapshot, snapshot.current, datetime.now(UTC))
        super().show_snapshot(snapshot)
        self.title_row.show_view(self._view)
        self.picker.show_view(self._view.session)
        self.usage.show_view(self._view.usage)
        self.threshold.show_view(self._view.controls)
        self.limits.setText(limits_note(snapshot))
        self.overrides.show_notes(override_notes(snapshot))
        self.clear_closed.setVisible(bool(snapshot.closed_ids))

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        card = self._view.card
        state = [Note(f"{card.heading}: {card.body}", "plain", (card.connect,) if card.connect else ())] if card else []
        return state + [
            note for note in self._view.notes if all(each.intent != Intent.CLEAR_OVERRIDE for each in note.actions)
        ]

    def _confirm_clearing(self) -> None:
        t, controller = self.t, self.controller

        async def clear() -> None:
            count = await controller.settings.clear_closed_sessions()
            controller.set_notice(message("closed.cleared", count=count), "good")

        title = t("closed.title", count=len(controller.snapshot.closed_ids))
        self.confirm(title, t("closed.question"), t("action.clear"), lambda: controller.tasks.start(clear()))
