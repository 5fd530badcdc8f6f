"""The session picker, and the current session's usage."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tray.i18n import Translator
from tray.labels.intents import Action
from tray.labels.usage import UsageView
from tray.labels.view import SessionView
from ui.widgets.actions import Emit, drop_menu
from ui.widgets.basics import STRETCH, DropButton, ElidedLabel, button, column, label, plain_tooltip, row
from ui.widgets.usage_bar import UsageBar


class SessionPicker(QWidget):
    def __init__(self, t: Translator, choices: Callable[[], Sequence[Action]], emit: Emit) -> None:
        super().__init__()
        self._name = t("name.session")
        self.title, self._detail, self._count = ElidedLabel(), ElidedLabel("muted"), label(role="muted")
        self.button = button("", "picker", lambda: drop_menu(self.button, choices(), emit), DropButton)
        inside = row(column(STRETCH, self.title, self._detail, STRETCH, spacing=0), self._count, 14, margins=(11, 0))
        inside.setStretch(0, 1)
        self.button.setLayout(inside)
        self.setLayout(row(self.button))

    def show_view(self, view: SessionView | None) -> None:
        self.setVisible(view is not None)
        if view:
            self.title.setText(view.title)
            self._detail.setText(view.detail)
            self._count.setText(view.count)
            self.button.setAccessibleName(f"{self._name}: {view.title}, {view.detail}")
            self.button.setToolTip(plain_tooltip(view.title))


class UsagePanel(QWidget):
    def __init__(self, t: Translator) -> None:
        super().__init__()
        self.headline, self._share, self.forecast = label(role="headline"), ElidedLabel("muted"), label(role="muted")
        self.bar = UsageBar(t("name.usage"), 12)
        self.figures = {name: label() for name in ("used", "trigger", "window")}
        sides = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
        figures = row()
        for (name, figure), side in zip(self.figures.items(), sides, strict=True):
            caption = label(t(f"usage.{name}"), "muted")
            caption.setAlignment(side)
            figure.setAlignment(side)
            figures.addLayout(column(caption, figure, spacing=0), 1)
        self.setLayout(column(row(self.headline, self._share, STRETCH, self.forecast), self.bar, 4, figures, spacing=0))

    def show_view(self, view: UsageView | None) -> None:
        self.setVisible(view is not None)
        if view:
            self.headline.setText(view.headline)
            self._share.setText(view.share)
            self.forecast.setText(view.forecast)
            self.bar.show_bar(view.bar, view.spoken)
            for name, figure in self.figures.items():
                figure.setText(getattr(view, name))
