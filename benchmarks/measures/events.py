"""Memory growth over 100,000 events, with the popover open. The events are a real bridge's, played again and again."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import cycle, islice
from pathlib import Path

import httpx

from benchmarks.figures import Figure
from benchmarks.support.dsh import Dsh, running_dsh
from benchmarks.support.popover import PopoverParts
from benchmarks.support.process import allocated_mib, wait_until_quiet
from benchmarks.support.replay import Frame, Replay
from benchmarks.support.trays import Tray, app_on, minimal_tray_on, private_desktop
from tray.dsh.home import Home

_EVENTS = 100_000
_WARM_UP_EVENTS = 2_000
_EVENTS_A_SECOND = 2_000
_LAST_SHARE = 0.5


def _frames_until_renamed(stream: httpx.Response) -> list[Frame]:
    frames = []
    for line in stream.iter_lines():
        if line.startswith("data: {"):
            frames.append(json.loads(line.removeprefix("data: ")))
            if any(session["title"] == "End" for session in frames[-1]["sessions"]):
                break
    return frames


def _capture(dsh: Dsh) -> list[Frame]:
    """Three sessions that work, grow and are compacted. The first frame is the whole state."""
    sessions = [dsh.session(60_000, title=f"会话 {number}", turns=2) for number in range(3)]
    dsh.model.delay = dsh.model.summary_delay = 0.15
    with (
        ThreadPoolExecutor(1) as reader,
        closing(dsh.http.send(dsh.bridge_request("/v1/events"), stream=True)) as stream,
    ):
        frames = reader.submit(_frames_until_renamed, stream)
        for session_id in sessions:
            dsh.dsh.say(session_id, "steps=5", tokens=80_000)
            dsh.bridge("POST", f"/v1/sessions/{session_id}/compact", {})
            dsh.run_turn(session_id, 3)
        dsh.model.reported_total = int(_LAST_SHARE * dsh.report(sessions[-1])["window_tokens"])
        dsh.run_turn(sessions[-1], 2)  # the bridge believes so high a count only when it comes twice
        dsh.dsh.rename(sessions[-1], "End")
        return frames.result(30)


def _growths_mib(sides: list[tuple[Tray, Replay]], frames: list[Frame]) -> list[float]:
    for tray, replay in sides:
        replay.accept()
        replay.send(frames[0])
        tray.ms_to_connected()
        tray.open_popover()
    sizes = []
    for count in (_WARM_UP_EVENTS, _EVENTS):
        started_at = time.perf_counter()
        for index, frame in enumerate(islice(cycle(frames), count)):
            time.sleep(max(0, started_at + index / _EVENTS_A_SECOND - time.perf_counter()))
            for _, replay in sides:
                replay.send(frame)
        for tray, _ in sides:
            wait_until_quiet(tray.pid)
        sizes.append([allocated_mib(tray.pid) for tray, _ in sides])
    return [after - before for before, after in zip(*sizes, strict=True)]


def measure(scratch: Path) -> list[Figure]:
    with running_dsh(scratch / "dsh") as dsh:
        frames = _capture(dsh)
    # The frames from this size on are held back, so that the bar shows it only if the app has read to the end.
    end = next(
        index
        for index, frame in enumerate(frames)
        if any(each["used_tokens"] >= 0.99 * _LAST_SHARE * each["window_tokens"] for each in frame["sessions"])
    )
    with ExitStack() as stack:
        sides = []
        for name, command_on, home in (("app", app_on, dsh.home), ("minimal", minimal_tray_on, Home(scratch))):
            replay = stack.enter_context(closing(Replay(home)))
            panel = stack.enter_context(private_desktop(scratch / name))
            sides.append((stack.enter_context(panel.starting(command_on(home))), replay))
        app, minimal = _growths_mib(sides, frames[:end])
        tray, replay = sides[0]
        for frame in frames:
            replay.send(frame)
        wait_until_quiet(tray.pid)
        PopoverParts(tray).wait_for_usage(_LAST_SHARE)
    return [Figure("100,000 events: memory growth", "MiB", app, minimal, "minimal tray", at_most=5)]
