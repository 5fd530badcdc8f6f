"""The real DSH with the probe plugin in it."""

import atexit
import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from tests.support.rig import Rig
from tray.demo.harness import USUAL_MODELS, wait_for
from tray.dsh import installer
from tray.dsh.home import Home
from tray.storage import write_atomically

Models = Mapping[str, tuple[int, int]]
# No threshold is reached in a window of this size, so a long session stays as long as it was made.
HUGE_WINDOW = dict.fromkeys(USUAL_MODELS, (20_000_000, 256_000))
_PROBE = Path(__file__).parents[1] / "plugin" / "probe.mjs"


class Turn(NamedTuple):
    steps: int
    total_ms: float
    pre_step_ms: float


class Dsh(Rig):
    def __init__(self, folder: Path, models: Models, *, bridged: bool) -> None:
        self._port_file = folder / "probe.port"
        row = {"id": "benchmark-probe", "name": str(_PROBE), "config": {"portFile": str(self._port_file)}}
        super().__init__(folder, [{"insert": [row]}], models)
        self._bridged = bridged
        self.http = httpx.Client(trust_env=False, timeout=600)
        if bridged:
            installer.connect(self.home, page_pill=True)

    @property
    def pid(self) -> int:
        assert self.dsh.process
        return int(self.dsh.process.pid)

    def start(self) -> None:
        self._port_file.unlink(missing_ok=True)
        self.dsh.start()
        wait_for(self._port_file.exists, "the probe to listen")
        if self._bridged:
            wait_for(self.address, "the bridge to listen")

    def close(self) -> None:
        super().close()
        self.http.close()

    def probe(self, question: str, **body: object) -> Any:
        response = self.http.post(f"http://127.0.0.1:{self._port_file.read_text()}/{question}", json=body)
        if not response.is_success:
            raise RuntimeError(response.text)
        return response.json()

    def bridge_request(self, path: str) -> httpx.Request:
        """For `http`, whose set-up is then no part of a timing."""
        address = self.address()
        headers = {"authorization": f"Bearer {address['token']}"}
        return self.http.build_request("GET", f"http://127.0.0.1:{address['port']}{path}", headers=headers)

    def write_policy(self, **policy: object) -> None:
        """Only the file: DSH may be stopped, or be timed as it finds the change."""
        write_atomically(self.home.policy_file, json.dumps({"version": 1, **policy}).encode())

    def turns(self, session_id: str) -> list[Turn]:
        return [Turn(**turn) for turn in self.probe("turns", id=session_id)]

    def start_turn(self, session_id: str, steps: int) -> None:
        self.dsh.send(session_id, f"steps={steps - 1}")  # the answer is a step too

    def run_turn(self, session_id: str, steps: int) -> Turn:
        """Waits on the scripted model, since asking DSH again and again would slow the turn."""
        turns, calls = len(self.turns(session_id)), len(self.model.calls)
        self.start_turn(session_id, steps)
        wait_for(lambda: len(self.model.calls) >= calls + steps, "the last step", 600)
        turn: Turn = wait_for(lambda: self.turns(session_id)[turns:], "the turn to end")[0]
        if turn.steps != steps:
            raise RuntimeError(f"the turn had {turn.steps} steps, not {steps}")
        return turn

    def take_sessions_from(self, other: Home) -> None:
        """Replaces the stored sessions, and DSH's caches of them. Neither DSH may be running."""
        for name in ("sessions", "storages"):
            shutil.rmtree(self.home.path / name, ignore_errors=True)
            shutil.copytree(other.path / name, self.home.path / name)


@contextmanager
def stopped_dsh(folder: Path, models: Models = USUAL_MODELS, *, bridged: bool = True) -> Iterator[Dsh]:
    dsh = Dsh(folder, models, bridged=bridged)
    try:
        yield dsh
    finally:
        dsh.close()


@contextmanager
def running_dsh(folder: Path, models: Models = USUAL_MODELS, *, bridged: bool = True) -> Iterator[Dsh]:
    with stopped_dsh(folder, models, bridged=bridged) as dsh:
        dsh.start()
        yield dsh


class StoredSession(NamedTuple):
    home: Home
    id: str
    events: int


@cache  # several benchmarks start from a copy of the same one
def stored_session(**size: int) -> StoredSession:
    """A stopped DSH's only session, of at least this many `events` or `nodes`."""
    folder = Path(tempfile.mkdtemp(prefix="bench-session-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with running_dsh(folder, HUGE_WINDOW, bridged=False) as dsh:
        session_id = dsh.dsh.new_session("Long session")
        dsh.run_turn(session_id, 1)
        dsh.run_turn(session_id, 21)
        reached = dsh.probe("lengthen", id=session_id, **size)
    if any(reached[unit] < wanted for unit, wanted in size.items()):
        raise RuntimeError(f"the session has only {reached}")
    return StoredSession(dsh.home, session_id, reached["events"])
