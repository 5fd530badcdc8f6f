"""Searches and reads what compactions have removed from a session, and gives a message back to its agent."""

from typing import TypeVar

from tray.actions.bridges import Bridges
from tray.bridge.client import Refused
from tray.bridge.recall import Hit, Hits, MessageList, MessagePage, SendReply
from tray.i18n import message
from tray.problems import BadValue, Problem
from tray.store import Store
from tray.text import well_formed

T = TypeVar("T")

MAX_QUERY_LENGTH = 1000


class RecallActions:
    """Everything but `send` works for a closed session too, and does not start its agent."""

    def __init__(self, store: Store, bridges: Bridges) -> None:
        self._store, self._bridges = store, bridges

    async def search(self, session_id: str, query: str, limit: int) -> tuple[Hit, ...]:
        """The best hit comes first. A notice tells of earlier sessions that could not be searched."""
        if not query.strip() or len(query) > MAX_QUERY_LENGTH:
            raise BadValue("recall.bad_query", most=MAX_QUERY_LENGTH)
        body = {"query": well_formed(query), "limit": limit}
        found = await self._call(session_id, "POST", "search", Hits, body)
        if found.deleted_sources:
            self._store.set_notice(message("recall.sources_deleted"), "warning")
        return found.hits

    async def messages(self, session_id: str, end_seq: int | None = None) -> MessageList:
        """All that has left the context, or only what the compaction that ended at `end_seq` removed."""
        action = "messages" if end_seq is None else f"messages?end_seq={end_seq}"
        return await self._call(session_id, "GET", action, MessageList)

    async def page(self, session_id: str, message_id: int, offset: int = 0) -> MessagePage:
        return await self._call(session_id, "GET", f"message?id={message_id}&offset={offset}", MessagePage)

    async def whole_text(self, session_id: str, message_id: int) -> str:
        pages = [await self.page(session_id, message_id)]
        while offset := pages[-1].next_offset:
            pages.append(await self.page(session_id, message_id, offset))
        return "".join(page.text for page in pages)

    async def send(self, session_id: str, message_id: int) -> int:
        """The agent gets the message with its next step, and no turn starts. Returns the size in tokens."""
        if self._store.snapshot.session(session_id) is None:
            await self.page(session_id, message_id)  # an unknown session or message has its own error
            raise Problem("recall.send_closed")
        reply = await self._call(session_id, "POST", "send", SendReply, {"id": message_id})
        if reply.status == "too_large":
            raise Problem("recall.too_large", tokens=reply.tokens, most=reply.max_tokens or 0)
        return reply.tokens

    async def _call(self, session_id: str, method: str, action: str, reply: type[T], body: object = None) -> T:
        try:
            return await self._bridges.request_any(session_id, method, f"recall/{action}", reply, body)
        except Refused as refusal:
            if refusal.code == "no_message":
                raise BadValue("recall.no_message") from refusal
            if refusal.code == "source_deleted":
                raise Problem("recall.source_deleted") from refusal
            raise
