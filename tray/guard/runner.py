"""Acts on the guard's verdicts. A lock file lets one guard run in a home."""

import asyncio
import time
from contextlib import ExitStack, suppress
from typing import BinaryIO

from tray.bridge.wire import Frame, Session
from tray.controller import Controller
from tray.dsh.home import Home
from tray.guard.decision import decide, record_attempt
from tray.logs import log
from tray.problems import Problem
from tray.storage import copy_owner
from tray.system import system

# `is_guarded` in another process holds the lock for a moment, so one refusal proves nothing.
_LOCK_TRIES = 5


def now_ms() -> int:
    return int(time.time() * 1000)


def _take_lock(home: Home) -> BinaryIO | None:
    """The system frees the lock when the file is closed, or when the process dies."""
    path = home.folder / "guard.lock"
    for _ in range(_LOCK_TRIES):
        with suppress(OSError), ExitStack() as unless_locked:
            file = unless_locked.enter_context(path.open("ab"))
            copy_owner(home.folder, path)
            system.lock(file.fileno())
            unless_locked.pop_all()
            return file
        time.sleep(0.01)
    return None


def is_guarded(home: Home) -> bool:
    with suppress(OSError), (home.folder / "guard.lock").open("rb") as file:
        try:
            system.lock(file.fileno())
        except (BlockingIOError, PermissionError):
            return True
    return False


class Guard:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._home = controller.snapshot.home
        self._lock: BinaryIO | None = None
        self._claimed_at = float("-inf")
        self._acting: set[str] = set()
        self._retry: asyncio.TimerHandle | None = None
        self._unsubscribe = controller.store.subscribe(lambda *_: self.review())

    def close(self) -> None:
        self._unsubscribe()
        self._schedule(None)
        self._release()

    def _release(self) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None

    def claim(self) -> bool:
        """Whether this is the home's guard. While another runs, the lock is tried once every `poll_ms`."""
        snapshot = self._controller.snapshot
        if snapshot.home != self._home:
            self._release()
            self._home, self._claimed_at = snapshot.home, float("-inf")
        rested = time.monotonic() - self._claimed_at >= snapshot.policy.guard.poll_ms / 1000
        if self._lock is None and snapshot.installed and rested:
            self._claimed_at = time.monotonic()
            self._lock = _take_lock(self._home)
        return self._lock is not None

    def review(self) -> None:
        snapshot = self._controller.snapshot
        settings = snapshot.policy.guard
        in_charge = self.claim()
        waits = []
        for session in snapshot.sessions:
            verdict = decide(session, settings, now_ms())
            if verdict.compacts and in_charge and session.id not in self._acting:
                self._acting.add(session.id)
                self._controller.tasks.start(self._act(session))
            elif verdict.retry_in_ms or (verdict.compacts and not in_charge):
                waits.append(min(verdict.retry_in_ms or settings.poll_ms, settings.poll_ms))
        self._schedule(min(waits, default=None))

    def _schedule(self, delay_ms: int | None) -> None:
        if delay_ms is None and self._retry:
            self._retry.cancel()
            self._retry = None
        elif delay_ms is not None and not self._retry:
            self._retry = asyncio.get_running_loop().call_later(delay_ms / 1000, self._on_retry)

    def _on_retry(self) -> None:
        self._retry = None
        self.review()

    async def _act(self, session: Session) -> None:
        controller = self._controller
        try:
            outcome = await controller.compaction.request(session, "guard")
            log.info("guard: %s at seq %d: %s", session.id, session.seq, outcome.status)
            seq = outcome.record.end_seq + 1 if outcome.record else session.seq
            await controller.bridges.request(
                session, "PUT", "guard", Frame, record_attempt(session.guard, outcome, seq, now_ms())
            )
        except Problem as problem:
            log.info("guard: %s: %s", session.id, problem.message.key)
            await asyncio.sleep(controller.snapshot.policy.guard.poll_ms / 1000)
        finally:
            self._acting.discard(session.id)
        self.review()
