"""The coding agent that the model plays. A prompt's first words say what it does before it answers.

steps=N         N small tool calls
read=A,B+C      reads a new file of A tokens, then two files in one step, through DSH's own `read` tool
delegate TEXT   starts a subagent on TEXT
"""

import itertools
import re
from collections import defaultdict
from pathlib import Path

from tray.demo.model.answers import ToolCall

LARGEST_READ = 12_000
"""DSH cuts a tool result that is much larger as it arrives."""
_LINE = "word " * 15 + "\n"
_LINE_TOKENS = 20  # with the number that `read` puts before it


class ScriptedAgent:
    def __init__(self) -> None:
        self.workspace: Path | None = None
        self.files: defaultdict[str, list[str]] = defaultdict(list)
        """The names that each session has asked to read. A file holds `start-of-`, `middle-of-` and `end-of-NAME`."""
        self._steps: dict[str, list[list[int]]] = {}
        self._numbers = itertools.count(1)

    def drop_work(self, session_id: str | None = None) -> None:
        """Forgets the steps that are left, in one session or in all."""
        if session_id is None:
            self._steps.clear()
        else:
            self._steps.pop(session_id, None)

    def has_work(self, session_id: str) -> bool:
        return bool(self._steps.get(session_id))

    def next_calls(self, session_id: str, prompts: list[str]) -> tuple[ToolCall, ...]:
        """Nothing, once the work is done."""
        for prompt in prompts:
            if asked := re.match(r"steps=(\d+)", prompt):
                self._steps[session_id] = [[] for _ in range(int(asked[1]))]
            elif asked := re.match(r"read=(\d+(?:[,+]\d+)*)", prompt):
                self._steps[session_id] = [[int(size) for size in step.split("+")] for step in asked[1].split(",")]
            elif prompt.startswith("delegate "):
                errand = {"description": "Scripted errand", "prompt": prompt.removeprefix("delegate ")}
                return (ToolCall("subagent", errand),)
        if not (steps := self._steps.get(session_id)):
            return ()
        todo = {"content": f"step {len(steps)}", "status": "in_progress"}
        reads = tuple(self.read(session_id, tokens) for tokens in steps.pop(0))
        return reads or (ToolCall("todo_write", {"todos": [todo]}),)

    def read(self, session_id: str, tokens: int) -> ToolCall:
        assert self.workspace, "a Harness gives the model its workspace"
        name = f"file-{next(self._numbers):05}.txt"
        half = _LINE * (tokens // _LINE_TOKENS // 2)
        text = f"start-of-{name}\n{half}middle-of-{name}\n{half}end-of-{name}\n"
        (self.workspace / name).write_text(text, encoding="utf-8")
        self.files[session_id].append(name)
        return ToolCall("read", {"file_path": name})
