"""A tab for each page."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QTabWidget, QWidget

from tray.bridge.wire import Compaction
from tray.controller import Controller
from tray.i18n import Translator
from tray.state import Snapshot
from ui.history.advice import AdvicePage
from ui.history.compactions import CompactionsPage
from ui.history.context import ContextPage
from ui.history.pages import DiagnosticsPage
from ui.history.search import SearchPage
from ui.history.session_filter import SessionFilter
from ui.widgets.actions import Emit
from ui.widgets.basics import box, column, row
from ui.window import PagedWindow

_MARGIN = 12


class HistoryWindow(PagedWindow):
    def __init__(self, controller: Controller, emit: Emit) -> None:
        super().__init__(controller, emit, "history.title", QSize(1020, 700))
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self._start_search)

    def build(self, t: Translator) -> QWidget:
        self.sessions = SessionFilter(t, self.controller)
        self.sessions.changed.connect(lambda: self.show_snapshot(self.controller.snapshot))
        needs = t, self.controller, self.sessions
        compactions, self._search = CompactionsPage(*needs, self.emit_intent), SearchPage(*needs, self.emit_intent)
        compactions.detail.browse_asked.connect(self._browse)
        self.pages = {
            "context": ContextPage(*needs, self.emit_intent),
            "compactions": compactions,
            "search": self._search,
            "advice": AdvicePage(*needs, self.emit_intent),
            "diagnostics": DiagnosticsPage(t),
        }
        self._tabs = QTabWidget()
        self._tabs.setAccessibleName(t("name.pages"))
        self._tabs.setCornerWidget(box("plain", column(self.sessions, 4, spacing=0)))
        for name, page in self.pages.items():
            self._tabs.addTab(page, t(f"history.tab.{name}"))
        self._tabs.currentChanged.connect(self.turn_to)
        self._fit_filter()
        return box("plain", row(self._tabs, margins=(_MARGIN, 5)))

    def select(self, index: int) -> None:
        self._tabs.setCurrentIndex(index)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        self.sessions.setVisible(self.page_name != "diagnostics" and self.sessions.count() > 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.pages:
            self._fit_filter()

    def _fit_filter(self) -> None:
        """The filter gives way to the tabs, so that none of them is hidden in a narrow window."""
        room = self.width() - self._tabs.tabBar().sizeHint().width() - 3 * _MARGIN
        self.sessions.setFixedWidth(min(max(room, 140), 360))

    def _start_search(self) -> None:
        """Searches the session that is on screen."""
        self.sessions.last_read = self.sessions.currentData() or self.sessions.last_read
        self._tabs.setCurrentWidget(self._search)
        self._search.start_search()

    def _browse(self, compaction: Compaction) -> None:
        self._tabs.setCurrentWidget(self._search)
        self._search.browse(compaction)
