"""Background tasks that end with their owner, and never fail in silence."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from tray.logs import log_crash
from tray.problems import Problem

T = TypeVar("T")


class Tasks:
    def __init__(self, on_problem: Callable[[Problem], None]) -> None:
        self._on_problem = on_problem
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        task = asyncio.ensure_future(work)
        self._running.add(task)
        task.add_done_callback(self._finish)
        return task

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _finish(self, task: "asyncio.Task[Any]") -> None:
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, Problem):
            self._on_problem(error)
        elif error:
            log_crash(error)
            self._on_problem(Problem("unexpected", kind=type(error).__name__))
