"""What is read on request, because it is too large or too private for a snapshot."""

from tray.actions.bridges import Bridges
from tray.bridge.history import read_history, read_unused
from tray.bridge.ledger import Ledger
from tray.bridge.recall import StoredSession
from tray.bridge.wire import Checkpoint, Compaction, Model, Sample, Session, UnusedSummary
from tray.problems import Problem
from tray.store import Store


class Queries:
    def __init__(self, store: Store, bridges: Bridges) -> None:
        self._store, self._bridges = store, bridges

    def history(self) -> list[Compaction]:
        return read_history(self._store.snapshot.home)

    def unused_summaries(self) -> list[UnusedSummary]:
        return read_unused(self._store.snapshot.home)

    async def stored_sessions(self) -> dict[str, StoredSession]:
        """Every session that DSH lists, by its id. The most recently used comes first."""
        link = self._bridges.link_with("sessionController", None)
        return {each.id: each for each in await link.call("GET", "/v1/sessions", list[StoredSession], slow=True)}

    async def latest_checkpoint(self, session_id: str | None = None) -> str:
        session_id = self._bridges.session_id_of(session_id)
        text = (await self._bridges.request_any(session_id, "GET", "checkpoint", Checkpoint)).text
        if text is None:
            raise Problem("checkpoint.none")
        return text

    async def checkpoint(self, record: Compaction) -> str | None:
        """None for a trim or a failure."""
        action = f"checkpoint?end_seq={record.end_seq}"
        return (await self._bridges.request_any(record.session_id, "GET", action, Checkpoint)).text

    async def timeline(self, session: Session) -> list[Sample]:
        return await self._bridges.request(session, "GET", "timeline", list[Sample])

    async def ledger(self, session: Session) -> Ledger:
        return await self._bridges.request_any(session.id, "GET", "ledger", Ledger)

    async def models(self) -> list[Model]:
        link = self._bridges.link_with("llm", self._store.snapshot.current)
        return await link.call("GET", "/v1/models", list[Model])
