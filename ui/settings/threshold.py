"""The page for when a compaction runs, and how."""

from tray.labels.notes import Note, app_notes, notice_notes, reset_note
from tray.labels.settings import limits_note
from tray.state import Snapshot
from ui.settings.page import SettingsPage
from ui.settings.rows import card
from ui.settings.scoped_rows import ThresholdRow
from ui.widgets.basics import Item, label


class ThresholdPage(SettingsPage):
    name = "threshold"

    def parts(self) -> list[Item]:
        self.threshold = ThresholdRow(self.t, self.scope, self.emit_intent)
        self.limits = label(role="muted", wrap=True)
        scoped = card(self.threshold, self.setting("retain_tokens"))
        for_all = label(self.t("settings.for_all"), "heading"), self.settings(*self.unplaced_keys())
        return [self.heading(self.scope_picker()), self.notes, scoped, self.limits, 4, *for_all]

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        self.threshold.show_snapshot(snapshot)
        self.limits.setText(limits_note(snapshot, self.scope.target))
        self.limits.setVisible(bool(self.limits.text()))

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        return [*notice_notes(snapshot), *app_notes(snapshot), *filter(None, [reset_note(snapshot)])]
