"""Reading, writing and replacing the summary that a session's next compaction will use."""

from tray.actions.bridges import Bridges
from tray.actions.compaction import check_focus
from tray.bridge.drafts import Draft, DraftReply
from tray.bridge.failures import failure_words, why_nothing
from tray.problems import BadValue, Problem
from tray.text import well_formed


class DraftChanged(Problem):
    """The draft is no longer the one from which an edit started."""


class DraftCancelled(Problem):
    pass


def _ready(reply: DraftReply) -> Draft:
    """The draft, or the problem that says why there is none."""
    if reply.status == "ready" and reply.draft:
        return reply.draft
    match reply.status:
        case "empty" | "too_large":
            raise BadValue(f"draft.{reply.status}", tokens=f"{reply.max_tokens or 0:,}")
        case "stale" | "gone":
            raise DraftChanged("draft.changed")
        case "nothing":
            raise Problem("text", text=why_nothing(reply.reason))
        case "cancelled":
            raise DraftCancelled("draft.cancelled")
        case "busy":
            raise Problem("compact.busy")
        case _:
            raise Problem("draft.failed", cause=failure_words(reply.error_code or "FAILED", reply.error))


class DraftActions:
    def __init__(self, bridges: Bridges) -> None:
        self._bridges = bridges

    async def read(self, session_id: str | None) -> Draft | None:
        return (await self._request(session_id, "GET")).draft

    async def write(self, session_id: str | None, *, focus: str = "", rewrite: bool = False) -> Draft:
        """Waits for the draft, and has one written if there is none. A focus or `rewrite` asks for a new one."""
        check_focus(focus, model=True)
        body = {"rewrite": rewrite} | ({"focus": well_formed(focus)} if focus.strip() else {})
        return _ready(await self._request(session_id, "POST", body))

    async def replace(self, session_id: str | None, text: str, revision: int | None = None) -> Draft:
        """With a revision, it replaces only that one. The text is the user's own, so its form is not checked."""
        body = {"text": well_formed(text)} | ({} if revision is None else {"revision": revision})
        reply = await self._request(session_id, "PUT", body)
        if reply.status == "nothing":
            raise Problem("draft.no_place", cause=why_nothing(reply.reason))
        return _ready(reply)

    async def discard(self, session_id: str) -> Draft | None:
        """Returns the draft that has gone."""
        reply = await self._request(session_id, "DELETE")
        if reply.status == "busy":
            raise Problem("compact.busy")
        return reply.draft

    async def withdraw(self, session_id: str) -> None:
        """Stops the summary that the user is waiting for, unless a compaction has come to wait for it too."""
        session = self._bridges.require_session(session_id)
        if session.state != "compacting" and not session.queued:
            await self._bridges.request(session, "DELETE", "compact", object)

    async def _request(self, session_id: str | None, method: str, body: object = None) -> DraftReply:
        session = self._bridges.require_session(session_id)
        return await self._bridges.request(session, method, "draft", DraftReply, body, slow=True)
