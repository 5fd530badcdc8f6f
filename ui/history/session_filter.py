"""Which session the History window is about. The choice stays in the window: it never pins the tray."""

from PySide6.QtCore import Signal

from tray.bridge.recall import StoredSession
from tray.bridge.wire import Session
from tray.controller import Controller
from tray.i18n import Message, Translator
from tray.labels.session_names import SessionNames
from tray.state import Snapshot
from ui.widgets.choice import Choice
from ui.window import Loader


class SessionFilter(Choice):
    changed = Signal()

    def __init__(self, t: Translator, controller: Controller) -> None:
        super().__init__(t("name.session"))
        self._t, self._controller = t, controller
        self.chosen = ""
        """Empty for all sessions, or for the current one on a page that shows only one."""
        self.last_read = ""
        """The session that the user has been reading, which is the one to search while none is chosen."""
        self._stored: dict[str, StoredSession] = {}
        self._loader: Loader[dict[str, StoredSession]] = Loader(self, controller, self._take)
        self.activated.connect(self._choose)

    def names(self, snapshot: Snapshot) -> SessionNames:
        """Asks DSH for its list again whenever a session has opened, closed or been renamed."""
        key = snapshot.home, snapshot.connection, {each.id: each.title for each in snapshot.sessions}
        self._loader.want(key, self._controller.queries.stored_sessions)
        return SessionNames(snapshot, self._stored)

    def offer_all(self, snapshot: Snapshot, recorded_ids: list[str]) -> None:
        options = self.names(snapshot).options([*recorded_ids, self.chosen])
        self.show_options({"": self._t("history.all_sessions"), **options}, self.chosen)

    def offer_open(self, snapshot: Snapshot) -> Session | None:
        """Returns the session to show."""
        session = snapshot.session(self.chosen) or snapshot.current
        self.show_options(self.names(snapshot).options(), session.id if session else "")
        return session

    def offer_any(self, snapshot: Snapshot) -> str:
        """Offers closed sessions too. Returns the id of the one to show, which is empty if there is none."""
        closed = [each.id for each in self._stored.values() if not each.parent_id or each.id in snapshot.results]
        current = snapshot.current.id if snapshot.current else next(iter(closed), "")
        self.last_read = self.chosen or self.last_read or current
        self.show_options(self.names(snapshot).options([*closed, self.last_read]), self.last_read)
        return self.last_read

    def _take(self, answer: dict[str, StoredSession] | Message) -> None:
        if not isinstance(answer, Message):  # without an answer, the titles that are known stay
            self._stored = answer
            self.changed.emit()

    def _choose(self) -> None:
        self.chosen = self.currentData()
        self.changed.emit()
