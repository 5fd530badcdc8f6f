"""The full panel: a list of pages beside the page in view."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from tray.controller import Controller
from tray.i18n import Translator
from ui.settings.compaction import CompactionPage
from ui.settings.connection import ConnectionPage
from ui.settings.general import GeneralPage
from ui.settings.overrides import OverridesPage
from ui.settings.page import SettingsPage
from ui.settings.scope import ChosenScope
from ui.widgets.actions import Emit
from ui.widgets.basics import box, row, scroll_area
from ui.window import PagedWindow

_PAGES = (CompactionPage, OverridesPage, GeneralPage, ConnectionPage)


class SettingsWindow(PagedWindow):
    def __init__(self, controller: Controller, emit: Emit) -> None:
        super().__init__(controller, emit, "settings.title", QSize(820, 700))
        self.setMinimumWidth(700)
        self._may_lose_text = False
        self.scope = ChosenScope(self)
        self.scope.changed.connect(lambda: self.show_snapshot(controller.snapshot))

    def build(self, t: Translator) -> QWidget:
        self.pages = {kind.name: kind(t, self.controller, self.emit_intent, self.scope) for kind in _PAGES}
        self._list = QListWidget()
        self._list.setAccessibleName(t("name.pages"))
        self._list.setFixedWidth(160)
        stack = QStackedWidget()
        for name, page in self.pages.items():
            self._list.addItem(t(f"page.{name}"))
            scroll = scroll_area()
            scroll.setWidget(page)
            stack.addWidget(scroll)
        self._list.currentRowChanged.connect(stack.setCurrentIndex)
        self._list.currentRowChanged.connect(self.turn_to)
        return box("plain", row(self._list, stack, spacing=0))

    def select(self, index: int) -> None:
        self._list.setCurrentRow(index)

    def closeEvent(self, event: QCloseEvent) -> None:
        for page in () if self._may_lose_text else self.findChildren(SettingsPage):
            for each in page.rows.values():
                if each.holds_refused_text():
                    event.ignore()
                    t = page.t
                    reason = t("settings.text_refused", name=t(f"setting.{each.key}"))
                    page.confirm(t("editor.unsaved"), reason, t("editor.close_anyway"), self._close)
                    return
        super().closeEvent(event)

    def _close(self) -> None:
        self._may_lose_text = True
        self.close()
