"""The pages of the settings window."""

import time
from datetime import UTC, datetime

from PySide6.QtWidgets import QWidget

from tray import __version__
from tray.bridge.wire import Model
from tray.controller import Controller
from tray.i18n import Translator
from tray.labels.intents import Action, Intent
from tray.labels.notes import Note, notice_notes, prompt_hint, summariser_warning
from tray.labels.settings import limits_note, override_notes, snooze_note, summariser_options
from tray.labels.view import describe, session_choices
from tray.settings.keys import RULES
from tray.state import Connection, Snapshot
from ui.panels.notes import Notes
from ui.panels.session import SessionPicker, UsagePanel
from ui.panels.threshold import ThresholdPanel, TitleRow
from ui.settings.rows import SettingRow, card
from ui.widgets.actions import Emit, action_button, changing_button
from ui.widgets.basics import STRETCH, Item, column, label, row
from ui.window import Page, fetch


class SettingsPage(Page):
    def __init__(self, t: Translator, controller: Controller, emit: Emit) -> None:
        super().__init__()
        self.t, self.controller, self.emit_intent = t, controller, emit
        self.rows: dict[str, SettingRow] = {}
        self.notes = Notes(emit)
        self.setLayout(column(*self.parts(), STRETCH, spacing=12, margins=(24, 18)))

    def parts(self) -> list[Item]:
        raise NotImplementedError

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        return notice_notes(snapshot)

    def settings(self, *keys: str) -> QWidget:
        self.rows |= {key: SettingRow(self.t, self.controller, key) for key in keys}
        return card(*(self.rows[key] for key in keys))

    def heading(self, page: str) -> QWidget:
        return label(self.t(f"page.{page}"), "title")

    def show_snapshot(self, snapshot: Snapshot) -> None:
        for each in self.rows.values():
            each.refresh()
        self.notes.show_notes(self.notes_for(snapshot))


class ThresholdPage(SettingsPage):
    def parts(self) -> list[Item]:
        t, emit = self.t, self.emit_intent
        self.title_row = TitleRow(t, emit)
        self.picker = SessionPicker(t, lambda: session_choices(self.controller.snapshot), emit)
        self.usage = UsagePanel(t)
        self.threshold = ThresholdPanel(t, emit, free_wheel=False)
        self.limits = label(role="muted", wrap=True)
        self.overrides = Notes(emit)
        tail = self.settings("retain_tokens", "fit_small_windows")
        overrides = label(t("settings.overrides"), "heading"), self.overrides
        return [self.title_row, self.picker, self.usage, self.threshold, self.notes, tail, self.limits, *overrides]

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._view = describe(snapshot, datetime.now(UTC))
        super().show_snapshot(snapshot)
        self.title_row.show_view(self._view)
        self.picker.show_view(self._view.session)
        self.usage.show_view(self._view.usage)
        self.threshold.show_view(self._view.controls)
        self.limits.setText(limits_note(snapshot))
        self.overrides.show_notes(override_notes(snapshot))

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        card = self._view.card
        state = [Note(f"{card.heading}: {card.body}", "plain", (card.connect,) if card.connect else ())] if card else []
        return state + [
            note for note in self._view.notes if all(each.intent != Intent.CLEAR_OVERRIDE for each in note.actions)
        ]


class SummaryPage(SettingsPage):
    def parts(self) -> list[Item]:
        self._models: list[Model] | None = None
        self._asked_of: object = None
        settings = self.settings("summary.model", "summary.template", "summary.prompt")
        self.rows["summary.model"].options = lambda: summariser_options(self.controller.snapshot, self._models or [])
        return [self.heading("summary"), settings, self.notes]

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.connection == Connection.CONNECTED and snapshot.peers != self._asked_of:
            self._asked_of = snapshot.peers
            fetch(self, self.controller, self.controller.queries.models(), self._take_models)
        super().show_snapshot(snapshot)

    def _take_models(self, models: list[Model] | None) -> None:
        self._models = models
        self.show_snapshot(self.controller.snapshot)

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        summary, notes = snapshot.policy.summary, notice_notes(snapshot)
        if snapshot.connection != Connection.CONNECTED:
            notes.append(Note(self.t("settings.no_catalogue")))
        elif self._models is not None and (
            warning := summariser_warning(summary.model, self._models, snapshot.current)
        ):
            notes.append(Note(self.t(warning), "warning"))
        return [*notes, Note(self.t(hint))] if (hint := prompt_hint(summary)) else notes


class GuardPage(SettingsPage):
    def parts(self) -> list[Item]:
        report = action_button(
            Action(self.t("settings.guard_report"), Intent.HISTORY, "guard"), "link", self.emit_intent
        )
        keys = [key for key in RULES if key.startswith("guard.")]
        switches = [key for key in keys if RULES[key].type == "flag"]
        return [
            row(self.heading("guard"), STRETCH, report),
            self.notes,
            self.settings(*switches),
            label(self.t("settings.guard_intro"), "muted", wrap=True),
            self.settings(*(key for key in keys if key not in switches)),
        ]


class AlertsPage(SettingsPage):
    def parts(self) -> list[Item]:
        self.snooze = changing_button("button", self.emit_intent)
        test = action_button(Action(self.t("action.test"), Intent.TEST_NOTIFICATION), "button", self.emit_intent)
        past = action_button(Action(self.t("settings.past_alerts"), Intent.HISTORY, "alerts"), "link", self.emit_intent)
        switches = self.settings(*(key for key in RULES if key.startswith("notify.")))
        return [row(self.heading("alerts"), STRETCH, past), switches, row(self.snooze, test, STRETCH), self.notes]

    def notes_for(self, snapshot: Snapshot) -> list[Note]:
        snoozed = snooze_note(snapshot, time.time())
        self.snooze.show_action(
            Action(self.t("action.unsnooze" if snoozed else "action.snooze"), Intent.SNOOZE, not snoozed)
        )
        return notice_notes(snapshot) + ([snoozed] if snoozed else [])


class GeneralPage(SettingsPage):
    def parts(self) -> list[Item]:
        version = label(self.t("settings.version", version=__version__), "muted")
        return [
            self.heading("general"),
            self.settings("autostart", "pill"),
            self.settings("language", "theme"),
            self.notes,
            version,
        ]
