"""A tab for each page."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QTabWidget, QWidget

from tray.controller import Controller
from tray.i18n import Translator
from tray.state import Snapshot
from ui.history.advice import AdvicePage
from ui.history.compactions import CompactionsPage
from ui.history.pages import AlertsPage, ContextPage, GuardPage
from ui.history.session_filter import SessionFilter
from ui.widgets.actions import Emit
from ui.widgets.basics import box, column, row
from ui.window import PagedWindow


class HistoryWindow(PagedWindow):
    def __init__(self, controller: Controller, emit: Emit) -> None:
        super().__init__(controller, emit, "history.title", QSize(1020, 700))

    def build(self, t: Translator) -> QWidget:
        self.sessions = SessionFilter(t)
        self.sessions.changed.connect(lambda: self.show_snapshot(self.controller.snapshot))
        needs = t, self.controller, self.sessions
        self.pages = {
            "compactions": CompactionsPage(*needs, self.emit_intent),
            "advice": AdvicePage(*needs, self.emit_intent),
            "context": ContextPage(*needs),
            "guard": GuardPage(t),
            "alerts": AlertsPage(t),
        }
        self._tabs = QTabWidget()
        self._tabs.setAccessibleName(t("name.pages"))
        self._tabs.setCornerWidget(box("plain", column(self.sessions, 4, spacing=0)))
        for name, page in self.pages.items():
            self._tabs.addTab(page, t(f"history.tab.{name}"))
        self._tabs.currentChanged.connect(self.turn_to)
        return box("plain", row(self._tabs, margins=(20, 12)))

    def select(self, index: int) -> None:
        self._tabs.setCurrentIndex(index)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        self.sessions.setVisible(self.page_name not in ("guard", "alerts") and self.sessions.count() > 0)
