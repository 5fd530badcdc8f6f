"""Plays traces through the real DSH: the model writes what a step wrote, and reads files as large as it grew by."""

import threading
import time

from benchmarks.support.traces import Step, Trace
from tray.demo.harness import Harness, wait_for
from tray.demo.model import Answer, ModelCall, summary_with
from tray.demo.model.agent import LARGEST_READ

SPEED_UP = 15
SUMMARY_SECONDS = 60
_SUMMARY = summary_with("".join(f"- fact {number}, which the work needs\n" for number in range(220)))  # 2,000 tokens
_READ_OVERHEAD = 120
_SMALL_READ = 1_500
# Time for a summary call that was sent beside a step's request to arrive.
_SHORTEST_STEP = 0.05


def _sizes(tokens: int, largest: int) -> list[int]:
    whole, rest = divmod(tokens, largest + _READ_OVERHEAD)
    return [largest] * whole + [max(rest - _READ_OVERHEAD, 0)]


class Playback:
    """One session. Its pace matters only while a summary is being written, so at other times it does not wait."""

    def __init__(self, harness: Harness, model: str, trace: Trace) -> None:
        self._harness, self._model = harness, harness.model
        self.session_id = harness.new_session("Replay", model)
        # A first step reads what the trace's first request held beyond DSH's own prompt.
        self._steps = [Step(trace[0].seconds, 0, 0, False), *trace[:-1], trace[-1]._replace(ends_turn=True)]
        self.files_by_step: list[list[str]] = []
        self._turn_ended = threading.Event()
        self._writing: tuple[float, float] | None = None
        """When the running summary began, by the clock and in the trace."""

    def play(self) -> None:
        while (index := len(self.files_by_step)) < len(self._steps):
            typed = self._steps[index].added_tokens - self._steps[index - 1].output_tokens if index else 0
            self._turn_ended.clear()
            self._keep_pace(index)
            self._harness.send(self.session_id, f"Request {index} of {self.session_id}:", max(typed, 0))
            if not self._turn_ended.wait(900):
                raise TimeoutError(f"the turn that began at step {index} did not end")
            self._harness.wait_until_idle(self.session_id)
        wait_for(lambda: self._writing is None, "the last summary")

    def answer(self, call: ModelCall) -> Answer:
        index = len(self.files_by_step)
        if call.compaction:
            self._writing = call.started_at, self._steps[min(index, len(self._steps) - 1)].seconds
            time.sleep(SUMMARY_SECONDS / SPEED_UP)
            self._writing = None
            return Answer(_SUMMARY)
        step = self._steps[index]
        time.sleep(_SHORTEST_STEP)
        if step.ends_turn:
            self.files_by_step.append([])
            self._turn_ended.set()
            return Answer("Done." + " and" * step.output_tokens)
        self._keep_pace(index + 1)
        growth = self._steps[index + 1].added_tokens - (step.output_tokens if index else call.input_tokens)
        sizes = _sizes(max(growth, 0), LARGEST_READ if index else _SMALL_READ)
        reads = tuple(self._model.agent.read(self.session_id, size) for size in sizes)
        self.files_by_step.append([read.arguments["file_path"] for read in reads])
        return Answer(" and" * step.output_tokens, reads)

    def _keep_pace(self, index: int) -> None:
        """Waits until that step is due, or the summary is written."""
        while writing := self._writing:
            began, trace_seconds = writing
            if time.monotonic() >= began + (self._steps[index].seconds - trace_seconds) / SPEED_UP:
                return
            time.sleep(0.01)
