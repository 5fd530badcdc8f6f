"""The threshold's controls: the switch beside the title, and the scope, unit, slider or count, and presets."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from tray.i18n import Translator
from tray.labels.controls import Advise, ControlsView, Hint, hint_for, limit_of
from tray.labels.effects import effect_of
from tray.labels.intents import Intent
from tray.labels.numbers import full_count
from tray.labels.sessions import value_of
from tray.labels.view import View
from tray.problems import BadValue
from tray.settings.policy import Threshold
from tray.settings.thresholds import PERCENT, PERCENT_PRESETS, TOKEN_PRESETS, parse_token_limit
from ui.widgets.actions import Emit, drop_menu
from ui.widgets.basics import STRETCH, DropButton, ElidedLabel, box, button, column, label, plain_tooltip, row, set_role
from ui.widgets.line_field import LineField
from ui.widgets.slider import RestingSlider
from ui.widgets.switch import Switch


class TitleRow(QWidget):
    def __init__(self, t: Translator, emit: Emit) -> None:
        super().__init__()
        self.title, self.switch = ElidedLabel("title"), Switch(t("name.switch"))
        self.switch.clicked.connect(lambda on: emit(Intent.SET_THRESHOLD, "on" if on else "off"))
        self.setLayout(row(self.title, STRETCH, self.switch))

    def show_view(self, view: View) -> None:
        self.title.setText(view.title)
        self.switch.setVisible(view.controls is not None)
        self.switch.setChecked(bool(view.controls and view.controls.threshold.enabled))
        self.switch.setToolTip(plain_tooltip(view.controls.switch_warning if view.controls else ""))


class ThresholdPanel(QWidget):
    """Choosing a unit only shows its controls: nothing is applied until a value is chosen."""

    def __init__(self, t: Translator, emit: Emit, advise: Advise) -> None:
        super().__init__()
        self._t, self._emit, self._advise = t, emit, advise
        self._view: ControlsView | None = None
        self._chosen_unit: str | None = None
        self._refusal = ""
        self._pointed_at: Threshold | None = None  # the preset that has the pointer or the keyboard
        self.scope = button("", "drop", self._drop_scopes, DropButton)
        self.units = {unit: self._unit_button(unit) for unit in ("percent", "tokens")}

        self.slider = RestingSlider(t("name.slider"), PERCENT.min, PERCENT.max)
        self.slider.previewed.connect(lambda percent: emit(Intent.PREVIEW, percent))
        self.slider.sliderPressed.connect(self.show_hint)
        self.slider.sliderReleased.connect(self.show_hint)
        self.slider.abandoned.connect(lambda: emit(Intent.PREVIEW, None))
        self.slider.committed.connect(lambda percent: self._apply(Threshold(percent=percent)))
        self.field = LineField(t("name.tokens"))
        self.field.textEdited.connect(self.show_hint)
        self.field.committed.connect(self._on_typed)

        self.presets: dict[Threshold, QPushButton] = {}
        self._editors = QStackedWidget()
        self._add_editor(self.slider, [Threshold(percent=percent) for percent in PERCENT_PRESETS])
        self._add_editor(self.field, [Threshold(tokens=tokens) for tokens in TOKEN_PRESETS])
        # The hint keeps its line while it is empty, so that no control moves when it appears.
        self.hint, self._error = ElidedLabel("muted"), label(role="error", wrap=True)
        self.hint.squeezes = True
        segments = box("card", row(*self.units.values(), spacing=0, margins=(2, 2)))
        self.setLayout(
            column(row(self.scope, STRETCH, segments), 6, self._editors, 6, self.hint, self._error, spacing=0)
        )

    def show_view(self, view: ControlsView | None) -> None:
        earlier, self._view = self._view, view
        if earlier and earlier.subject != (view and view.subject):
            self._refusal = ""
            self.field.revert()
            self.slider.abandon()
        self.setVisible(view is not None)
        if view is None:
            return
        threshold = view.threshold
        unit_in_force = "tokens" if threshold.tokens else "percent"
        if self._chosen_unit == unit_in_force:
            self._chosen_unit = None
        unit = self._chosen_unit or unit_in_force
        self.scope.setText(view.scope)
        self.scope.setAccessibleName(f"{self._t('name.scope')}: {view.scope}")
        for name, segment in self.units.items():
            segment.setChecked(name == unit)
        self._editors.setCurrentIndex(list(self.units).index(unit))
        self.slider.show_value(view.slider, dimmed=not (threshold.enabled and threshold.percent))
        self.slider.show_limit(view.limited_from)
        self.field.show_value(full_count(view.tokens))
        for preset, chip in self.presets.items():
            chip.setChecked(preset == threshold)
            effect, limit = effect_of(view.affected, preset), limit_of(self._t, view.affected, preset)
            compacts = effect is not None and effect.compacts
            set_role(chip, "chip" + "-limited" * bool(limit) + "-compacts" * compacts)
            chip.setToolTip(plain_tooltip(limit))
            chip.setAccessibleDescription(self._t("threshold.compacts.spoken") if compacts else limit)
        self.show_hint()

    def start_afresh(self) -> None:
        self._pointed_at = None
        self._show_unit(None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        arrived = event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn)
        if arrived or event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut):
            self._pointed_at = next((each for each, chip in self.presets.items() if arrived and chip is watched), None)
            self.show_hint()
        return False

    def _considered(self, view: ControlsView) -> Threshold | None:
        """The value that the user is about to choose."""
        if view.previewing or self.slider.isSliderDown():
            return view.threshold
        if self._pointed_at or not self.field.isModified():
            return self._pointed_at
        try:
            return parse_token_limit(self.field.text())
        except BadValue:
            return None

    def show_hint(self) -> None:
        view = self._view
        if view is None:
            return
        considered, hint = self._considered(view), Hint()
        if considered and view.affected:
            hint = hint_for(self._t, view.affected, considered, self._advise)
        if not hint.text:
            hint = Hint(self._t(f"unit.pending_{self._chosen_unit}")) if self._chosen_unit else view.hint
        self.hint.setText(hint.text)
        self.hint.setToolTip(plain_tooltip(hint.detail))
        set_role(self.hint, "warning" if hint.warns else "muted")
        self._error.setText(self._refusal)
        self._error.setVisible(bool(self._refusal))
        self.hint.setVisible(hint.warns or (not self._refusal and bool(hint.text or view.affected)))

    def _drop_scopes(self) -> None:
        if self._view:
            drop_menu(self.scope, self._view.scopes, self._emit)

    def _unit_button(self, unit: str) -> QPushButton:
        segment = button(self._t(f"unit.{unit}"), "segment", lambda: self._show_unit(unit))
        segment.setCheckable(True)
        return segment

    def _add_editor(self, control: QWidget, presets: list[Threshold]) -> None:
        chips = row(spacing=6)
        for preset in presets:
            chip = self.presets[preset] = button(value_of(preset), "chip")
            chip.setCheckable(True)
            chip.setAccessibleName(self._t("name.preset", value=value_of(preset)))
            chip.clicked.connect(lambda _=False, preset=preset: self._apply(preset))
            chip.installEventFilter(self)
            chips.addWidget(chip, 1)
        self._editors.addWidget(box("editor", column(control, chips, spacing=5)))

    def _show_unit(self, unit: str | None) -> None:
        self._chosen_unit, self._refusal = unit, ""
        self.field.revert()
        self.show_view(self._view)
        if unit == "tokens":
            self.field.setFocus()
            self.field.selectAll()

    def _on_typed(self, text: str) -> None:
        try:
            self._apply(parse_token_limit(text))
        except BadValue as error:
            self._refusal = self._t(error.message)
            self.field.mark_invalid(True)
            self.show_view(self._view)

    def _apply(self, threshold: Threshold) -> None:
        self._refusal = ""
        self.field.revert()
        self.show_view(self._view)  # a chip is lit by the state, not by the click
        self._emit(Intent.SET_THRESHOLD, threshold)
