"""The context view of a session with 10,000 nodes: how soon it is there, and how long it keeps DSH from other work."""

import time
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure
from benchmarks.support.dsh import HUGE_WINDOW, Dsh, stopped_dsh, stored_session
from benchmarks.support.process import wait_until_quiet
from tray.bridge.context import ContextView
from tray.bridge.decode import decode
from tray.i18n import Translator
from tray.labels.context import MOST_ITEMS, shares_of

_NODES = 10_000
_LATER_OPENINGS = 5


def _open_ms(dsh: Dsh, session_id: str) -> float:
    """From the window's request to the words that it draws."""
    request = dsh.bridge_request(f"/v1/sessions/{session_id}/context?limit={MOST_ITEMS}")
    started_at = time.perf_counter()
    view = decode(dsh.http.send(request).content, ContextView)
    shares = shares_of(Translator("en"), view)
    ms = (time.perf_counter() - started_at) * 1000
    if sum(share.tokens for share in shares) != view.used_tokens or view.left_tokens is None:
        raise RuntimeError("the view is not whole")
    return ms


def measure(scratch: Path) -> list[Figure]:
    stored = stored_session(nodes=_NODES)
    with stopped_dsh(scratch / "dsh", HUGE_WINDOW) as dsh:
        dsh.take_sessions_from(stored.home)
        dsh.start()
        dsh.dsh.open_session(stored.id)
        wait_until_quiet(dsh.pid)
        meter_ms = median(dsh.probe("meter", id=stored.id) for _ in range(_LATER_OPENINGS))
        dsh.probe("watch-stalls")
        first_ms = _open_ms(dsh, stored.id)
        later_ms = median(_open_ms(dsh, stored.id) for _ in range(_LATER_OPENINGS))
        stall_ms = dsh.probe("longest-stall")
    name, baseline = f"Context view, {_NODES:,} nodes", (meter_ms, "DSH's meter")
    return [
        Figure(f"{name}: first opening", "ms", first_ms, *baseline, at_most=500),
        Figure(f"{name}: a later opening", "ms", later_ms, *baseline, at_most=500),
        Figure(f"{name}: DSH's longest stall", "ms", stall_ms, *baseline, at_most=100),
    ]
