"""Starting and cancelling a compaction, and trying a summariser."""

from tray.actions.bridges import Bridges
from tray.bridge.drafts import CancelReply
from tray.bridge.failures import failure_of, failure_words, why_nothing
from tray.bridge.wire import Cause, CheckpointSummary, Outcome, Session, SummariserTest
from tray.problems import BadValue, Problem
from tray.settings.rules import MODEL, NOTES_RULE
from tray.store import Store
from tray.text import well_formed


class CompactionFailed(Problem):
    def __init__(self, outcome: Outcome) -> None:
        record = outcome.record
        super().__init__(
            "compact.failed", cause=failure_of(record) if record else failure_words("FAILED", outcome.error)
        )


def check_focus(focus: str, *, model: bool) -> None:
    NOTES_RULE.check("focus", focus)
    if focus.strip() and not model:
        raise BadValue("compact.focus_needs_model")


class CompactionActions:
    def __init__(self, store: Store, bridges: Bridges) -> None:
        self._store, self._bridges = store, bridges

    async def request(self, session: Session, cause: Cause, **options: object) -> Outcome:
        """A manual request waits for the end of a running turn; the others give way to it."""
        body = {"cause": cause, "wait": cause == "manual", **options}
        return await self._bridges.request(session, "POST", "compact", Outcome, body, slow=True)

    async def compact_now(
        self, session_id: str | None = None, *, focus: str = "", tail: bool = True, model: bool = True
    ) -> Outcome:
        """Without `tail` nothing is kept word for word, and without `model` the checkpoint has no new summary."""
        check_focus(focus, model=model)
        session = self._bridges.require_session(session_id)
        options = {"tail": tail, "model": model} | ({"focus": well_formed(focus)} if focus.strip() else {})
        return self._settle(await self.request(session, "manual", **options))

    async def read_summary(self, session_id: str | None = None) -> CheckpointSummary:
        session = self._bridges.require_session(session_id)
        return await self._bridges.request(session, "GET", "summary", CheckpointSummary, slow=True)

    async def correct_summary(self, session_id: str | None, text: str) -> Outcome:
        """Changes only the summary of the newest checkpoint. An empty text drops the summary."""
        session, body = self._bridges.require_session(session_id), {"text": well_formed(text)}
        return self._settle(await self._bridges.request(session, "PUT", "summary", Outcome, body, slow=True))

    def _settle(self, outcome: Outcome) -> Outcome:
        """Raises where the user's request could not be met."""
        if outcome.status == "too_large":
            raise BadValue("draft.too_large", tokens=f"{outcome.max_tokens or 0:,}")
        if outcome.status == "failed":
            raise CompactionFailed(outcome)
        if outcome.status == "busy":
            raise Problem("compact.busy")
        if outcome.status == "nothing":
            self._store.set_notice(why_nothing(outcome.reason))
        return outcome

    async def cancel(self, session_id: str | None = None) -> bool:
        """Stops a queued or running compaction, or a draft that the user asked for. Says whether there was one."""
        session = self._bridges.require_session(session_id)
        return (await self._bridges.request(session, "DELETE", "compact", CancelReply)).cancelled

    async def withdraw(self, session: Session) -> None:
        """Cancels Compact now, and leaves alone an automatic compaction that it was waiting for."""
        await self._bridges.request(session, "DELETE", "compact?only=request", object)

    async def test_summariser(self, model: str | None = None) -> SummariserTest:
        """One small real summary. None tries the model that the current session would use."""
        if model is not None:
            MODEL.check("model", model)
        session = self._store.snapshot.current
        body = {name: value for name, value in {"model": model, "session_id": session and session.id}.items() if value}
        link = self._bridges.link_with("llm", session)
        return await link.call("POST", "/v1/summariser/test", SummariserTest, body, slow=True)
