"""Acts on the guard's verdicts. A lock file lets one guard run in a home."""

import asyncio
import time
from contextlib import suppress

from filelock import BaseFileLock, FileLock

from tray.bridge.wire import Frame, Session
from tray.controller import Controller
from tray.dsh.home import Home
from tray.guard.decision import decide, record_attempt
from tray.logs import log
from tray.problems import Problem
from tray.storage import acquire

# Long enough to outlast `is_guarded` in another process.
_LOCK_SECONDS = 0.1


def now_ms() -> int:
    return int(time.time() * 1000)


def _lock_for(home: Home) -> BaseFileLock:
    return FileLock(home.folder / "guard.lock")


def is_guarded(home: Home) -> bool:
    if not home.folder.is_dir():
        return False
    lock = _lock_for(home)
    try:
        acquire(lock, 0)
    except OSError as error:
        return isinstance(error, TimeoutError)
    lock.release()
    return False


class Guard:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._home = controller.snapshot.home
        self._lock = _lock_for(self._home)
        self._claimed_at = float("-inf")
        self._acting: set[str] = set()
        self._retry: asyncio.TimerHandle | None = None
        self._unsubscribe = controller.store.subscribe(lambda *_: self.review())

    def close(self) -> None:
        self._unsubscribe()
        self._schedule(None)
        self._lock.release(force=True)

    def claim(self) -> bool:
        """Whether this is the home's guard. While another runs, the lock is tried once every `poll_ms`."""
        snapshot = self._controller.snapshot
        if snapshot.home != self._home:
            self._lock.release(force=True)
            self._home, self._lock, self._claimed_at = snapshot.home, _lock_for(snapshot.home), float("-inf")
        rested = time.monotonic() - self._claimed_at >= snapshot.policy.guard.poll_ms / 1000
        if not self._lock.is_locked and snapshot.installed and rested:
            self._claimed_at = time.monotonic()
            with suppress(OSError):
                acquire(self._lock, _LOCK_SECONDS)
        return self._lock.is_locked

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
        timeout_ms = controller.snapshot.policy.guard.compaction_timeout_ms
        try:
            outcome = await controller.compaction.request(session, "guard", timeout_ms=timeout_ms)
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
