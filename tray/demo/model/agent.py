"""The coding agent that the model plays. A prompt's first words say what it does before it answers.

steps=N         N small tool calls
read=A,B+C      reads a new file of A tokens, then two files in one step, through DSH's own `read` tool
read-zh=A,B+C   the same with files in Chinese
delegate TEXT   starts a subagent on TEXT
"""

import itertools
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from tray.demo.model.answers import ToolCall

LARGEST_READ = 12_000
"""DSH cuts a tool result that is much larger as it arrives."""
LARGEST_CHINESE_READ = 9_000
_LINE = "word " * 15 + "\n"
_CHINESE_LINE = "这个函数先读取配置再把每一行订单写进导出文件最后核对总额并记录\n"
_LINE_TOKENS = 20  # with the number that `read` puts before it
_MOST_TRIALS = 3
"""How many requests the bridge may send after a refusal, only to see whether they are accepted."""


class Read(NamedTuple):
    tokens: int
    chinese: bool = False
    middle: str = ""
    """Text for the middle of the file."""


Step = list[Read | ToolCall]


class _Offer(NamedTuple):
    """An answer that may have gone to a trial request, and the session's work as it was before."""

    calls: tuple[ToolCall, ...]
    steps: list[Step]
    files: int


class ScriptedAgent:
    def __init__(self) -> None:
        self.workspace: Path | None = None
        self.files: defaultdict[str, list[str]] = defaultdict(list)
        """The names that each session has asked to read. A file holds `start-of-`, `middle-of-` and `end-of-NAME`."""
        self._steps: dict[str, list[Step]] = {}
        self._trials_left: dict[str, int] = {}
        self._offers: dict[str, _Offer] = {}
        self._numbers = itertools.count(1)

    def assign(self, session_id: str, steps: list[Step]) -> None:
        """Gives a session work that no prompt asks for. An empty step is one small tool call."""
        self._offers.pop(session_id, None)
        self._steps[session_id] = list(steps)

    def drop_work(self, session_id: str | None = None) -> None:
        """Forgets the steps that are left, in one session or in all."""
        for each in list(self._steps) if session_id is None else [session_id]:
            self.assign(each, [])

    def steps_left(self, session_id: str) -> int:
        return len(self._steps.get(session_id, []))

    def has_work(self, session_id: str) -> bool:
        return self.steps_left(session_id) > 0

    def expect_trials(self, session_id: str) -> None:
        """After a refusal the bridge may send trials, which look like any request but whose answers it drops."""
        self._trials_left[session_id] = _MOST_TRIALS

    def take_back_unused(self, session_id: str, request: bytes) -> None:
        """Undoes the last step if it may have answered a trial, and the next request shows no trace of it."""
        if not (offer := self._offers.pop(session_id, None)):
            return
        # A checkpoint names the file that a call read, but not the call's id.
        traces = [trace for call in offer.calls for trace in (call.id, call.arguments.get("file_path", call.id))]
        if not any(trace.encode() in request for trace in traces):
            self._steps[session_id] = offer.steps
            del self.files[session_id][offer.files :]

    def next_calls(self, session_id: str, prompts: list[str]) -> tuple[ToolCall, ...]:
        """Nothing, once the work is done."""
        steps, files = list(self._steps.get(session_id, [])), len(self.files[session_id])
        calls = self._advance(session_id, prompts)
        if self._trials_left.get(session_id):
            self._trials_left[session_id] -= 1
            if calls:
                self._offers[session_id] = _Offer(calls, steps, files)
        return calls

    def _advance(self, session_id: str, prompts: list[str]) -> tuple[ToolCall, ...]:
        for prompt in prompts:
            if asked := re.match(r"steps=(\d+)", prompt):
                self._steps[session_id] = [[] for _ in range(int(asked[1]))]
            elif asked := re.match(r"read(-zh)?=(\d+(?:[,+]\d+)*)", prompt):
                sizes = [step.split("+") for step in asked[2].split(",")]
                self._steps[session_id] = [[Read(int(size), bool(asked[1])) for size in step] for step in sizes]
            elif prompt.startswith("delegate "):
                errand = {"description": "Scripted errand", "prompt": prompt.removeprefix("delegate ")}
                return (ToolCall("subagent", errand),)
        if not (steps := self._steps.get(session_id)):
            return ()
        todo = {"content": f"step {len(steps)}", "status": "in_progress"}
        calls = tuple(self.read(session_id, *each) if isinstance(each, Read) else each for each in steps.pop(0))
        return calls or (ToolCall("todo_write", {"todos": [todo]}),)

    def read(self, session_id: str, tokens: int, chinese: bool = False, middle: str = "") -> ToolCall:
        assert self.workspace, "a Harness gives the model its workspace"
        name = f"file-{next(self._numbers):05}.txt"
        half = (_CHINESE_LINE if chinese else _LINE) * (tokens // _LINE_TOKENS // 2)
        text = f"start-of-{name}\n{half}middle-of-{name}{middle}\n{half}end-of-{name}\n"
        (self.workspace / name).write_text(text, encoding="utf-8")
        self.files[session_id].append(name)
        return ToolCall("read", {"file_path": name})
