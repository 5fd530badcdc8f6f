"""Plays a trace through the real DSH, and times how long each of the agent's requests is kept from the model.

A summary takes a minute by the trace's clock, and nobody sits that minute out. The summary is held back until the
agent's steps have moved the clock on by a minute. If the agent stops for it instead, it is answered, and the rest of
its minute is put down as waiting. DSH's own work is timed by the real clock.
"""

import itertools
import math
import threading
import time
from dataclasses import dataclass, field

from benchmarks.support.trace_script import Move
from tray.demo.harness import Harness
from tray.demo.model import Answer, ModelCall, summary_with
from tray.demo.model.answers import ToolCall

SUMMARY_SECONDS = 60
_FACTS = 150
"""With the usual sections, this many lines make a summary of 2,000 tokens."""
_STOPPED_SECONDS = 1.5
"""An agent that sends no request for this long, while a summary is held back, has stopped for it."""
_LAST_SUMMARY_SECONDS, _CHECK_SECONDS = 0.5, 5
_SETTLING_SECONDS = 0.03
"""Time for a summary call that was sent beside a request to arrive, and for DSH to take in a summary."""
_SENTENCE = "The export rounds each total once, so I will check the refund path next. "
_CODE = "rows = [format_line(order) for order in page]\n"


def _text(unit: str, tokens: int) -> str:
    characters = tokens * 4
    return (unit * (characters // len(unit) + 1))[:characters]


@dataclass
class Gap:
    """The time before one of the agent's requests, from the last reply or the prompt."""

    began_at: float = field(default_factory=time.monotonic)
    real_seconds: float = 0
    """Without the time for which the player held a summary back from an agent that had stopped."""
    summary_seconds: float = 0
    """For how long, by the trace's clock, the agent stood still for summaries."""
    starts_summary: bool = False


class Playback:
    """One session."""

    def __init__(self, harness: Harness, model: str, moves: list[Move]) -> None:
        self._harness, self._moves = harness, moves
        self.session_id = harness.new_session("Replay", model)
        self.gaps = [Gap()]
        """The gap before each request."""
        self.files_by_move: list[list[str]] = []
        self.summary_tokens: dict[ModelCall, int] = {}
        self._due: dict[ModelCall, float] = {}
        """When each summary that is held back will be written, by the trace's clock."""
        self._now = 0.0
        self._is_replying = False
        self._turn_ended = threading.Event()
        self._numbers = itertools.count()

    def play(self) -> None:
        self._harness.model.answer_for = lambda call: self._summarise(call) if call.compaction else self._reply(call)
        while (index := len(self.files_by_move)) < len(self._moves):
            self._turn_ended.clear()
            self.gaps[-1].began_at = time.monotonic()
            prompt = f"Request {index} of {self.session_id}. {_text(_SENTENCE, self._moves[index].typed - 25)}"
            self._harness.send(self.session_id, prompt)
            self._wait_for_turn_end()
            self._harness.wait_until_idle(self.session_id)
        # A summary that the last step starts is paid for too, and must not reach the next session's player.
        time.sleep(_LAST_SUMMARY_SECONDS)

    def _wait_for_turn_end(self) -> None:
        """Raises if DSH has exited, as it does at Ctrl-C, or has given the turn up."""
        while not self._turn_ended.wait(_CHECK_SECONDS):
            if not self._harness.is_running(self.session_id) and not self._turn_ended.is_set():
                raise RuntimeError(f"DSH ended the turn at step {len(self.files_by_move)}")

    def _reply(self, call: ModelCall) -> Answer:
        self._is_replying = True
        self.gaps[-1].real_seconds += call.started_at - self.gaps[-1].began_at
        move, *following = self._moves[len(self.files_by_move) :][:2]
        time.sleep(_SETTLING_SECONDS)
        self._move_clock_to(following[0].seconds if following else math.inf)
        calls = [self._harness.model.agent.read(self.session_id, size) for size in move.reads]
        names = [read.arguments["file_path"] for read in calls]
        self.files_by_move.append(names)
        if move.is_search:
            calls = [ToolCall("grep", {"pattern": "word|-of-", "path": name}) for name in names]
        if move.written:
            name = f"{self.session_id[-8:]}/part_{next(self._numbers)}.py"
            calls.append(ToolCall("write", {"file_path": name, "content": _text(_CODE, move.written)}))
        self.gaps.append(Gap())
        self._is_replying = False
        if move.ends_turn:
            self._turn_ended.set()
        return Answer(_text(_SENTENCE, move.said) or ("Done." if move.ends_turn else ""), tuple(calls))

    def _move_clock_to(self, seconds: float) -> None:
        """Returns once DSH has the summaries that were written by then."""
        written = [call for call, due in self._due.copy().items() if due <= seconds]
        self._now = seconds
        while any(call.ended_at is None for call in written):
            time.sleep(0.005)
        time.sleep(_SETTLING_SECONDS * bool(written))

    def _summarise(self, call: ModelCall) -> Answer:
        # It names the session's own files, and differs from every other summary, or the cache would have it.
        names = itertools.cycle(self._harness.model.agent.files[self.session_id][-_FACTS:] or ["the export"])
        facts = "".join(f"- {next(names)} is still needed, for fact {number}\n" for number in range(_FACTS))
        answer = Answer(f"Written at {call.input_tokens} tokens of {self.session_id}.\n\n{summary_with(facts)}")
        self.summary_tokens[call] = answer.tokens
        self.gaps[-1].starts_summary = True
        due = self._due[call] = self._now + SUMMARY_SECONDS
        while self._now < due and not call.aborted:
            gap = self.gaps[-1]
            silence = time.monotonic() - max(gap.began_at, call.started_at)
            if silence > _STOPPED_SECONDS and not self._is_replying:
                gap.real_seconds -= silence
                gap.summary_seconds += due - self._now
                break
            time.sleep(0.01)
        del self._due[call]
        return answer
