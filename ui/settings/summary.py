"""The page for who writes a summary, what it is asked for, and what of the user's own it keeps."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar, QWidget

from tray.bridge.wire import Model, SummariserTest
from tray.i18n import Translator
from tray.labels.notes import Note, notice_notes, summariser_warning
from tray.labels.summariser import (
    missing_fallbacks_note,
    other_provider_notes,
    prompt_note,
    shipped_prompts,
    summariser_options,
    summariser_test_note,
    template_text,
)
from tray.settings.keys import rule_for
from tray.settings.policy import SummarySettings
from tray.state import Connection, Snapshot
from ui.panels.notes import Notes
from ui.settings.fields import ModelList
from ui.settings.fold import Fold
from ui.settings.notes_rows import NotesRow
from ui.settings.page import SettingsPage
from ui.settings.rows import card, titled_row
from ui.widgets.basics import Item, button, column
from ui.widgets.markdown import MarkdownView
from ui.window import fetch


class TemplateReader(QWidget):
    """Reading a template does not choose it."""

    def __init__(self, t: Translator) -> None:
        super().__init__()
        self._t, self._prompts, self._templates = t, shipped_prompts(), rule_for("summary.template").choices
        self._chosen, self._own_text = "", ""
        self.tabs, self.view = (
            QTabBar(drawBase=False, expanding=False, usesScrollButtons=False),
            MarkdownView(t("settings.read_templates")),
        )
        self.tabs.setAccessibleName(t("setting.summary.template"))
        for template in self._templates:
            self.tabs.addTab(t(f"choice.summary.template.{template}"))
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.currentChanged.connect(self._show_text)
        self.view.setFixedHeight(230)
        self.setLayout(column(self.tabs, self.view))

    def show_settings(self, summary: SummarySettings) -> None:
        self._own_text = summary.prompt
        if summary.template != self._chosen:
            self._chosen = summary.template
            self.tabs.setCurrentIndex(self._templates.index(summary.template))
        self._show_text()

    def _show_text(self) -> None:
        template = self._templates[self.tabs.currentIndex()]
        self.view.show_markdown(template_text(self._t, template, self._prompts, self._own_text))


class SummaryPage(SettingsPage):
    name = "summary"

    def parts(self) -> list[Item]:
        t = self.t
        self._models: list[Model] | None = None
        self._asked_of: object = None
        self._testing = False
        self._test_note: Note | None = None
        self.test = button(t("action.test_summariser"), "button", self._run_test)
        self.project_notes = NotesRow(t, self.controller, "project", self.scope)
        self.session_notes = NotesRow(t, self.controller, "session", self.scope)
        self.reader, self._prompt_notes = TemplateReader(t), Notes(self.emit_intent)
        self.read_templates = Fold(t("settings.read_templates"), self.reader)

        test_row = titled_row(t("settings.test"), t("settings.test.hint"), self.test)
        models = card(self.setting("summary.model"), self.setting("summary.fallbacks"), test_row)
        template = self.settings("summary.template", "summary.prompt")
        words = card(self.setting("summary.keep_user_tokens"), self.project_notes, self.session_notes)
        self.rows["summary.template"].body.addWidget(self.read_templates)
        self.rows["summary.prompt"].body.addWidget(self._prompt_notes)
        fallbacks = self.rows["summary.fallbacks"].control
        assert isinstance(fallbacks, ModelList)
        fallbacks.test_requested.connect(self._run_test)
        return [
            self.heading(self.scope_picker()),
            models,
            self.notes,
            self.settings(*self.unplaced_keys()),
            template,
            words,
        ]

    def show_snapshot(self, snapshot: Snapshot) -> None:
        connected, summary = snapshot.connection == Connection.CONNECTED, self._summary(snapshot)
        if connected and snapshot.peers != self._asked_of:
            self._asked_of = snapshot.peers
            fetch(self, self.controller, self.controller.queries.models(), self._take_models)
        for key in ("summary.model", "summary.fallbacks"):
            self.rows[key].options = summariser_options(self.t, summary, self._models or [])
        super().show_snapshot(snapshot)
        self.test.setEnabled(connected and not self._testing)
        self.project_notes.show_snapshot(snapshot)
        self.session_notes.show_snapshot(snapshot)
        self.reader.show_settings(summary)
        self._prompt_notes.show_notes([note] if (note := prompt_note(self.t, summary)) else [])

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        summary, sessions = self._summary(snapshot), snapshot.sessions_under(self.scope.target)
        notes: list[Note | None] = [self._test_note, *notice_notes(snapshot), *other_provider_notes(self.t, sessions)]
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
