"""Restore as copy: a new session that is the old one as it was just before a compaction."""

from tray.actions.bridges import Bridges
from tray.actions.files import SettingsFiles
from tray.actions.queries import Queries
from tray.bridge.client import session_path
from tray.bridge.wire import Compaction, Fork
from tray.i18n import message
from tray.problems import Problem
from tray.settings.policy import Target
from tray.settings.thresholds import store_change
from tray.store import Store


class RestoreActions:
    def __init__(self, store: Store, bridges: Bridges, files: SettingsFiles, queries: Queries) -> None:
        self._store, self._bridges, self._files, self._queries = store, bridges, files, queries

    async def as_copy(self, record: Compaction) -> str:
        """Returns the copy's id. A copy that was made earlier and has had no turn is used again."""
        now = self._store.snapshot
        prefix = now.translator("undo.title_prefix", at=record.at.astimezone().strftime("%m-%d %H:%M"))
        body = {"at_seq": record.restore_seq, "title_prefix": prefix, "reuse": True}
        link = self._bridges.link_with("sessionController", now.session(record.session_id))
        copy = await link.call("POST", session_path(record.session_id, "fork"), Fork, body, slow=True)
        target = Target("session", copy.session_id)
        try:
            await self._files.edit_policy(lambda stored: store_change(stored, target, "off"))
        except Problem as problem:
            raise Problem("undo.unprotected", id=copy.session_id, cause=problem.message) from problem
        self._store.set_notice(message("undo.done", prefix=prefix), "good")
        return copy.session_id

    def latest_record(self, session_id: str | None = None) -> Compaction:
        """The latest good compaction of this session, else of the current one, else of any."""
        self._bridges.require_dsh()
        now = self._store.snapshot
        wanted = session_id or (now.current and now.current.id)
        records = [*self._queries.history(), *filter(None, (session.last for session in now.sessions))]
        for record in sorted(records, key=lambda record: record.at, reverse=True):
            if record.ok and wanted in (None, record.session_id):
                return record
        raise Problem("undo.nothing")
