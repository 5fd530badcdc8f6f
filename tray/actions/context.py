"""Reads what fills a session's context, and puts results away."""

from collections.abc import Sequence

from tray.actions.bridges import Bridges
from tray.bridge.client import Refused
from tray.bridge.context import ContextView, ItemText, PutAway, TakenBack
from tray.i18n import message
from tray.problems import BadValue, Problem
from tray.store import Store


class ContextActions:
    """A session id of None means the current session."""

    def __init__(self, store: Store, bridges: Bridges) -> None:
        self._store, self._bridges = store, bridges

    async def view(self, session_id: str | None, limit: int | None = None) -> ContextView:
        """`limit` is the most items to list."""
        session = self._bridges.require_session(session_id)
        action = "context" if limit is None else f"context?limit={limit}"
        return await self._bridges.request(session, "GET", action, ContextView, slow=True)

    async def text_of(self, session_id: str, item_id: int) -> str:
        session = self._bridges.require_session(session_id)
        try:
            return (await self._bridges.request(session, "GET", f"context/item?id={item_id}", ItemText, slow=True)).text
        except Refused as refusal:
            if refusal.code == "no_item":
                raise Problem("context.item_gone") from refusal
            raise

    async def preview(self, session_id: str, ids: Sequence[int]) -> PutAway:
        return await self._put_away(session_id, {"ids": ids, "dry_run": True})

    async def put_away(self, session_id: str | None, ids: Sequence[int]) -> PutAway:
        """The results wait for the session's next step."""
        return await self._put_away(session_id, {"ids": ids})

    async def put_away_last_step(self, session_id: str | None) -> PutAway:
        """For a session whose requests the provider refuses."""
        reply = await self._put_away(session_id, {"last_step": True})
        self._store.set_notice(message("put_away.last_step_done", count=len(reply.ids)), "good")
        return reply

    async def take_back(self, session_id: str | None, ids: Sequence[int] = ()) -> tuple[int, ...]:
        """With no ids, all that wait. Returns those that were still waiting."""
        session = self._bridges.require_session(session_id)
        action = f"put-away?ids={','.join(map(str, ids))}" if ids else "put-away"
        taken = (await self._bridges.request(session, "DELETE", action, TakenBack)).taken_back
        if not taken:
            raise Problem("put_away.nothing_waits")
        return taken

    async def _put_away(self, session_id: str | None, body: object) -> PutAway:
        session = self._bridges.require_session(session_id)
        reply = await self._bridges.request(session, "POST", "put-away", PutAway, body, slow=True)
        if reply.status == "refused":
            raise (Problem if reply.id is None else BadValue)(f"put_away.refused.{reply.reason}", id=reply.id)
        return reply
