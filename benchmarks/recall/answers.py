"""How many answers about its own work an agent has at hand after a compaction, beside stock DSH."""

import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

from benchmarks.figures import Figure
from benchmarks.recall.recordings import Question, Recording, store
from benchmarks.support.dsh import Dsh, running_dsh
from tray.demo.model import Answer, ModelCall
from tray.demo.model.answers import ToolCall
from tray.demo.model.calls import strings_in
from tray.demo.model.tokenizer import tokens_in

_RESERVE, _STOCK_HEADROOM = 128_000, 65_536
_LONGEST_WHOLE_RESULT, _TRIMMED_RESULT = 8192, 5120


@dataclass
class _Tally:
    questions: int = 0
    not_in_context: int = 0
    not_found: int = 0
    later_cache_losses: int = 0
    history_shares: list[float] = field(default_factory=list)
    answer_tokens: list[int] = field(default_factory=list)

    def percent(self, count: int) -> float:
        return 100 * count / self.questions


def _size_of(recording: Recording, *, trimmed: bool) -> int:
    calls = [call for message in recording.messages for call in message.calls]
    characters = sum(len(message.text) for message in recording.messages)
    characters += sum(len(json.dumps(call.arguments)) for call in calls)
    characters += sum(
        _TRIMMED_RESULT if trimmed and len(call.result) > _LONGEST_WHOLE_RESULT else len(call.result) for call in calls
    )
    return characters // 4


def _history_tokens(recording: Recording) -> int:
    """The whole conversation, counted as the scripted provider counts a request."""
    calls = [[call.arguments, call.result] for message in recording.messages for call in message.calls]
    return tokens_in([[message.text for message in recording.messages], calls])


def _search(dsh: Dsh, session_id: str, questions: list[Question]) -> list[str]:
    """One call for each question, in a step of its own."""
    calls = [ToolCall("recall_earlier", {"query": question.query}) for question in questions]
    steps = (Answer("", (call,)) for call in calls)
    dsh.model.answer_for = lambda call: None if call.compaction else next(steps, None)
    dsh.dsh.say(session_id, "Look these up.")
    messages = dsh.model.replies(session_id)[-1].request["messages"]
    results = {block.get("tool_use_id"): block for message in messages for block in message["content"]}
    return ["\n".join(strings_in(results[call.id]["content"])) for call in calls]


def _prepare_summary(dsh: Dsh, session_id: str) -> None:
    """A stored session is at its trigger at once, so the summary that would have started at 80% is asked for."""
    dsh.dsh.open_session(session_id)
    reply = dsh.bridge("POST", f"/v1/sessions/{session_id}/draft", {})
    if reply["status"] != "ready":
        raise RuntimeError(f"the recorded summary was not accepted: {reply}")


def _compact(dsh: Dsh, session_id: str, recording: Recording) -> ModelCall:
    """The first request after the compaction."""
    dsh.dsh.say(session_id, "Go on.")
    request: ModelCall = dsh.model.replies(session_id)[-1]
    if recording.summary.strip()[-200:] not in request.text:
        raise RuntimeError(f"the recorded summary did not take effect: {recording.summary[:80]!r}")
    return request


def _ask(folder: Path, recordings: list[Recording], *, bridged: bool, trimmed: bool) -> _Tally:
    triggers = [_size_of(recording, trimmed=trimmed) for recording in recordings]
    # In these windows DSH's own rule fires at those triggers. Each side keeps the tail that its own rule gives.
    models = {f"w{trigger}": (trigger + _RESERVE + _STOCK_HEADROOM, _RESERVE) for trigger in triggers}
    tally = _Tally()
    with running_dsh(folder, models, bridged=bridged) as dsh:
        dsh.write_policy(threshold={"enabled": False}, guard={"enabled": False})
        ids = [store(dsh, each.messages, f"w{trigger}") for each, trigger in zip(recordings, triggers, strict=True)]
        dsh.restart()
        for session_id, recording, trigger in zip(ids, recordings, triggers, strict=True):
            dsh.model.summary = recording.summary
            if bridged:
                _prepare_summary(dsh, session_id)
            dsh.write_policy(threshold={"tokens": trigger}, guard={"enabled": False})
            request = _compact(dsh, session_id, recording)
            # The answers to ten questions must not bring on a second compaction.
            dsh.write_policy(threshold={"enabled": False}, guard={"enabled": False})
            found = _search(dsh, session_id, recording.questions) if bridged else [""] * len(recording.questions)
            context = request.text
            for question, text in zip(recording.questions, found, strict=True):
                tally.questions += 1
                tally.not_in_context += question.answer not in context
                tally.not_found += question.answer not in context and question.answer not in text
            replies = dsh.model.replies(session_id)
            pairs = itertools.pairwise(replies[replies.index(request) :])
            tally.later_cache_losses += sum(after.hit_tokens < before.input_tokens for before, after in pairs)
            # The session's first request is a greeting, so its size is that of the system prompt and the tools.
            left = request.input_tokens - replies[0].input_tokens
            tally.history_shares.append(100 * left / _history_tokens(recording))
            tally.answer_tokens += map(tokens_in, found)
    return tally


def measure_answers(scratch: Path, recordings: list[Recording]) -> list[Figure]:
    """Both sides have the same trigger: the size with every long result trimmed, since above it stock DSH only trims.

    The bridge is also run with a trigger of the recording's whole size, as when a session grows to it step by step.
    """
    runs = {"stock": (False, True), "ours": (True, True), "whole": (True, False)}
    with ThreadPoolExecutor(len(runs)) as pool:
        started = [
            pool.submit(_ask, scratch / name, recordings, bridged=bridged, trimmed=trimmed)
            for name, (bridged, trimmed) in runs.items()
        ]
    stock, ours, whole = (run.result() for run in started)
    name, lacked = "stock DSH", stock.percent(stock.not_found)
    missing, left = f"Answers that are not at hand, of {ours.questions}", "History left after the compaction"
    return [
        Figure(missing, "%", ours.percent(ours.not_in_context), lacked, name, at_most=15),
        Figure(left, "%", mean(ours.history_shares), mean(stock.history_shares), name, at_most=30),
        Figure(
            "Answers neither at hand nor one search away", "%", ours.percent(ours.not_found), lacked, name, at_most=2
        ),
        Figure("With a trigger of the whole size: not at hand", "%", whole.percent(whole.not_in_context), lacked, name),
        Figure("There, history left", "%", mean(whole.history_shares), mean(stock.history_shares), name),
        Figure("There, neither at hand nor one search away", "%", whole.percent(whole.not_found), lacked, name),
        Figure(
            "The largest answer of the tool",
            "tokens",
            max(ours.answer_tokens + whole.answer_tokens),
            0,
            name,
            at_most=2000,
        ),
        Figure("Cache losses after the compaction's own", "", ours.later_cache_losses, 0, "no tool", at_most=0),
    ]
