"""Titles and projects of sessions, open or closed. They come from DSH each time, and are never stored."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tray.bridge.recall import StoredSession
from tray.bridge.wire import Session
from tray.labels.projects import project_of
from tray.labels.sessions import title_of
from tray.state import Snapshot
from tray.text import one_line, short_id


@dataclass(frozen=True)
class SessionNames:
    snapshot: Snapshot
    stored: Mapping[str, StoredSession]

    def session(self, session_id: str) -> Session:
        """For a closed session, the result holds only what DSH's list says about it."""
        stored = self.stored.get(session_id) or StoredSession(session_id)
        closed = Session(session_id, title=stored.title, parent_id=stored.parent_id, cwd=stored.cwd)
        return self.snapshot.session(session_id) or closed

    def title(self, session_id: str) -> str:
        t, session = self.snapshot.translator, self.session(session_id)
        if session.title or session.parent_id or self.snapshot.session(session_id):
            return t(title_of(session))
        return t("history.unnamed", id=one_line(short_id(session_id)))

    def project(self, session_id: str) -> str:
        return project_of(self.session(session_id))

    def label(self, session_id: str) -> str:
        return " · ".join(filter(None, (self.title(session_id), self.project(session_id))))

    def options(self, others: Iterable[str] = ()) -> dict[str, str]:
        """The open sessions, then the others. Two that would look the same get their ids."""
        ids = dict.fromkeys([*(session.id for session in self.snapshot.sessions), *filter(None, others)])
        names = {each: self.label(each) for each in ids}
        counts = Counter(names.values())
        return {each: name if counts[name] == 1 else f"{name} · {short_id(each)}" for each, name in names.items()}
