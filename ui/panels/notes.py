"""Notes, and the card that says why there is no session to show."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QFrame, QWidget

from tray.i18n import Translator
from tray.labels.intents import ConnectRequest, Intent
from tray.labels.notes import Note
from tray.labels.sessions import value_of
from tray.labels.state_card import StateCard
from tray.settings.thresholds import RECOMMENDED
from ui.widgets.actions import Emit, action_button
from ui.widgets.basics import STRETCH, ElidedLabel, box, column, label, plain_tooltip, refill, row
from ui.widgets.copyable_label import CopyableLabel
from ui.widgets.switch import Switch
from ui.widgets.tick_box import OptionBox, TickBox

# A longer link beside the text would leave the text too narrow a column.
_SHORT_LINK = 10
_WIDEST_ROW_OF_LINKS = 280


def _note_box(note: Note, emit: Emit) -> QFrame:
    role = f"note-{note.tone}"
    text = CopyableLabel(note.text, role)
    links = [action_button(action, "link", emit) for action in note.actions]
    if len(links) == 1 and note.tone == "plain" and len(links[0].text()) <= _SHORT_LINK:
        layout = row(text, *links, margins=(10, 7))
        layout.setStretch(0, 1)
    else:
        fit = sum(link.sizeHint().width() for link in links) <= _WIDEST_ROW_OF_LINKS
        lines = [links] if fit else [[link] for link in links]
        layout = column(text, *(row(*line, STRETCH, spacing=12) for line in lines if line), spacing=2, margins=(10, 7))
    return box(role, layout)


class Notes(QWidget):
    def __init__(self, emit: Emit) -> None:
        super().__init__()
        self._emit = emit
        self.notes: Sequence[Note] = ()
        self._column = column(spacing=6)
        self.setLayout(self._column)

    def show_notes(self, notes: Sequence[Note]) -> None:
        if notes != self.notes:
            self.notes = notes
            refill(self._column, [_note_box(note, self._emit) for note in notes])
        self.setVisible(bool(notes))


def _explained(choice: TickBox, reason: str) -> QBoxLayout:
    return column(choice, row(TickBox.TEXT_INSET, label(reason, "muted", wrap=True), spacing=0), spacing=0)


class StatePanel(QWidget):
    def __init__(self, t: Translator, emit: Emit) -> None:
        super().__init__()
        self._t, self._emit = t, emit
        self.card: StateCard | None = None
        self._autostart: QCheckBox | None = None
        self._column = column(spacing=10)
        self.setLayout(self._column)

    def show_card(self, card: StateCard | None, autostart: bool | None) -> None:
        if card != self.card:
            self.card, self._autostart = card, None
            refill(self._column, self._parts_of(card) if card else [])
        if self._autostart:
            self._autostart.setChecked(bool(autostart))
        self.setVisible(card is not None)

    def _parts_of(self, card: StateCard) -> list[QWidget]:
        words = column(
            label(card.heading, "heading", wrap=True), label(card.body, "muted", wrap=True), spacing=4, margins=(12, 10)
        )
        parts: list[QWidget] = [box("card", words)]
        if card.path:
            path = ElidedLabel(cut=Qt.TextElideMode.ElideMiddle)
            path.setText(card.path)
            path.setToolTip(plain_tooltip(card.path))
            choose = action_button(card.choose, "link", self._emit) if card.choose else 0
            caption = row(label(self._t("setting.home"), "muted"), STRETCH, choose)
            parts.append(box("plain", column(caption, path, spacing=0)))
        if card.offers_threshold:
            parts.append(self._threshold_choice())
        if card.offers_autostart:
            self._autostart = Switch(self._t("setting.autostart"))
            self._autostart.clicked.connect(lambda on: self._emit(Intent.SET_AUTOSTART, on))
            parts.append(box("plain", row(label(self._t("setting.autostart")), STRETCH, self._autostart)))
        if card.upgrade:
            parts.append(action_button(card.upgrade, "primary", self._emit))
        if card.connect:
            self.page_pill = TickBox(self._t("offer.page_pill.tick"))
            self.page_pill.setChecked(True)
            parts.append(box("plain", _explained(self.page_pill, self._t("offer.page_pill.disclosure"))))
            parts.append(action_button(card.connect, "primary", self._connect))
        return parts

    def _threshold_choice(self) -> QWidget:
        t = self._t
        self.recommended = OptionBox(t("first_run.recommended", value=value_of(RECOMMENDED)))
        self.recommended.setChecked(True)
        recommended = _explained(self.recommended, t("first_run.recommended.reason"))
        own = _explained(OptionBox(t("first_run.own")), t("first_run.own.reason"))
        return box("card", column(recommended, own, spacing=4, margins=(12, 8)))

    def _connect(self, intent: Intent, _: object) -> None:
        recommended = self.recommended.isChecked() if self.card and self.card.offers_threshold else None
        self._emit(intent, ConnectRequest(self.page_pill.isChecked(), recommended))
