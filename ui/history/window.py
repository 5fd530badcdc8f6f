"""A tab for each page."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QTabWidget, QWidget

from tray.controller import Controller
from tray.i18n import Translator
from ui.history.pages import AlertsPage, CompactionsPage, GuardPage, ResultPage
from ui.widgets.actions import Emit
from ui.widgets.basics import box, row
from ui.window import PagedWindow


class HistoryWindow(PagedWindow):
    def __init__(self, controller: Controller, emit: Emit) -> None:
        super().__init__(controller, emit, "history.title", QSize(980, 640))

    def build(self, t: Translator) -> QWidget:
        needs = t, self.controller, self.emit_intent
        self.pages = {
            "compactions": CompactionsPage(*needs),
            "result": ResultPage(*needs),
            "guard": GuardPage(*needs),
            "alerts": AlertsPage(*needs),
        }
        self._tabs = QTabWidget()
        self._tabs.setAccessibleName(t("name.pages"))
        for name, page in self.pages.items():
            self._tabs.addTab(page, t(f"history.tab.{name}"))
        self._tabs.currentChanged.connect(self.turn_to)
        return box("plain", row(self._tabs, margins=(20, 12)))

    def select(self, index: int) -> None:
        self._tabs.setCurrentIndex(index)
