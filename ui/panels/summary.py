"""Everything in the popover, top to bottom."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from tray.i18n import Translator
from tray.labels.controls import Advise
from tray.labels.intents import Action
from tray.labels.view import View
from ui.panels.compaction import CompactRow, ResultRow
from ui.panels.notes import Notes, StatePanel
from ui.panels.session import SessionPicker, UsagePanel
from ui.panels.threshold import ThresholdPanel, TitleRow
from ui.widgets.actions import Emit, Links
from ui.widgets.basics import STRETCH, column, divider, label, row, set_role


class SummaryPanel(QWidget):
    def __init__(self, t: Translator, choices: Callable[[], Sequence[Action]], emit: Emit, advise: Advise) -> None:
        super().__init__()
        self.heading = TitleRow(t, emit)
        self.state = StatePanel(t, emit)
        self.picker = SessionPicker(t, choices, emit)
        self.usage = UsagePanel(t, emit)
        self.threshold = ThresholdPanel(t, emit, advise)
        self.notes = Notes(emit)
        self.compact = CompactRow(t, emit)
        self.result = ResultRow(emit)
        self._dot, self.status = label(), label(role="muted")
        self._dot.setFixedSize(8, 8)
        self._footer = Links(emit, "quiet")
        top = self.heading, self.state, self.picker, column(self.usage, self.threshold, spacing=0)
        controls = self.notes, self.compact, self.result
        bottom = divider(), row(self._dot, self.status, STRETCH, self._footer, spacing=6)
        self.setLayout(column(*top, *controls, *bottom, spacing=8, margins=(15, 12)))

    def show_view(self, view: View, autostart: bool | None) -> None:
        self.heading.show_view(view)
        self.state.show_card(view.card, autostart)
        self.picker.show_view(view.session)
        self.usage.show_view(view.usage)
        self.threshold.show_view(view.controls, view.usage)
        self.notes.show_notes(view.notes)
        self.compact.show_view(view.compact, view.more)
        self.result.show_view(view.result)
        self._footer.show_actions(view.footer)
        self.status.setText(view.status)
        set_role(self._dot, f"dot-{view.status_tone}")
