"""What a session's subagents have spent. Each has a log of its own, which the parent's ledger leaves out."""

from collections import defaultdict

from tray.bridge.ledger import Ledger
from tray.bridge.wire import Session
from tray.controller import Controller
from tray.problems import Problem


class Subagents:
    """It keeps the ledgers of the last session's closed subagents, since DSH has to decode a file for each."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._closed: dict[str, Ledger] = {}

    async def ledgers_of(self, session_id: str) -> dict[str, Ledger] | None:
        """By id, for its subagents and theirs. None if DSH cannot give them all."""
        queries, snapshot = self._controller.queries, self._controller.snapshot
        try:
            parents = {each.id: each.parent_id for each in (await queries.stored_sessions()).values()}
            children = defaultdict(list)
            for child, parent in (parents | {each.id: each.parent_id for each in snapshot.sessions}).items():
                children[parent].append(child)
            family = children.pop(session_id, [])
            for child in family:
                family += children.pop(child, [])
            kept = {key: ledger for key, ledger in self._closed.items() if not snapshot.session(key)}
            ledgers = {key: kept.get(key) or await queries.ledger(Session(key)) for key in family}
        except Problem:
            return None
        self._closed = {key: ledger for key, ledger in ledgers.items() if not snapshot.session(key)}
        return ledgers
