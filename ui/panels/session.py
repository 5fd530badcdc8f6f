"""The session picker, and the current session's usage."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from tray.i18n import Translator
from tray.labels.intents import Action, Intent
from tray.labels.session_list import SessionView
from tray.labels.usage import UsageView
from ui.panels.session_list import SessionList
from ui.widgets.actions import Emit
from ui.widgets.basics import STRETCH, DropButton, ElidedLabel, button, column, label, plain_tooltip, row
from ui.widgets.usage_bar import UsageButton


class SessionPicker(QWidget):
    def __init__(self, t: Translator, choices: Callable[[], Sequence[Action]], emit: Emit) -> None:
        super().__init__()
        self._t, self._choices, self._emit = t, choices, emit
        self.list: SessionList | None = None
        self.title, self._detail, self._count = ElidedLabel(), ElidedLabel("muted"), label(role="muted")
        self._mark = label(role="dot-error")
        self._mark.setFixedSize(8, 8)
        self.button = button("", "picker", self._open_list, DropButton)
        words = column(STRETCH, self.title, self._detail, STRETCH, spacing=0)
        inside = row(words, self._mark, self._count, 14, spacing=6, margins=(11, 0))
        inside.setStretch(0, 1)
        self.button.setLayout(inside)
        self.setLayout(row(self.button))

    def show_view(self, view: SessionView | None) -> None:
        self.setVisible(view is not None)
        if view is None:
            return
        self.title.setText(view.title)
        self._detail.setText(view.detail)
        self._count.setText(view.count)
        self._mark.setVisible(bool(view.attention))
        self.button.setAccessibleName(f"{self._t('name.session')}: {view.title}, {view.detail}")
        self.button.setAccessibleDescription(view.attention)
        self.button.setToolTip(plain_tooltip(f"{view.title}\n{view.attention}".strip()))
        if self.list and self.list.isVisible():
            self.list.show_rows(self._choices())

    def hideEvent(self, event: QHideEvent) -> None:
        if self.list:
            self.list.hide()

    def _open_list(self) -> None:
        self.list = self.list or SessionList(self, self._t("name.session"), self._emit)
        self.list.open_with(self._choices())


class UsagePanel(QWidget):
    def __init__(self, t: Translator, emit: Emit) -> None:
        super().__init__()
        self.headline, self._share, self.forecast = label(role="headline"), ElidedLabel("muted"), label(role="muted")
        bar = button("", "bar", lambda: emit(Intent.HISTORY, "context"), UsageButton)
        assert isinstance(bar, UsageButton)
        self.bar = bar
        self.bar.setAccessibleName(t("action.view_context"))
        self.bar.setToolTip(plain_tooltip(t("action.view_context")))
        self.setLayout(column(row(self.headline, self._share, STRETCH, self.forecast), self.bar, spacing=0))

    def show_view(self, view: UsageView | None) -> None:
        self.setVisible(view is not None)
        if view:
            self.headline.setText(view.headline)
            self._share.setText(view.share)
            self.forecast.setText(view.forecast)
            self.forecast.setToolTip(plain_tooltip(view.forecast_detail))
            self.bar.show_bar(view.bar, view.spoken)
