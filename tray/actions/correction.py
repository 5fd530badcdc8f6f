"""One sitting with the summary of a session's newest checkpoint, to replace it or to drop it."""

from collections.abc import Callable

from tray.actions.compaction import CompactionActions
from tray.bridge.failures import why_nothing
from tray.bridge.wire import CheckpointSummary
from tray.i18n import message
from tray.problems import Problem
from tray.state import Notice


class Correction:
    def __init__(self, compaction: CompactionActions, session_id: str, on_change: Callable[[], object]) -> None:
        self._compaction, self.session_id, self._on_change = compaction, session_id, on_change
        self.committed: CheckpointSummary | None = None
        self.text = ""
        self.is_saving = False
        self.notice: Notice | None = None
        self._kept = ""  # the text from which the user started, or which they saved

    @property
    def is_edited(self) -> bool:
        return self.text != self._kept

    @property
    def committed_text(self) -> str:
        return (self.committed and self.committed.text) or ""

    def type(self, text: str) -> None:
        self.text, self.notice = text, None
        self._on_change()

    async def read(self) -> None:
        """What the user has typed stays, with a warning if it would now replace a summary that they have not read."""
        try:
            latest = await self._compaction.read_summary(self.session_id)
        except Problem as problem:
            self.notice = Notice(problem.message, "error")
        else:
            is_news = (latest.text or "") != self.committed_text
            self.committed = latest
            if is_news and not self.is_edited:
                self.text = self._kept = latest.text or self.text  # a dropped summary stays, to be put back
            elif is_news and not self.is_saving:
                self.notice = Notice(message("correction.newer"), "warning")
        self._on_change()

    async def commit(self, text: str) -> None:
        """An empty text drops the summary."""
        if self.is_saving:
            return
        self.is_saving, self.notice = True, None
        self._on_change()
        try:
            outcome = await self._compaction.correct_summary(self.session_id, text)
            if outcome.status == "nothing":
                self.notice = Notice(why_nothing(outcome.reason))
            elif outcome.status == "done":
                self._kept = text or self._kept
                self.notice = Notice(message("correction.replaced" if text else "correction.dropped"), "good")
                await self.read()
        except Problem as problem:
            self.notice = Notice(problem.message, "error")
        finally:
            self.is_saving = False
        self._on_change()
