"""The page for when a compaction runs and who writes its summary, with every expert setting under Advanced."""

from PySide6.QtWidgets import QWidget

from tray.bridge.wire import Model, SummariserTest
from tray.labels.intents import Action, Intent
from tray.labels.notes import Note, app_notes, notice_notes, reset_note, summariser_warning
from tray.labels.settings import limits_note
from tray.labels.summariser import (
    missing_fallbacks_note,
    other_provider_notes,
    prompt_note,
    summariser_options,
    summariser_test_note,
)
from tray.settings.keys import RULES
from tray.settings.policy import SummarySettings
from tray.state import Connection, Snapshot
from ui.panels.notes import Notes
from ui.settings.fields import ModelList
from ui.settings.fold import Fold
from ui.settings.page import SettingsPage
from ui.settings.rows import card, titled_row
from ui.settings.scoped_rows import ThresholdRow
from ui.settings.templates import TemplateReader
from ui.widgets.actions import action_button
from ui.widgets.basics import STRETCH, Item, box, button, column, label, row
from ui.window import fetch


class CompactionPage(SettingsPage):
    name = "compaction"

    def parts(self) -> list[Item]:
        t = self.t
        self._models: list[Model] | None = None
        self._asked_of: object = None
        self._testing = False
        self._test_note: Note | None = None
        self.threshold = ThresholdRow(t, self.scope, self.emit_intent)
        self.test = button(t("action.test_summariser"), "button", self._run_test)
        test_row = titled_row(t("settings.test"), t("settings.test.hint"), self.test)
        summary = card(self.setting("summary.ahead"), self.setting("summary.model"), test_row)
        self.advanced = Fold(t("settings.advanced"), self._expert_settings())
        return [self.heading(self.scope_picker()), card(self.threshold), summary, self.notes, self.advanced]

    def _expert_settings(self) -> QWidget:
        t = self.t
        self.limits = label(role="muted", wrap=True)
        self.reader, self._prompt_notes = TemplateReader(t), Notes(self.emit_intent)
        self.read_templates = Fold(t("settings.read_templates"), self.reader)
        sizes = self.settings("retain_tokens", "summary.keep_user_tokens")
        scoped = self.settings(*(key for key in self.unplaced_keys() if RULES[key].scoped))
        self.rows["summary.template"].body.addWidget(self.read_templates)
        self.rows["summary.prompt"].body.addWidget(self._prompt_notes)
        fallbacks = self.rows["summary.fallbacks"].control
        assert isinstance(fallbacks, ModelList)
        fallbacks.test_requested.connect(self._run_test)
        # The time limit is stored with the guard's settings, and holds for every compaction.
        plain = [key for key in self.unplaced_keys() if not key.startswith("guard.")]
        for_all = label(t("settings.for_all"), "heading"), self.settings(*plain, "guard.compaction_timeout_ms")
        report = Action(t("settings.guard_report"), Intent.HISTORY, "diagnostics")
        guard = (
            row(label(t("settings.guard"), "heading"), STRETCH, action_button(report, "link", self.emit_intent)),
            label(t("settings.guard_purpose"), "muted", wrap=True),
            self.settings(*self.unplaced_keys()),
        )
        return box("plain", column(sizes, self.limits, scoped, 4, *for_all, 4, *guard, spacing=10))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        connected, summary = snapshot.connection == Connection.CONNECTED, self._summary(snapshot)
        if connected and snapshot.peers != self._asked_of:
            self._asked_of = snapshot.peers
            fetch(self, self.controller, self.controller.queries.models(), self._take_models)
        for key in ("summary.model", "summary.fallbacks"):
            self.rows[key].options = summariser_options(self.t, summary, self._models or [])
        super().show_snapshot(snapshot)
        self.test.setEnabled(connected and not self._testing)
        self.threshold.show_snapshot(snapshot)
        self.limits.setText(limits_note(snapshot, self.scope.target))
        self.limits.setVisible(bool(self.limits.text()))
        self.reader.show_settings(summary)
        self._prompt_notes.show_notes([note] if (note := prompt_note(self.t, summary)) else [])

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        summary, sessions = self._summary(snapshot), snapshot.sessions_under(self.scope.target)
        notes: list[Note | None] = [self._test_note, *notice_notes(snapshot), *other_provider_notes(self.t, sessions)]
        notes += *app_notes(snapshot), reset_note(snapshot)
        if snapshot.connection != Connection.CONNECTED:
            notes.append(Note(self.t("settings.no_catalogue")))
        elif self._models is not None:
            warning = summariser_warning(summary.model, self._models, next(iter(sessions), None))
            notes.append(Note(self.t(warning), "warning") if warning else None)
            notes.append(missing_fallbacks_note(self.t, summary, self._models))
        return [note for note in notes if note]

    def _summary(self, snapshot: Snapshot) -> SummarySettings:
        return snapshot.policy.under(snapshot.scopes_from(self.scope.target)).summary

    def _take_models(self, models: list[Model] | None) -> None:
        self._models = models
        self.show_snapshot(self.controller.snapshot)

    def _run_test(self, model: str | None = None) -> None:
        if self._testing:
            return
        self.controller.set_notice(None)
        self._show_test(Note(self.t("settings.testing")), running=True)
        test = self.controller.compaction.test_summariser(model or self._summary(self.controller.snapshot).model)
        fetch(self, self.controller, test, self._take_test)

    def _take_test(self, result: SummariserTest | None) -> None:
        self._show_test(summariser_test_note(self.t, result) if result else None, running=False)

    def _show_test(self, note: Note | None, *, running: bool) -> None:
        self._test_note, self._testing = note, running
        self.show_snapshot(self.controller.snapshot)
