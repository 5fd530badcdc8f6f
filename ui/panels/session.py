"""The session picker, and the current session's usage."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from tray.i18n import Translator
from tray.labels.intents import Action
from tray.labels.session_list import SessionView
from tray.labels.usage import UsageView
from ui.panels.session_list import SessionList
from ui.widgets.actions import Emit, changing_button
from ui.widgets.basics import STRETCH, DropButton, ElidedLabel, button, column, label, plain_tooltip, row
from ui.widgets.usage_bar import UsageBar


class SessionPicker(QWidget):
    def __init__(self, t: Translator, choices: Callable[[], Sequence[Action]], emit: Emit) -> None:
        super().__init__()
        self._t, self._choices, self._emit = t, choices, emit
        self.list: SessionList | None = None
        self.title, self._detail, self._count = ElidedLabel(), ElidedLabel("muted"), label(role="muted")
        self._mark = label(role="dot-error")
        self._mark.setFixedSize(8, 8)
        self.button = button("", "picker", self._open_list, DropButton)
        self._unpin = changing_button("picker-side", emit)
        words = column(STRETCH, self.title, self._detail, STRETCH, spacing=0)
        inside = row(words, self._mark, self._count, 14, spacing=6, margins=(11, 0))
        inside.setStretch(0, 1)
        self.button.setLayout(inside)
        layout = row(self.button, self._unpin, spacing=4)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_view(self, view: SessionView | None) -> None:
        self.setVisible(view is not None)
        if view is None:
            return
        self.title.setText(view.title)
        self._detail.setText(view.detail)
        self._count.setText(view.count)
        self._mark.setVisible(bool(view.attention))
        self._unpin.setVisible(view.unpin is not None)
        self._unpin.show_action(view.unpin or Action(""))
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
        self.open_draft = changing_button("link", emit)
        self.bar = UsageBar(t("name.usage"), 12)
        self.figures = {name: label() for name in ("used", "trigger", "window")}
        sides = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
        figures = row()
        for (name, figure), side in zip(self.figures.items(), sides, strict=True):
            caption = label(t(f"usage.{name}"), "muted")
            caption.setAlignment(side)
            figure.setAlignment(side)
            figures.addLayout(column(caption, figure, spacing=0), 1)
        top = row(self.headline, self._share, STRETCH, self.forecast, self.open_draft)
        self.setLayout(column(top, self.bar, 4, figures, spacing=0))

    def show_view(self, view: UsageView | None) -> None:
        self.setVisible(view is not None)
        if view:
            self.headline.setText(view.headline)
            self._share.setText(view.share)
            self.forecast.setText(view.forecast)
            self.forecast.setToolTip(plain_tooltip(view.forecast_detail))
            self.forecast.setVisible(view.open_draft is None)
            self.open_draft.setVisible(view.open_draft is not None)
            self.open_draft.show_action(view.open_draft or Action(""))
            self.open_draft.setToolTip(plain_tooltip(view.forecast_detail))
            self.bar.show_bar(view.bar, view.spoken)
            for name, figure in self.figures.items():
                figure.setText(getattr(view, name))
