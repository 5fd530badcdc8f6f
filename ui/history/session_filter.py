"""Which session the History window is about. The choice stays in the window: it never pins the tray."""

from PySide6.QtCore import Signal

from tray.bridge.wire import Session
from tray.i18n import Translator
from tray.labels.history import session_options
from tray.state import Snapshot
from ui.widgets.choice import Choice


class SessionFilter(Choice):
    changed = Signal()

    def __init__(self, t: Translator) -> None:
        super().__init__(t("name.session"))
        self._t = t
        self.chosen = ""
        """Empty for all sessions, or for the current one on a page that shows only one."""
        self.setFixedWidth(300)
        self.activated.connect(self._choose)

    def offer_all(self, snapshot: Snapshot, recorded_ids: list[str]) -> None:
        options = session_options(snapshot, filter(None, [*recorded_ids, self.chosen]))
        self.show_options({"": self._t("history.all_sessions"), **options}, self.chosen)

    def offer_open(self, snapshot: Snapshot) -> Session | None:
        """Returns the session to show."""
        session = snapshot.session(self.chosen) or snapshot.current
        self.show_options(session_options(snapshot), session.id if session else "")
        return session

    def _choose(self) -> None:
        self.chosen = self.currentData()
        self.changed.emit()
