"""`dsh-compact watch`: the guard with no desktop, and a line for each event."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

from tray.alerts.detector import AlertDetector
from tray.bridge.wire import Compaction
from tray.cli.history import history_row
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.guard.runner import Guard
from tray.labels.numbers import local_time
from tray.problems import Problem
from tray.state import Snapshot

# Without Qt there is no portable file watcher. This looks at files only, and asks nothing of DSH.
_LOOK_SECONDS = 0.5


class _EventLog:
    """Sessions go by id, because this output is often kept as a log."""

    def __init__(self) -> None:
        self.lines: asyncio.Queue[str] = asyncio.Queue()
        self._detector = AlertDetector()
        self._previous: Snapshot | None = None

    def __call__(self, snapshot: Snapshot, ended: tuple[Compaction, ...]) -> None:
        t, previous, now = snapshot.translator, self._previous, datetime.now(UTC)
        self._previous = snapshot
        lines = [
            t("note.file", problem=each)
            for each in snapshot.file_problems
            if not previous or each not in previous.file_problems
        ]
        if not previous or previous.connection != snapshot.connection:
            lines.append(t(f"state.{snapshot.connection}"))
        known = {session.id for session in previous.sessions} if previous else set()
        lines += [t("watch.opened", id=each.id, seq=each.seq) for each in snapshot.sessions if each.id not in known]
        for record in ended:
            row = history_row(snapshot, record)
            lines.append(
                t("watch.compacted", id=record.session_id, cause=row.cause, outcome=row.outcome, took=row.duration)
            )
        lines += [f"{alert.session_id}  {t(alert.body)}" for alert in self._detector.review(snapshot, (), now)]
        for line in lines:
            self.lines.put_nowait(f"{local_time(now)}  {line}")


async def _print_lines(lines: "asyncio.Queue[str]", terminal: Terminal) -> None:
    """Here and not in the listener, so that a broken pipe ends the command and frees the guard's lock."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_LOOK_SECONDS):
            while True:
                terminal.line(await lines.get())


async def watch(controller: Controller, terminal: Terminal) -> None:
    if not controller.snapshot.installed:
        controller.bridges.require_dsh()
    guard = Guard(controller)
    try:
        if not guard.claim():
            raise Problem("watch.taken")
        events = _EventLog()
        controller.store.subscribe(events)
        events(controller.snapshot, ())
        controller.tasks.start(controller.connection.upgrade())
        guard.review()
        with suppress(asyncio.CancelledError):  # Ctrl+C or SIGTERM is the normal way to end
            while True:
                await _print_lines(events.lines, terminal)
                controller.store.refresh()
    finally:
        guard.close()
