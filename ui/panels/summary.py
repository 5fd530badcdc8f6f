"""Everything in the popover, top to bottom."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from tray.i18n import Translator
from tray.labels.intents import Action, Intent
from tray.labels.view import View
from ui.panels.notes import Notes, StatePanel
from ui.panels.session import SessionPicker, UsagePanel
from ui.panels.threshold import ThresholdPanel, TitleRow
from ui.widgets.actions import Emit, Links, changing_button
from ui.widgets.basics import STRETCH, ElidedLabel, box, column, divider, label, plain_tooltip, row, set_role
from ui.widgets.still import Contents


class SummaryPanel(QWidget):
    def __init__(self, t: Translator, choices: Callable[[], Sequence[Action]], emit: Emit) -> None:
        super().__init__()
        self.contents: Contents = {}
        self.heading = TitleRow(t, emit)
        self.state = StatePanel(t, emit)
        self.picker = SessionPicker(t, choices, emit)
        self.usage = UsagePanel(t)
        self._divider = divider()
        self.threshold = ThresholdPanel(t, emit, free_wheel=True)
        self.notes = Notes(emit)
        self.compact = changing_button("primary", emit)
        self.result, self.result_links = ElidedLabel("muted"), Links(emit)
        self._result_row = box("plain", row(self.result, STRETCH, self.result_links, spacing=4))
        self._dot, self.status = label(), label(role="muted")
        self._dot.setFixedSize(8, 8)
        footer = Links(emit, "quiet")
        intents = {"history": Intent.HISTORY, "settings": Intent.SETTINGS, "quit": Intent.QUIT}
        footer.show_actions([Action(t(f"action.{name}"), intent) for name, intent in intents.items()])
        parts = (
            self.heading,
            self.state,
            self.picker,
            self.usage,
            self._divider,
            self.threshold,
            self.notes,
            self.compact,
        )
        ending = self._result_row, divider(), row(self._dot, self.status, STRETCH, footer, spacing=6)
        self.setLayout(column(*parts, *ending, spacing=9, margins=(15, 12)))

    def show_view(self, view: View, autostart: bool | None) -> None:
        self.heading.show_view(view)
        self.state.show_card(view.card, autostart)
        self.picker.show_view(view.session)
        self.usage.show_view(view.usage)
        self._divider.setVisible(view.usage is not None)
        self.threshold.show_view(view.controls)
        self.notes.show_notes(view.notes)
        self.compact.setVisible(view.compact is not None)
        self.compact.show_action(view.compact or Action(""))
        self._result_row.setVisible(view.result is not None)
        if view.result:
            self.result.setText(view.result.text)
            self.result.setToolTip(plain_tooltip(view.result.text))
            set_role(self.result, "error" if view.result.failed else "muted")
            self.result_links.show_actions(view.result.actions)
        self.status.setText(view.status)
        set_role(self._dot, f"dot-{view.status_tone}")
        self.contents = {
            self: None,  # for its height, which the scroll bar shows
            self.heading: (view.title, view.controls),
            self.state: (view.card, autostart),
            self.picker: view.session,
            self.usage: view.usage,
            self.threshold: view.controls,
            self.notes: view.notes,
            self.compact: view.compact,
            self._result_row: view.result,
            self.status: view.status,
            self._dot: view.status_tone,
        }
