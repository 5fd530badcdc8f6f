"""What writing a checkpoint of a very long session and searching it cost, and what they do to another session."""

import itertools
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure
from benchmarks.recall.recordings import store
from benchmarks.recall.seeded import work
from benchmarks.support.dsh import HUGE_WINDOW, Dsh, running_dsh
from benchmarks.support.process import wait_until_quiet
from tray.demo.harness import wait_for

_EVENTS = 20_000, 80_000
_EVENTS_A_MESSAGE = 4.7
_TRIGGER = 678_464
"""DSH's default, which gives the outline its largest room."""
_TIMINGS = 5
_IDLE_SECONDS = 125
"""The bridge drops an index after two minutes."""
_QUERIES = (
    "why did the payment retry time out",
    "invoice_cursor = worker.getSchema",
    "billing tests error",
    "ConnectionResetError in the upload stream handler after 4096 bytes",
    "网关服务用哪个端口",
)
_QUIET = {"threshold": {"enabled": False}, "guard": {"enabled": False}}


@dataclass
class _Long:
    id: str
    text_mib: float
    first_ms: float = 0
    later_ms: float = 0
    index_mib: float = 0


def _store_long(dsh: Dsh, events: int) -> _Long:
    messages = list(itertools.islice(work(random.Random(events), "en"), round(events / _EVENTS_A_MESSAGE)))
    characters = sum(len(message.text) + sum(len(call.result) for call in message.calls) for message in messages)
    return _Long(store(dsh, messages, "deepseek-flash"), characters / 2**20)


def _search_ms(dsh: Dsh, session: _Long, query: str) -> float:
    """For as many hits as the agent's tool asks for."""
    asked = dsh.bridge_request(f"/v1/sessions/{session.id}/recall/search")
    headers = {"authorization": asked.headers["authorization"]}
    started = time.perf_counter()
    dsh.http.post(asked.url, headers=headers, json={"query": query, "limit": 24}).raise_for_status()
    return 1000 * (time.perf_counter() - started)


def _memory_mib(dsh: Dsh) -> float:
    wait_until_quiet(dsh.pid)
    return float(dsh.probe("memory")) / 2**20


def _step_gaps_ms(dsh: Dsh, meanwhile: Callable[[], object]) -> list[float]:
    """From each reply of a new session to its next request."""
    session_id = dsh.dsh.new_session("Other", "deepseek-flash")
    dsh.start_turn(session_id, 100_000)
    wait_for(lambda: len(dsh.model.replies(session_id)) > 10, "the other session to warm up")
    first = len(dsh.model.replies(session_id))
    meanwhile()
    last = len(dsh.model.replies(session_id))
    dsh.model.agent.drop_work(session_id)
    dsh.dsh.wait_until_idle(session_id)
    pairs = itertools.pairwise(dsh.model.replies(session_id)[first - 1 : last + 1])
    return [1000 * (after.started_at - (before.ended_at or 0)) for before, after in pairs]


def _checkpoint_figures(dsh: Dsh, short: _Long, long: _Long) -> list[Figure]:
    """The first timing is of the long session, so that its stalls include those of code that has never run."""
    wait_until_quiet(dsh.pid)
    pairs = [[dsh.probe("checkpoint", id=each.id, trigger=_TRIGGER) for each in (long, short)] for _ in range(_TIMINGS)]
    longer, shorter = ([pair[side]["first"] for pair in pairs] for side in (0, 1))
    stalls = [max(run["stall_ms"] for run in runs) for runs in (longer, shorter)]
    totals = [median(run["total_ms"] for run in runs) for runs in (longer, shorter)]
    later = median(pair[0]["later"]["total_ms"] for pair in pairs)
    measure, smaller = f"The first checkpoint at {_EVENTS[1]:,} events", f"at {_EVENTS[0]:,} events"
    return [
        Figure(f"{measure}, the longest stall", "ms", stalls[0], stalls[1], smaller, at_most=100),
        Figure(f"{measure}, in all", "ms", totals[0], totals[1], smaller, times=4.5),
        Figure("A later checkpoint there, in all", "ms", later, totals[0], "the first"),
    ]


def measure_scale(scratch: Path) -> list[Figure]:
    with running_dsh(scratch / "long", HUGE_WINDOW) as dsh:
        dsh.write_policy(**_QUIET, recall=False)
        short, long = sessions = [_store_long(dsh, events) for events in _EVENTS]
        dsh.restart()
        for session in sessions:
            dsh.dsh.open_session(session.id)
            outcome = dsh.bridge("POST", f"/v1/sessions/{session.id}/compact", {"model": False, "tail": False})
            if outcome["status"] != "done":
                raise RuntimeError(f"the long session was not compacted: {outcome}")
            dsh.run_turn(session.id, 2)
        events = dsh.report(long.id)["seq"]
        checkpoints = _checkpoint_figures(dsh, short, long)
        without_tool = _memory_mib(dsh)
        dsh.write_policy(**_QUIET)
        for session in sessions:
            dsh.run_turn(session.id, 2)
        unsearched = _memory_mib(dsh)

        for session in sessions:
            before = _memory_mib(dsh)
            session.first_ms = _search_ms(dsh, session, _QUERIES[0])
            session.later_ms = max(median(_search_ms(dsh, session, query) for _ in range(3)) for query in _QUERIES)
            session.index_mib = _memory_mib(dsh) - before
        time.sleep(_IDLE_SECONDS)
        left = _memory_mib(dsh) - unsearched

        started = time.monotonic()
        searched = _step_gaps_ms(dsh, lambda: _search_ms(dsh, long, _QUERIES[0]))
        seconds = time.monotonic() - started
        alone = _step_gaps_ms(dsh, lambda: time.sleep(seconds))[: len(searched)]

    ratio, smaller = long.text_mib / short.text_mib, f"at {_EVENTS[0]:,} events, scaled by the text"
    return [
        *checkpoints,
        Figure(
            f"First search of {events:,} events, {long.text_mib:.0f} MiB of text",
            "ms",
            long.first_ms,
            short.first_ms * ratio,
            smaller,
            times=1.25,
        ),
        Figure("Later searches, the slowest query", "ms", long.later_ms, long.first_ms, "the first", times=0.1),
        Figure(
            "Another session's step during the first search, median",
            "ms",
            median(searched),
            median(alone),
            "no search",
            at_most=round(median(alone) + 50),
        ),
        Figure("The same, the slowest", "ms", max(searched), max(alone), "no search", at_most=round(max(alone) + 50)),
        Figure("Memory with the tool, before a search", "MiB", unsearched - without_tool, 0, "recall off", at_most=1),
        Figure("Memory after a search", "MiB", long.index_mib, short.index_mib * ratio, smaller, times=1.25),
        Figure("Memory left after two idle minutes", "MiB", left, 0, "before the search", at_most=1),
    ]
