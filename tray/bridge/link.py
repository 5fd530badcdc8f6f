"""Follows one DSH process through its bridge's event stream."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, TypeVar

from tray.bridge.client import BridgeClient, BridgeGone, BridgeSilent
from tray.bridge.wire import Activity, Compaction, Frame, Process, RunFile, Session
from tray.dsh import installer
from tray.logs import isolated, log
from tray.problems import Problem
from tray.system import system

T = TypeVar("T")
Health = Literal["opening", "live", "silent", "other_bridge", "gone"]
"""`other_bridge` answers, but is not the bridge that this app installs, so nothing that it reports is used."""
OnChange = Callable[[tuple[Compaction, ...]], None]
OnShow = Callable[[str], None]

ANSWER_SECONDS = 5.0
# The bridge beats every 10 s. Counting quiet checks, not seconds, keeps a computer's sleep from looking like a freeze.
_CHECK_SECONDS = 12.0
_RETRY_SECONDS = 0.2


class Link:
    def __init__(self, address: RunFile, on_change: OnChange, on_show: OnShow | None = None) -> None:
        self.address = address
        self.health: Health = "opening"
        self.process: Process | None = None
        self.sessions: dict[str, Session] = {}
        self._on_change, self._on_show = on_change, on_show
        self.is_ours = address.bridge == installer.bridge_hash()
        self._client = BridgeClient(address)
        self._serials: dict[str, int] = {}
        self._complete_serial = 0
        self._heard = False
        self._deadlines: set[asyncio.Timeout] = set()
        self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    async def call(self, method: str, path: str, reply: type[T], body: object = None, *, slow: bool = False) -> T:
        """A `slow` call has no deadline: it ends when the bridge answers, falls silent or goes."""
        if self.health == "gone":
            raise BridgeGone("bridge.gone")
        if self.health == "silent":
            raise BridgeSilent("bridge.silent")  # a frozen DSH must not wake to a pile of old clicks
        try:
            async with asyncio.timeout(None if slow else ANSWER_SECONDS) as deadline:
                self._deadlines.add(deadline)
                try:
                    answer = await self._client.call(method, path, reply, body)
                finally:
                    self._deadlines.discard(deadline)
        except TimeoutError as error:
            self._change_health("silent")
            raise BridgeSilent("bridge.silent") from error
        if isinstance(answer, Frame):
            self._apply(answer)
        return answer

    async def _run(self) -> None:
        watchdog = asyncio.create_task(self._watch_for_silence())
        try:
            if not system.is_running(self.address.pid):
                return
            while await self._follow():
                await asyncio.sleep(_RETRY_SECONDS)
        finally:
            watchdog.cancel()
            self.sessions = {}
            self._change_health("gone")
            await self._client.close()

    async def _follow(self) -> bool:
        """Whether a bridge answered, in which case it is worth another try: it drops readers that fall behind."""
        answered = False
        with suppress(Problem):
            kind: type[Frame | Activity] = Frame if self.is_ours else Activity
            async for frame in self._client.frames(kind, as_app=self.is_ours and self._on_show is not None):
                answered = self._heard = True
                if not self.is_ours:
                    self._change_health("other_bridge")
                elif isinstance(frame, Frame):
                    self._apply(frame)
                elif self._complete_serial:
                    self._change_health("live")
        return answered

    async def _watch_for_silence(self) -> None:
        await asyncio.sleep(ANSWER_SECONDS)
        while True:
            if not self._heard and self.health in ("opening", "live"):
                self._change_health("silent")
                for deadline in self._deadlines:
                    if not deadline.expired():
                        deadline.reschedule(0)
            self._heard = False
            await asyncio.sleep(_CHECK_SECONDS)

    def _apply(self, frame: Frame) -> None:
        """A reply can overtake the stream, so each session keeps whichever report is later."""
        if frame.serial > self._complete_serial:
            reported = {session.id: session for session in frame.sessions}
            for session_id in [*reported, *frame.removed, *(self.sessions if frame.complete else ())]:
                if self._serials.get(session_id, 0) > frame.serial:
                    continue
                if session_id in reported:
                    self.sessions[session_id], self._serials[session_id] = reported[session_id], frame.serial
                else:
                    self.sessions.pop(session_id, None)
                    self._serials.pop(session_id, None)
            self.process = frame.process
            if frame.complete:
                self._complete_serial = frame.serial
        if self._complete_serial:
            self._set_health("live")
        self._on_change(frame.compactions)
        if frame.show and self._on_show:
            with isolated():
                self._on_show(frame.show)

    def _change_health(self, health: Health) -> None:
        if self._set_health(health):
            self._on_change(())

    def _set_health(self, health: Health) -> bool:
        if self.health in (health, "gone"):
            return False
        log.info("DSH process %d is %s", self.address.pid, health)
        self.health = health
        return True
