"""One sitting with a session's draft. Whatever happens to the draft meanwhile, the user's text stays."""

from collections.abc import Awaitable, Callable
from difflib import SequenceMatcher
from typing import Literal

from tray.actions.compaction import CompactionActions
from tray.actions.drafts import DraftActions, DraftCancelled, DraftChanged
from tray.bridge.drafts import Draft
from tray.bridge.failures import why_nothing
from tray.i18n import Message
from tray.problems import Problem
from tray.store import Store

Work = Literal["opening", "writing", "saving", "using"]


def changed_lines(before: str, after: str) -> str:
    """The lines that the user added or changed. Where they only deleted some, it is all that they kept."""
    lines = after.splitlines()
    changes = SequenceMatcher(None, before.splitlines(), lines, autojunk=False).get_opcodes()
    changed = (line for kind, _, _, start, end in changes if kind != "equal" for line in lines[start:end])
    return "\n".join(line for line in changed if line.strip()) or after.strip()


class DraftEdit:
    def __init__(
        self,
        store: Store,
        drafts: DraftActions,
        compaction: CompactionActions,
        session_id: str,
        on_change: Callable[[], object],
    ) -> None:
        self._store, self._drafts, self._compaction, self._on_change = store, drafts, compaction, on_change
        self.session_id = session_id
        self.base: Draft | None = None
        """The draft from which `text` started."""
        self.latest: Draft | None = None
        """The draft that the bridge has, as far as is known."""
        self.text = ""
        self.replaced_text = ""
        """The user's own text, after another draft or none has taken its place."""
        self.written_text = ""
        """The summary as the model wrote it, if this sitting has seen that."""
        self.work: Work | None = None
        self._refusal: Message | None = None
        self._read_failure: Message | None = None
        self._base_compaction = self._last_compaction()
        self._requests = 0

    @property
    def problem(self) -> Message | None:
        return self._refusal or self._read_failure

    @property
    def is_edited(self) -> bool:
        return self.base is not None and self.text != self.base.text

    @property
    def was_compacted(self) -> bool:
        """Whether a summary has been committed since `base` was read."""
        return self._last_compaction() not in (self._base_compaction, None)

    @property
    def is_too_late(self) -> bool:
        """Whether the text has been edited, and its draft has been used or dropped."""
        return self.is_edited and (self.latest is None or self.was_compacted)

    @property
    def has_conflict(self) -> bool:
        """Whether the text has been edited, and someone else has changed its draft."""
        differs = self.base and self.latest and self.base.revision != self.latest.revision
        return bool(differs) and self.is_edited and not self.is_too_late

    def type(self, text: str) -> None:
        self.text, self._refusal = text, None
        if self.base and self.latest != self.base and not self.is_edited:
            self._take(self.latest)
        self._on_change()

    def take_latest(self) -> None:
        """Gives up the user's changes."""
        self._take(self.latest)
        self.replaced_text = ""
        self._on_change()

    def bring_back(self) -> None:
        text, self.replaced_text = self.replaced_text, ""
        self.type(text)

    async def refresh(self) -> None:
        """Follows what others have done. It reads nothing during other work, which ends with a reading of its own."""
        if self.work is None and self._store.snapshot.session(self.session_id):
            await self._read()
            self._on_change()

    async def open(self) -> None:
        await self._do("opening", self._read)

    async def rewrite(self, focus: str) -> bool:
        return await self._do("writing", lambda: self._write(focus, rewrite=self.latest is not None))

    async def save(self, *, overwrite: bool = False) -> bool:
        """With `overwrite`, the text replaces the change that someone else has made."""
        return await self._do("saving", lambda: self._save(self.latest if overwrite else self.base))

    async def use(self) -> bool:
        async def compact() -> None:
            if self.is_edited:
                await self._save(self.base)
            outcome = await self._compaction.compact_now(self.session_id)
            if outcome.status == "nothing":
                raise Problem("text", text=why_nothing(outcome.reason))

        return await self._do("using", compact)

    async def correct(self) -> bool:
        """Puts the text in place of the summary that a compaction committed while the user was typing."""

        async def swap() -> None:
            outcome = await self._compaction.correct_summary(self.session_id, self.text)
            if outcome.status == "nothing":
                raise Problem("text", text=why_nothing(outcome.reason))
            if outcome.status == "done":
                self._take(None)
                self.replaced_text = ""

        return await self._do("using", swap)

    async def discard(self) -> bool:
        async def drop() -> None:
            await self._drafts.discard(self.session_id)
            self._take(None)
            self.replaced_text = ""

        return await self._do("saving", drop)

    async def cancel(self) -> None:
        await self._compaction.cancel(self.session_id)

    async def _write(self, focus: str, *, rewrite: bool) -> None:
        self._take(await self._drafts.write(self.session_id, focus=focus, rewrite=rewrite))

    async def _save(self, replaced: Draft | None) -> None:
        if replaced is None:
            raise DraftChanged("draft.changed")
        sent = self.text
        draft = await self._drafts.replace(self.session_id, sent, replaced.revision)
        self.base = self.latest = draft
        self.replaced_text = ""
        if self.text == sent:  # the user may have gone on typing
            self.text = draft.text or ""

    async def _do(self, work: Work, action: Callable[[], Awaitable[None]]) -> bool:
        if self.work:
            return False
        self._requests += 1
        self.work, self._refusal = work, None
        self._on_change()
        succeeded, was_too_late = False, self.is_too_late
        try:
            await action()
            succeeded = True
        except DraftCancelled:
            pass
        except Problem as problem:
            self._refusal = problem.message
        finally:
            self.work = None
        self._on_change()
        await self._read()
        # These two say more than the refusal that they caused.
        if (self.is_too_late and not was_too_late) or self.has_conflict:
            self._refusal = None
        self._on_change()
        return succeeded

    async def _read(self) -> None:
        """An answer that a later request has overtaken is passed over."""
        number = self._requests = self._requests + 1
        try:
            draft = await self._drafts.read(self.session_id)
        except Problem as problem:
            self._read_failure = problem.message
            return
        self._read_failure = None
        # While a newer draft is being written, the one on screen stays.
        if number != self._requests or (draft and draft.state == "preparing" and not self.was_compacted):
            return
        self.latest = draft if draft and draft.state == "ready" else None
        if not self.is_edited:
            self._take(self.latest)
        elif self.base and self.latest and self.base.revision == self.latest.revision:
            self.base = self.latest

    def _take(self, draft: Draft | None) -> None:
        text = (draft.text or "") if draft else ""
        if text != self.text and (self.is_edited or (self.base and self.base.origin == "edited")):
            self.replaced_text = self.text
        elif draft and self.base is None:
            self.replaced_text = ""  # it was a summary of other messages
        self.base = self.latest = draft
        self.text = text
        if draft and draft.origin != "edited":
            self.written_text = text
        if draft:
            self._base_compaction = self._last_compaction()

    def _last_compaction(self) -> int | None:
        session = self._store.snapshot.session(self.session_id)
        return session.compacted_seq if session else None
