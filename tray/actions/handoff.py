"""Continues a session's work in a new session with a short log."""

from tray.actions.bridges import Bridges
from tray.bridge.context import Handoff, HandoffCancelled
from tray.problems import BadValue, Problem
from tray.settings.rules import NOTES_RULE
from tray.store import Store
from tray.text import one_line, well_formed


class HandoffActions:
    def __init__(self, store: Store, bridges: Bridges) -> None:
        self._store, self._bridges = store, bridges

    async def start(self, session_id: str | None, goal: str = "") -> Handoff:
        """Waits for a running turn to end, and for the summary. The reply is either `done` or `cancelled`."""
        if not NOTES_RULE.accepts(goal):
            raise BadValue("handoff.goal_too_long", allowed=NOTES_RULE.allowed())
        session, t = self._bridges.require_session(session_id), self._store.snapshot.translator
        body = {
            "goal": well_formed(goal).strip() or t("handoff.default_goal"),
            "title_prefix": t("handoff.title_prefix"),
        }
        reply = await self._bridges.request(session, "POST", "handoff", Handoff, body, slow=True)
        if reply.status == "refused":
            raise Problem(f"handoff.refused.{reply.reason}")
        if reply.status == "failed":
            raise Problem("handoff.failed", cause=one_line(reply.error))
        return reply

    async def cancel(self, session_id: str | None) -> bool:
        """Returns whether one was waiting or being written."""
        session = self._bridges.require_session(session_id)
        return (await self._bridges.request(session, "DELETE", "handoff", HandoffCancelled)).cancelled
