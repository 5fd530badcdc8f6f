"""What is read on request, because it is too large or too private for a snapshot."""

from tray.actions.bridges import Bridges
from tray.bridge.client import session_path
from tray.bridge.history import read_history, read_unused
from tray.bridge.wire import Checkpoint, Compaction, Ledger, Model, Sample, Session, UnusedSummary
from tray.problems import Problem
from tray.store import Store


class Queries:
    def __init__(self, store: Store, bridges: Bridges) -> None:
        self._store, self._bridges = store, bridges

    def history(self) -> list[Compaction]:
        return read_history(self._store.snapshot.home)

    def unused_summaries(self) -> list[UnusedSummary]:
        return read_unused(self._store.snapshot.home)

    async def latest_checkpoint(self, session_id: str | None = None) -> str:
        session = self._bridges.require_session(session_id)
        text = (await self._bridges.request(session, "GET", "checkpoint", Checkpoint)).text
        if text is None:
            raise Problem("checkpoint.none")
        return text

    async def checkpoint(self, record: Compaction) -> str | None:
        """None for a trim or a failure."""
        link = self._bridges.link_with("agents", self._store.snapshot.session(record.session_id))
        path = f"{session_path(record.session_id, 'checkpoint')}?end_seq={record.end_seq}"
        return (await link.call("GET", path, Checkpoint, slow=True)).text

    async def timeline(self, session: Session) -> list[Sample]:
        return await self._bridges.request(session, "GET", "timeline", list[Sample])

    async def ledger(self, session: Session) -> Ledger:
        return await self._bridges.request(session, "GET", "ledger", Ledger, slow=True)

    async def models(self) -> list[Model]:
        link = self._bridges.link_with("llm", self._store.snapshot.current)
        return await link.call("GET", "/v1/models", list[Model])
