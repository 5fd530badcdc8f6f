"""From the model's reply in a running turn to the usage bar that shows it."""

import json
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.figures import Figure, p95
from benchmarks.support.dsh import HUGE_WINDOW, Dsh, stopped_dsh, stored_session
from benchmarks.support.popover import PopoverParts
from benchmarks.support.scene import one_session
from benchmarks.support.trays import Panel, app_on, private_desktop
from tray.demo.harness import wait_for

_STEPS = 20
# Each reply claims a share of the window that is plainly not the one before, and too small to start a summary.
_SHARES = 0.2, 0.3, 0.4, 0.5
_LONGEST_THINK_SECONDS = 0.2


def _time_in_stream(lines: Iterator[str], tokens: int) -> float:
    for line in lines:
        sessions = json.loads(line.removeprefix("data: "))["sessions"] if line.startswith("data: {") else []
        if any(abs(session["used_tokens"] - tokens) < tokens / 100 for session in sessions):
            return time.perf_counter()
    raise EOFError("the bridge closed the stream")


def _figure(context: str, dsh: Dsh, session_id: str, panel: Panel) -> Figure:
    model, window = dsh.model, dsh.report(session_id)["window_tokens"]
    model.reported_total = int(_SHARES[-1] * window)
    dsh.run_turn(session_id, 2)  # the bridge believes a count far above its estimate only when it comes twice
    think = random.Random(0)
    painted, streamed = [], []
    with (
        panel.connected(app_on(dsh.home)) as tray,
        ThreadPoolExecutor(1) as reader,
        closing(dsh.http.send(dsh.bridge_request("/v1/events"), stream=True)) as stream,
    ):
        tray.open_popover()
        parts, lines, calls = PopoverParts(tray), stream.iter_lines(), len(model.calls)
        model.replying.clear()
        dsh.start_turn(session_id, _STEPS + 1)
        for step in range(_STEPS):
            wait_for(lambda: len(model.calls) > calls + step, "the next step")  # noqa: B023
            share = _SHARES[step % len(_SHARES)]
            model.reported_total = int(share * window)
            arrival = reader.submit(_time_in_stream, lines, model.reported_total)
            time.sleep(0.005 + think.uniform(0, _LONGEST_THINK_SECONDS))
            replied_at = time.perf_counter()
            model.replying.set()  # lets the one waiting reply go
            model.replying.clear()
            painted.append((parts.wait_for_usage(share) - replied_at) * 1000)
            streamed.append((arrival.result(30) - replied_at) * 1000)
    name = f"DSH step to repaint, {context}, p95"
    return Figure(name, "ms", p95(painted), p95(streamed), "a bare stream reader", at_most=150)


def measure(scratch: Path) -> list[Figure]:
    with one_session(scratch) as scene:
        small = _figure("small context", *scene)
    stored = stored_session(nodes=10_000)
    with stopped_dsh(scratch / "long", HUGE_WINDOW) as dsh, private_desktop(scratch / "long-desktop") as panel:
        dsh.take_sessions_from(stored.home)
        dsh.start()
        dsh.run_turn(stored.id, 1)
        return [small, _figure("10,000 nodes", dsh, stored.id, panel)]
