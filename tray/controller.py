"""Every action, as one method that the icon, the windows and the command line share."""

import asyncio
import time
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

from tray.bridge.client import Gone, session_path
from tray.bridge.link import ANSWER_SECONDS, Link
from tray.bridge.wire import Cause, Checkpoint, Compaction, Fork, Frame, Model, Outcome, Sample, Session
from tray.desktop.autostart import Autostart
from tray.dsh import installer, plugins
from tray.dsh.history import read_history
from tray.dsh.home import home_at
from tray.i18n import Message, message
from tray.labels.sessions import short_id
from tray.problems import BadValue, NoDsh, Problem
from tray.settings.document import Document, Stored, put
from tray.settings.keys import rule_for
from tray.settings.policy import Scope, Target, reset_to_stock
from tray.settings.rules import POLICY_RULES
from tray.settings.thresholds import Change, store_change
from tray.state import Connection, Notice, Snapshot, Tone
from tray.store import Store
from tray.tasks import Tasks

T = TypeVar("T")

LOAD_SECONDS = 10.0
COMPACTION_SECONDS = 600.0
SNOOZE_SECONDS = 3600


class Controller:
    def __init__(self, store: Store, autostart: Autostart | None) -> None:
        self.store = store
        self.tasks = Tasks(lambda problem: self.tell(problem.message, "error"))
        self._autostart = autostart
        self._holders: set[str] = set()

    @property
    def snapshot(self) -> Snapshot:
        return self.store.snapshot

    async def open(self) -> None:
        """Returns once every DSH process has answered, or has failed to."""
        self.store.refresh()
        await self.store.until(lambda now: all(peer.health != "opening" for peer in now.peers), ANSWER_SECONDS + 1)

    async def close(self) -> None:
        await self.tasks.close()
        await self.store.links.close()

    def tell(self, what: Message | None, tone: Tone = "plain") -> None:
        self.store.update(notice=Notice(what, tone) if what else None)

    # The connection

    async def connect(self, wait_seconds: float = LOAD_SECONDS) -> None:
        if installer.freshness(self.snapshot.home) == "outdated":
            await self._let_compactions_finish()
        installer.connect(self.snapshot.home)
        await self.expect_dsh(wait_seconds)

    async def expect_dsh(self, seconds: float) -> None:
        self.store.update(expecting_dsh=True)
        try:
            self.store.refresh()
            await self.store.until(lambda now: now.connection != Connection.WAITING, seconds)
        finally:
            self.store.update(expecting_dsh=False)

    async def upgrade(self) -> None:
        if installer.freshness(self.snapshot.home) == "outdated":
            await self.connect()

    async def disconnect(self) -> None:
        await self._let_compactions_finish()
        installer.disconnect(self.snapshot.home)
        self.store.refresh()
        if not await self.store.until(lambda now: not now.peers, LOAD_SECONDS):
            self.tell(message("disconnect.restart"), "warning")

    async def _let_compactions_finish(self) -> None:
        """A compaction that outlives its bridge is not recorded, and so cannot be undone."""

        def finished(now: Snapshot) -> bool:
            return all(session.state != "compacting" for session in now.sessions)

        await self.open()
        if not finished(self.snapshot):
            self.tell(message("compact.awaited"))
            await self.store.until(finished, COMPACTION_SECONDS)
            self.tell(None)

    async def choose_home(self, path: str | None) -> None:
        """None goes back to finding the home."""
        chosen = home_at(path) if path else None
        if chosen:
            chosen.require()
        self.store.given_home = None
        self.remember(home=str(chosen.path) if chosen else None)
        if self._autostart:
            self._autostart.follow(self.snapshot.home)
        await self.upgrade()

    # Which session, and which scope

    def pick(self, session_id: str | None) -> None:
        """None follows the most recently active session."""
        self.store.update(picked_id=session_id, held_id=None, chosen_scope=None)
        self._hold_current(None)

    def hold(self, panel: str, held: bool, session_id: str | None = None) -> None:
        """While any panel is held, the current session stays the same, so that a click acts on what was on screen."""
        self._holders = self._holders | {panel} if held else self._holders - {panel}
        self._hold_current(session_id)

    def _hold_current(self, session_id: str | None) -> None:
        if self._holders:
            self.store.update(held_id=session_id or (self.snapshot.current and self.snapshot.current.id))
        else:
            self.store.update(held_id=None, chosen_scope=None)

    def preview(self, percent: int | None) -> None:
        self.store.update(preview_percent=percent)

    def choose_scope(self, scope: Scope) -> None:
        self.store.update(chosen_scope=scope)

    def require_dsh(self) -> None:
        now = self.snapshot
        if now.connection != Connection.CONNECTED:
            raise NoDsh(
                "needs_dsh",
                state=message(f"state.{now.connection}"),
                cure=message(f"cure.{now.connection}", path=now.home.path),
            )

    def full_id(self, typed: str) -> str:
        """Takes the short id that `history` shows too, where only one known session has it."""
        now = self.snapshot
        known = {*(each.id for each in now.sessions), *now.results, *now.policy.sessions}
        matches = [each for each in known if short_id(each) == typed]
        return matches[0] if len(matches) == 1 else typed

    def require_session(self, session_id: str | None = None) -> Session:
        self.require_dsh()
        if session := self.snapshot.session(session_id) if session_id else self.snapshot.current:
            return session
        raise BadValue("session.unknown", id=session_id) if session_id else Problem("session.none")

    # Settings

    async def set_threshold(
        self, change: Change, target: Target, *, compact: bool = True
    ) -> "asyncio.Task[Outcome] | None":
        """Returns once every bridge has the value, with the compaction that this started, if any."""
        before, wider = self.snapshot.current, self.snapshot.wider_than(target)
        try:
            await self._edit_policy(lambda stored: store_change(stored, target, change, wider))
        finally:
            self.preview(None)
        after = self.snapshot.session(before.id) if before else None
        if compact and before and after and after.state == "idle" and after.falls_due_from(before):
            return self.tasks.start(self.compact(after, "threshold"))
        return None

    def setting(self, key: str) -> object:
        rule_for(key)
        if key == "autostart":
            return self.read_autostart()
        holder = self.snapshot.policy if key in POLICY_RULES else self.snapshot.preferences
        return reduce(getattr, key.split("."), holder)

    async def configure(self, key: str, value: Any) -> None:
        rule_for(key).check(key, value)
        if key == "autostart":
            if self._autostart is None:
                raise Problem("demo.no_autostart")
            self._autostart.switch(value, self.snapshot.home)
            self.read_autostart()
        elif key == "home":
            await self.choose_home(value)
        elif key in POLICY_RULES:
            await self._edit_policy(lambda stored: put(stored, key, value))
        else:
            self.remember(**{key: value})

    def remember(self, **preferences: object) -> None:
        def change(stored: Stored) -> None:
            for key, value in preferences.items():
                put(stored, key, value)

        self._edit(self.store.preferences, change)

    def snooze(self, snoozed: bool) -> None:
        self.remember(snoozed_until=int(time.time()) + SNOOZE_SECONDS if snoozed else 0)

    def read_autostart(self) -> bool | None:
        """Asks the OS, where the user may have switched it off."""
        self.store.update(autostart=self._autostart.is_on() if self._autostart else None)
        return self.snapshot.autostart

    async def repair_autostart(self) -> None:
        if self._autostart:
            self._autostart.repair()

    async def reset(self) -> None:
        await self._edit_policy(reset_to_stock)
        self.tell(message("reset.done"), "good")

    async def import_plugins(self) -> list[plugins.Imported]:
        """All or nothing, and it compacts no session."""
        found = plugins.read_settings(self.snapshot.home)

        def change(stored: Stored) -> None:
            for plugin in found:
                plugin.store(stored)

        if found:
            await self._edit_policy(change)
            self.remember(
                import_offered=True, **{key: value for each in found for key, value in each.preferences.items()}
            )
        return found

    def _edit(self, document: Document[Any], change: Callable[[Stored], None]) -> None:
        if rescued := document.edit(change):
            self.tell(rescued, "warning")
        self.store.refresh()

    async def _edit_policy(self, change: Callable[[Stored], None]) -> None:
        self.snapshot.home.require()
        self._edit(self.store.policy, change)
        links = [link for link in self.store.links if link.health != "incompatible"]
        calls = (link.call("POST", "/v1/policy/reload", Frame) for link in links)
        for link, answer in zip(links, await asyncio.gather(*calls, return_exceptions=True), strict=True):
            if isinstance(answer, BaseException) and not isinstance(answer, Gone):
                raise Problem("policy.not_confirmed", pid=link.address.pid) from answer

    # Compaction

    async def compact(self, session: Session, cause: Cause = "manual") -> Outcome:
        """A manual request waits for the end of a running turn; the others give way to it."""
        timeout = self.snapshot.policy.guard.compaction_timeout_ms if cause == "guard" else None
        options = {"cause": cause, "wait": cause == "manual"} | ({"timeout_ms": timeout} if timeout else {})
        return await self.ask(session, "POST", "compact", Outcome, options, slow=True)

    async def compact_now(self, session_id: str | None = None) -> Outcome:
        outcome = await self.compact(self.require_session(session_id))
        if outcome.status == "failed":
            raise Problem("compact.failed", cause=outcome.error)
        if outcome.status == "busy":
            raise Problem("compact.busy")
        if outcome.status == "nothing":
            self.tell(message("compact.nothing"))
        return outcome

    async def cancel_compaction(self, session_id: str | None = None) -> None:
        await self.ask(self.require_session(session_id), "DELETE", "compact", object)

    async def undo(self, record: Compaction) -> str:
        """Copies the session as it was just before this compaction, and returns the copy's id."""
        stamp = record.at.astimezone().strftime("%m-%d %H:%M")
        body = {"at_seq": record.restore_seq, "title_prefix": self.snapshot.translator("undo.title_prefix", at=stamp)}
        link = self._link_with("sessionController", self.snapshot.session(record.session_id))
        copy = await link.call("POST", session_path(record.session_id, "fork"), Fork, body, slow=True)
        try:
            await self.set_threshold("off", Target("session", copy.session_id), compact=False)
        except Problem as problem:
            raise Problem("undo.unprotected", id=copy.session_id, cause=problem.message) from problem
        self.tell(message("undo.done", prefix=body["title_prefix"]), "good")
        return copy.session_id

    def undoable(self, session_id: str | None = None) -> Compaction:
        """The latest good compaction of this session, else of the current one, else of any."""
        self.require_dsh()
        wanted = session_id or (self.snapshot.current and self.snapshot.current.id)
        records = [*self.history(), *filter(None, (session.last for session in self.snapshot.sessions))]
        for record in sorted(records, key=lambda record: record.at, reverse=True):
            if record.ok and wanted in (None, record.session_id):
                return record
        raise Problem("undo.nothing")

    # Reading on request

    def history(self) -> list[Compaction]:
        return read_history(self.snapshot.home)

    async def checkpoint(self, session_id: str | None = None) -> str:
        text = (await self.ask(self.require_session(session_id), "GET", "checkpoint", Checkpoint)).text
        if text is None:
            raise Problem("checkpoint.none")
        return text

    async def timeline(self, session: Session) -> list[Sample]:
        return await self.ask(session, "GET", "timeline", list[Sample])

    async def models(self) -> list[Model]:
        return await self._link_with("llm", self.snapshot.current).call("GET", "/v1/models", list[Model])

    async def ask(
        self, session: Session, method: str, action: str, reply: type[T], body: object = None, *, slow: bool = False
    ) -> T:
        link = self.store.link_of(session)
        if link is None:
            raise Gone("bridge.gone")
        return await link.call(method, session_path(session.id, action), reply, body, slow=slow)

    def _link_with(self, service: str, near: Session | None) -> Link:
        """Prefers the process that has this session open."""
        self.require_dsh()
        for link in sorted(self.store.links, key=lambda link: link.address.pid != (near and near.pid)):
            if link.health == "live" and link.process and service not in link.process.missing_services:
                return link
        raise Problem("note.unavailable", parts=message(f"part.{service}"))
