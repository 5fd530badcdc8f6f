"""Plays a scenario on one real DSH, with the bridge or without."""

import itertools
import json
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.differential.providers import SUMMARISERS, refusal
from tests.differential.scenarios import CHAT, DEEPSEEK, HELPERS, MESSAGES
from tests.support.rig import plugin_row, running_rig
from tray.demo.harness import USUAL_MODELS, wait_for
from tray.demo.model import Answer

COMPLETED = "completed"
HUNG = "hung"
# Long enough for retries that outlast a per-minute limit.
_PATIENCE_SECONDS = 150


def _entries(routes, **more):
    return [{"id": each.model, "contextWindow": each.window, "maxTokens": each.reserve, **more} for each in routes]


_PROVIDERS = {
    "chat": {"models": _entries([*CHAT, HELPERS[1]])},
    "messages": {"api": "anthropic-messages", "models": _entries(MESSAGES, reasoningEfforts={"high": "high"})},
}
_MORE_MODELS = USUAL_MODELS | {route.model: (route.window, route.reserve) for route in DEEPSEEK}


@dataclass
class Play:
    endings: list[str] = field(default_factory=list)
    """How each turn ended, in DSH's words."""
    shrank: bool = False
    problems: list[str] = field(default_factory=list)
    """What else went wrong in the bridge."""
    trace: list[str] = field(default_factory=list)


class Provider:
    """Does a turn's steps whatever has become of its prompt, so that losing the prompt saves no side any work."""

    def __init__(self, model, scenario, session):
        self.model, self.scenario, self.session = model, scenario, session
        self.steps = []
        self._routes = {route.model: route for route in (*scenario.routes, *HELPERS)}
        self._summary_numbers = defaultdict(itertools.count)
        model.reset()
        model.answer_for = self._answer
        model.reports_usage = scenario.reports_usage
        model.refuses_empty_tools = True
        model.signs_thinking = {scenario.route.model} if scenario.signs_thinking else set()
        if scenario.helper == "reads 4,096 tokens":
            model.read_limits = {helper.model: 4_096 for helper in HELPERS}

    def _answer(self, call):
        if call.session_id != self.session or call.model not in self._routes:
            return Answer.error(400, "an earlier scenario's call")
        scenario, route = self.scenario, self._routes[call.model]
        if route == scenario.route and call.input_tokens > (scenario.real_limit or call.input_tokens):
            return refusal(scenario.refusal, call.input_tokens, scenario.real_limit)
        size = call.read_tokens + (call.max_tokens if scenario.counts_max_tokens else 0)
        window = route.window + (scenario.extra_window if route == scenario.route else 0)
        if size > window:
            return refusal(scenario.refusal, size, window)
        if call.compaction:
            summariser = SUMMARISERS[scenario.helper if route in HELPERS else scenario.summariser]
            return summariser(next(self._summary_numbers[call.model]))
        if not self.steps:
            return Answer("Done.")
        return Answer(tool_calls=tuple(self.model.agent.read(self.session, size) for size in self.steps.pop(0)))


class Player:
    def __init__(self, rig, log, has_bridge):
        self.rig, self._log, self._has_bridge = rig, log, has_bridge
        self._events = []
        self._earlier_sessions = []
        self._typist = ThreadPoolExecutor()

    def play(self, scenario, turns):
        """Plays that many of the scenario's turns in a new session."""
        dsh, play = self.rig.dsh, Play()
        if self._has_bridge:
            quiet = {session: {"enabled": False} for session in self._earlier_sessions}
            self.rig.write_policy(**scenario.policy, sessions=quiet)
        session = dsh.new_session("Differential")
        self._earlier_sessions.append(session)
        self._events.clear()
        provider = Provider(self.rig.model, scenario, session)
        dsh.select_model(session, scenario.route.model, provider=scenario.route.provider)
        for number, turn in enumerate(scenario.turns[:turns], 1):
            calls, events, started = len(self.rig.model.calls), len(self._events), time.monotonic()
            play.endings.append(self._play_turn(provider, turn))
            play.trace.append(f"turn {number}: {play.endings[-1]} ({time.monotonic() - started:.1f} s)")
            play.trace += [f"  {_describe(call)}" for call in self.rig.model.calls[calls:]]
            changes = Counter(f"{event['type']} {event.get('error', '')}" for event in self._events[events:-1])
            play.trace += [f"  {count} x {change}" for change, count in changes.items()]
            if play.endings[-1] == HUNG:
                dsh.stop_turn(session)
                break
            if not self._has_bridge and number > 1 and COMPLETED not in play.endings[-2:]:
                break  # stock DSH is stranded, and there is no more to compare
        play.shrank = any(event["type"] != "turn/end" and not event.get("error") for event in self._events)
        if self._has_bridge:
            self._inspect_bridge(session, play)
        return play

    def _play_turn(self, provider, turn):
        dsh, session = self.rig.dsh, provider.session
        if turn.switch_to:
            dsh.select_model(session, turn.switch_to.model, provider=turn.switch_to.provider)
        provider.steps = list(turn.steps)
        self.rig.model.prompted_session = session
        try:
            for command in turn.commands:
                answer = self._typist.submit(dsh.command, session, command).result(_PATIENCE_SECONDS)
                assert command == "/compact" or answer["result"]["kind"] == "success", answer
                if self._has_bridge:
                    self._frame_once_idle(session)
            dsh.send(session, "Go on." + ("中" if turn.chinese else " and") * turn.paste, images=turn.images)
            reason = wait_for(lambda: self._next_ending(session), "the turn to end", _PATIENCE_SECONDS)
        except TimeoutError:
            return HUNG
        if error := reason.get("error"):
            return f"{error['code']}: {error['message'][:120]}"
        return "left its work undone" if reason["kind"] == COMPLETED and provider.steps else reason["kind"]

    def _next_ending(self, session):
        while line := self._log.readline():
            while not line.endswith(b"\n"):
                line += self._log.readline()
            if (event := json.loads(line))["session"] == session:
                self._events.append(event)
                if event["type"] == "turn/end":
                    return event["reason"]
        return None

    def _frame_once_idle(self, session):
        def idle_frame():
            frame = self.rig.bridge("GET", "/v1/state")
            return any(each["id"] == session and each["state"] == "idle" for each in frame["sessions"]) and frame

        return wait_for(idle_frame, "the session to be shown as idle", 15)

    def _inspect_bridge(self, session, play):
        history = self.rig.home.folder / "history.jsonl"
        try:
            process = self._frame_once_idle(session)["process"]
            play.problems += [f"fault: {detail}" for detail in process["fault_details"]]
            for line in history.read_text(encoding="utf-8").splitlines() if history.exists() else []:
                if session in line:
                    play.trace.append(f"history: {_describe_record(json.loads(line))}")
        except (TimeoutError, AssertionError) as error:
            play.problems.append(str(error))


def _describe(call):
    kind = "summary" if call.compaction else "step"
    sizes = f"{call.input_tokens:,} in, max_tokens {call.max_tokens:,}"
    return f"{kind} {call.model}: {sizes} -> {call.status}, {call.output_tokens:,} out"


def _describe_record(record):
    keys = ("cause", "method", "ahead", "summariser", "attempts", "before_tokens", "after_tokens", "error")
    return " ".join(f"{key}={record[key]}" for key in keys if record.get(key))


@contextmanager
def running_player(folder, has_bridge, needs_more_models):
    folder.mkdir(parents=True)
    log = folder / "turns.jsonl"
    log.touch()
    plugins = [plugin_row(folder, "turn-log", file=str(log)), plugin_row(folder, "other-trimmer")]
    models = _MORE_MODELS if needs_more_models else USUAL_MODELS
    with running_rig(folder, plugins, has_bridge, models, _PROVIDERS) as rig, log.open("rb") as lines:
        yield Player(rig, lines, has_bridge)
