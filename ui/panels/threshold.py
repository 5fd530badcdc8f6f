"""The threshold's controls: its scope and switch beside the title, and its slider, number and presets."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from tray.i18n import Translator
from tray.labels.controls import Advise, ControlsView, Hint, hint_for, limit_of
from tray.labels.effects import effect_of
from tray.labels.intents import Intent
from tray.labels.sessions import value_of
from tray.labels.usage import UsageView
from tray.labels.view import View
from tray.problems import BadValue
from tray.settings.policy import Threshold
from tray.settings.thresholds import PERCENT, PERCENT_PRESETS, TOKENS, Change, parse_change
from ui.widgets.actions import Emit, drop_menu
from ui.widgets.basics import STRETCH, DropButton, ElidedLabel, box, button, column, label, plain_tooltip, row, set_role
from ui.widgets.line_field import LineField
from ui.widgets.slider import RestingSlider
from ui.widgets.switch import Switch

_FIELD_WIDTH = 104


class TitleRow(QWidget):
    def __init__(self, t: Translator, emit: Emit) -> None:
        super().__init__()
        self._t, self._emit = t, emit
        self._controls: ControlsView | None = None
        self.title, self.switch = ElidedLabel("title"), Switch(t("name.switch"))
        self.switch.clicked.connect(lambda on: emit(Intent.SET_THRESHOLD, "on" if on else "off"))
        self.scope = button("", "scope", self._drop_scopes, DropButton)
        self.setLayout(row(self.title, STRETCH, self.scope, self.switch, spacing=4))

    def show_view(self, view: View) -> None:
        controls = self._controls = view.controls
        self.title.setText(view.title)
        self.scope.setVisible(controls is not None)
        self.switch.setVisible(controls is not None)
        if controls:
            self.scope.setText(controls.scope)
            self.scope.setAccessibleName(f"{self._t('name.scope')}: {controls.scope}")
            self.scope.setToolTip(plain_tooltip(self._t("name.scope")))
            self.switch.setChecked(controls.threshold.enabled)
            self.switch.setToolTip(plain_tooltip(controls.switch_warning))

    def _drop_scopes(self) -> None:
        if self._controls:
            drop_menu(self.scope, self._controls.scopes, self._emit)


def _figure(caption: str, value: QLabel | LineField, side: Qt.AlignmentFlag) -> QWidget:
    name = label(caption, "muted")
    name.setAlignment(side)
    value.setAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    value.setFixedSize(_FIELD_WIDTH, 30)
    return box("plain", column(name, value, spacing=1))


class ThresholdPanel(QWidget):
    def __init__(self, t: Translator, emit: Emit, advise: Advise) -> None:
        super().__init__()
        self._t, self._emit, self._advise = t, emit, advise
        self._view: ControlsView | None = None
        self._typed: dict[str | None, str | None] = {}  # by session, while another is on screen
        self._pointed_at: Threshold | None = None  # the preset that has the pointer or the keyboard

        self.slider = RestingSlider(t("name.slider"), PERCENT.min, PERCENT.max)
        self.slider.previewed.connect(lambda percent: emit(Intent.PREVIEW, percent))
        self.slider.sliderPressed.connect(self.show_hint)
        self.slider.sliderReleased.connect(self.show_hint)
        self.slider.abandoned.connect(lambda: emit(Intent.PREVIEW, None))
        self.slider.committed.connect(lambda percent: self._apply(Threshold(percent=percent)))
        self.field = LineField(t("name.trigger"))
        self.field.setPlaceholderText(t("threshold.example"))
        self.field.setToolTip(plain_tooltip(t("name.trigger")))
        self.field.textChanged.connect(self.show_hint)
        self.field.committed.connect(self._on_typed)
        self._used, self._window, side = label(), label(), Qt.AlignmentFlag
        self._sides = (
            _figure(t("usage.used"), self._used, side.AlignLeft),
            _figure(t("usage.window"), self._window, side.AlignRight),
        )
        trigger = _figure(t("usage.trigger"), self.field, side.AlignHCenter)
        figures = row(self._sides[0], STRETCH, trigger, STRETCH, self._sides[1], spacing=0)

        self.presets = {each: self._chip(each) for each in (Threshold(percent=each) for each in PERCENT_PRESETS)}
        chips = row(*self.presets.values(), spacing=6)
        # The hint keeps its line while it is empty, so that no control moves when it appears.
        self.hint, self._error = ElidedLabel("muted"), label(role="error", wrap=True)
        self.hint.squeezes = True
        self.setLayout(column(self.slider, figures, 10, chips, 6, self.hint, self._error, spacing=0))

    def show_view(self, view: ControlsView | None, usage: UsageView | None) -> None:
        earlier, self._view = self._view, view
        if earlier:
            self._follow(earlier, view)
        self.setVisible(view is not None)
        if view is None:
            return
        self.slider.show_value(view.knob, view.highest, dimmed=not view.threshold.enabled)
        self.field.show_value(view.trigger)
        for side in self._sides:
            side.setVisible(usage is not None)
        self._used.setText(usage.used if usage else "")
        self._window.setText(usage.window if usage else "")
        for preset, chip in self.presets.items():
            effect, limit = effect_of(view.session, preset), limit_of(self._t, view.session, preset)
            compacts = effect is not None and effect.compacts
            set_role(chip, "chip" + "-limited" * bool(limit) + "-compacts" * compacts)
            chip.setToolTip(plain_tooltip(limit))
            chip.setAccessibleDescription(self._t("threshold.compacts.spoken") if compacts else limit)
        self._light_preset()
        self.show_hint()

    def _follow(self, earlier: ControlsView, view: ControlsView | None) -> None:
        """A half-typed number waits with its session. The switch overrules it, or it would switch back on."""
        left, shown = (each.session.id if each and each.session else None for each in (earlier, view))
        if view is None or (left, earlier.target) != (shown, view.target):
            self.slider.abandon()
        if left != shown or view is None:
            self._typed[left] = self.field.take_typed()
            if view and (typed := self._typed.pop(shown, None)) is not None:
                self.field.put_typed(typed)
        elif earlier.threshold.enabled and not view.threshold.enabled:
            self.field.revert()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        arrived = event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn)
        if arrived or event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut):
            self._pointed_at = next((each for each, chip in self.presets.items() if arrived and chip is watched), None)
            self.show_hint()
        return False

    def hideEvent(self, event: QHideEvent) -> None:
        self._pointed_at = None

    def _considered(self, view: ControlsView) -> Threshold | None:
        """The value that the user is about to choose."""
        if view.previewing or self.slider.isSliderDown():
            return view.threshold
        if self._pointed_at or not self.field.isModified():
            return self._pointed_at
        try:
            typed = parse_change(self.field.text())
        except BadValue:
            return None
        return typed if isinstance(typed, Threshold) else None

    def show_hint(self) -> None:
        view = self._view
        if view is None:
            return
        considered, hint = self._considered(view), Hint()
        if considered and view.session:
            hint = hint_for(self._t, view.session, considered, self._advise)
        if not hint.text:
            hint = Hint(self._t("threshold.typing")) if self.field.isModified() else view.hint
        self.hint.setText(hint.text)
        self.hint.setToolTip(plain_tooltip(hint.detail))
        set_role(self.hint, "warning" if hint.warns else "muted")
        self._error.setVisible(self.field.is_invalid)
        self.hint.setVisible(hint.warns or not self.field.is_invalid)

    def _chip(self, preset: Threshold) -> QPushButton:
        chip = button(value_of(preset), "chip", lambda: self._apply(preset))
        chip.setCheckable(True)
        chip.setAccessibleName(self._t("name.preset", value=value_of(preset)))
        chip.installEventFilter(self)
        return chip

    def _light_preset(self) -> None:
        for preset, chip in self.presets.items():
            chip.setChecked(self._view is not None and preset.percent == self._view.preset)

    def _on_typed(self, text: str) -> None:
        try:
            self._apply(parse_change(text))
        except BadValue:
            limits = {"low": PERCENT.min, "high": PERCENT.max, "fewest": TOKENS.min, "most": TOKENS.max}
            self._error.setText(self._t("threshold.refused", **limits))
            self.field.mark_invalid(True)
            self.show_hint()

    def _apply(self, change: Change) -> None:
        self.field.revert()
        self._light_preset()  # a chip is lit by the state, not by the click
        self.show_hint()
        self._emit(Intent.SET_THRESHOLD, change)
