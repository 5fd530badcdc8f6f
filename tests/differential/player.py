"""Plays a scenario on one real DSH, with the bridge or without."""

import json
import math
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.differential.provider import FORBIDDEN, Provider
from tests.differential.scenarios import CHAT, DEEPSEEK, HELPERS, MESSAGES
from tests.support.providers import COMPLETED, logged_rig
from tests.support.rig import plugin_row
from tray.demo.harness import USUAL_MODELS, wait_for
from tray.demo.model.tokenizer import TOKENS_A_CHINESE_CHARACTER
from tray.dsh import installer

HUNG = "hung"
_PATIENCE_SECONDS = 90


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
    needless_shrinks: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What else went wrong in the bridge."""
    trace: list[str] = field(default_factory=list)


def _prompt_of(turn):
    half = "中" * round(turn.paste / TOKENS_A_CHINESE_CHARACTER / 2) if turn.chinese else " and" * (turn.paste // 2)
    return f"Go on.{half}{FORBIDDEN if turn.mishap and turn.mishap.kind == 'filtered prompt' else ''}{half}"


class Player:
    def __init__(self, rig, has_bridge):
        self.rig, self._has_bridge = rig, has_bridge
        self._is_connected = has_bridge
        self._earlier_sessions = set()
        self._typist = ThreadPoolExecutor()

    def play(self, scenario):
        """Plays the scenario in a new session. Stock DSH stops once it is stranded."""
        dsh, play = self.rig.dsh, Play()
        if self._has_bridge:
            self._connect()
            quiet = {session: {"enabled": False} for session in self._earlier_sessions}
            self.rig.write_policy(**scenario.policy, sessions=quiet)
        session = dsh.new_session("Differential")
        provider = Provider(self.rig, scenario, session, self._earlier_sessions)
        dsh.select_model(session, scenario.route.model, provider=scenario.route.provider)
        shrinks_while_connected = 0
        for number, turn in enumerate(scenario.turns, 1):
            calls, events, started = len(self.rig.model.calls), len(self.rig.log.events(session)), time.monotonic()
            play.endings.append(self._play_turn(provider, turn, play))
            play.trace.append(f"turn {number}: {play.endings[-1]} ({time.monotonic() - started:.1f} s)")
            play.trace += [f"  {_describe(call, session)}" for call in self.rig.model.calls[calls:]]
            play.trace += _describe_changes(self.rig.log.events(session)[events:])
            if play.endings[-1] == HUNG:
                dsh.stop_turn(session)
                break
            if self._is_connected:
                self._judge_shrinks(provider, number, play)
                shrinks_while_connected = len(self.rig.log.shrinks(session))
            elif self._has_bridge and play.endings[-1] != COMPLETED:
                dsh_has_shrunk = len(self.rig.log.shrinks(session)) > shrinks_while_connected
                # Such a failure is DSH's own. It still counts as a lost turn if the stock side completed that turn.
                is_dshs_own = provider.witnesses[session].is_too_large or (scenario.signs_thinking and dsh_has_shrunk)
                if play.endings[-2] == COMPLETED and not is_dshs_own:
                    play.problems.append(f"turn {number}: the session worked until Disconnect")
            if not self._has_bridge and _is_stranded(scenario.turns, play.endings):
                break
        provider.subagent_may_work.set()
        self._earlier_sessions |= set(provider.witnesses)
        play.shrank = any(map(self.rig.log.shrinks, provider.witnesses))
        if self._has_bridge:
            self._inspect_bridge(session, play)
            play.trace += self._history_of(session)
        return play

    def _play_turn(self, provider, turn, play):
        try:
            self._prepare(provider, turn, play)
            return self._run(provider, turn)
        except TimeoutError:
            return HUNG
        finally:
            provider.end()

    def _prepare(self, provider, turn, play):
        dsh, session = self.rig.dsh, provider.session
        witness = provider.witnesses[session]
        if turn.disconnects and self._has_bridge:
            self._inspect_bridge(session, play)
            self.rig.cli("disconnect")
            wait_for(lambda: not self.rig.address(), "the bridge to unload")
            self._is_connected = False
        if turn.restarts:
            self._inspect_bridge(session, play)
            dsh.stop()
            (self.rig if self._is_connected else dsh).start()
            witness.ignores_trims = False
        if turn.switch_to:
            dsh.select_model(session, turn.switch_to.model, provider=turn.switch_to.provider)
            witness.is_too_large = False
        for command in turn.commands:
            answer = self._typist.submit(dsh.command, session, command).result(_PATIENCE_SECONDS)
            assert command == "/compact" or answer["result"]["kind"] == "success", answer
            if self._is_connected:
                self._frame_once_idle(session)
            witness.ignores_trims |= command == "/trim always"
            witness.excuse()

    def _run(self, provider, turn):
        session, log = provider.session, self.rig.log
        before = len(log.endings(session))
        provider.begin(turn)
        self.rig.dsh.send(session, _prompt_of(turn), images=turn.images)
        wait_for(lambda: provider.wants_stop or log.endings(session)[before:], "the turn to end", _PATIENCE_SECONDS)
        if provider.wants_stop:
            self.rig.dsh.stop_turn(session)
        endings = [self._ending(session, before)]
        if turn.delegates and not self.rig.model.agent.has_work(session):
            # The subagent starts only now, so that its report always starts a turn of its own.
            provider.subagent_may_work.set()
            subagent = wait_for(lambda: provider.subagent, "the subagent", _PATIENCE_SECONDS)
            endings += [self._ending(subagent, 0), self._ending(session, before + 1)]
        return next((ending for ending in endings if ending != COMPLETED), COMPLETED)

    def _ending(self, session, index):
        ending = wait_for(lambda: self.rig.log.endings(session)[index:], "the turn to end", _PATIENCE_SECONDS)[0]
        return "left its work undone" if ending == COMPLETED and self.rig.model.agent.has_work(session) else ending

    def _connect(self):
        if not self._is_connected:
            installer.connect(self.rig.home)
            wait_for(self.rig.address, "the bridge to listen")
            self._is_connected = True

    def _judge_shrinks(self, provider, number, play):
        if shrinks := [shrink for witness in provider.witnesses.values() for shrink in witness.take_shrinks()]:
            trigger = self.rig.report(provider.session)["trigger_tokens"] or math.inf
            play.needless_shrinks += [
                f"turn {number}: shrunk at about {shrink.tokens:,} tokens, with a trigger of {trigger:,}"
                for shrink in shrinks
                if shrink.is_needless(trigger)
            ]

    def _frame_once_idle(self, session):
        def idle_frame():
            frame = self.rig.bridge("GET", "/v1/state")
            return any(each["id"] == session and each["state"] == "idle" for each in frame["sessions"]) and frame

        return wait_for(idle_frame, "the session to be shown as idle", 15)

    def _inspect_bridge(self, session, play):
        if self._is_connected:
            try:
                play.problems += [
                    f"fault: {each}" for each in self._frame_once_idle(session)["process"]["fault_details"]
                ]
            except TimeoutError as error:
                play.problems.append(str(error))

    def _history_of(self, session):
        history = self.rig.home.folder / "history.jsonl"
        lines = history.read_text(encoding="utf-8").splitlines() if history.exists() else []
        return [f"history: {_describe_record(json.loads(line))}" for line in lines if session in line]


def _is_stranded(turns, endings):
    """Two turns in a row have failed, and no mishap of their own explains it."""
    latest = list(zip(turns, endings, strict=False))[-2:]
    return len(latest) == 2 and all(ending != COMPLETED and not turn.mishap for turn, ending in latest)


def _describe(call, session):
    kind = "summary" if call.compaction else "step" if call.session_id == session else "subagent's step"
    sizes = f"{call.input_tokens:,} in, max_tokens {call.max_tokens:,}"
    return f"{kind} {call.model}: {sizes} -> {call.status}, {call.output_tokens:,} out"


def _describe_changes(events):
    changes = Counter(f"{event['type']} {event.get('error', '')}" for event in events if event["type"] != "turn/end")
    return [f"  {count} x {change}" for change, count in changes.items()]


def _describe_record(record):
    keys = ("cause", "method", "summary", "summary_error", "before_tokens", "after_tokens", "error")
    return " ".join(f"{key}={record[key]}" for key in keys if record.get(key))


@contextmanager
def running_player(folder, has_bridge, needs_more_models):
    folder.mkdir(parents=True)
    models = _MORE_MODELS if needs_more_models else USUAL_MODELS
    with logged_rig(folder, models, _PROVIDERS, has_bridge, [plugin_row(folder, "other-trimmer")]) as rig:
        yield Player(rig, has_bridge)
