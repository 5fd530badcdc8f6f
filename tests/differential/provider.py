"""The provider of one scenario: its limits, its mishaps and its summarisers."""

import itertools
import threading
from collections import defaultdict

from tests.differential.scenarios import HELPERS
from tests.differential.summarisers import SUMMARISERS
from tests.differential.witness import Witness
from tray.demo.model import Answer, ToolCall, rules
from tray.demo.model.agent import Read

FORBIDDEN = " a phrase that the filter forbids"
_IMAGE_TOKENS = 250


def _reads(turn):
    steps = [[Read(size, turn.chinese) for size in step] for step in turn.steps]
    if turn.mishap and turn.mishap.kind == "filtered result":
        step = steps[turn.mishap.step - 1]
        step[0] = step[0]._replace(middle=FORBIDDEN)
    return steps


class Provider:
    """Does a turn's steps whatever has become of its prompt, so that losing the prompt saves no side any work."""

    def __init__(self, rig, scenario, session, earlier_sessions):
        self.model, self._log, self._scenario = rig.model, rig.log, scenario
        self.session, self.subagent = session, None
        self.witnesses = {session: Witness(rig.log, session)}
        self.wants_stop = False
        self.subagent_may_work = threading.Event()
        self._earlier_sessions = earlier_sessions
        self._routes = {route.model: route for route in (*scenario.routes, *HELPERS)}
        self._summary_numbers = defaultdict(itertools.count)
        self._turn, self._mishap_count, self._allowance = None, 0, 0
        self._script_model()

    def _script_model(self):
        model, scenario = self.model, self._scenario
        model.reset()
        model.rules = [self._observe, self._mishap, self._too_large, self._too_many]
        model.answer_for = self._answer
        model.reports_usage = scenario.reports_usage
        model.refuses_empty_tools = True
        model.signs_thinking = {scenario.route.model} if scenario.signs_thinking else set()
        if scenario.helper == "reads 4,096 tokens":
            model.read_limits = {helper.model: 4_096 for helper in HELPERS}

    def begin(self, turn):
        self._turn, self._mishap_count, self._allowance = turn, 0, 0
        self.subagent, self.wants_stop = None, False
        self.subagent_may_work.clear()
        self.model.prompted_session = self.session
        typed = turn.paste + turn.images * _IMAGE_TOKENS
        if turn.delegates:
            errand = ToolCall("subagent", {"description": "Errand", "prompt": "Read the files."})
            self.model.agent.assign(self.session, [[errand]])
            self.witnesses[self.session].expect(typed, [(0,)])
        else:
            self.model.agent.assign(self.session, _reads(turn))
            self.witnesses[self.session].expect(typed, turn.steps)

    def end(self):
        """The turn's mishap is over."""
        self._mishap_count = 0

    def _observe(self, call):
        if call.session_id in self._earlier_sessions or call.model not in self._routes:
            return Answer.error(400, "an earlier scenario's call")
        if call.session_id not in self.witnesses:
            self.subagent = call.session_id
            self.model.agent.assign(self.subagent, _reads(self._turn))
            self.witnesses[self.subagent] = Witness(self._log, self.subagent)
            self.witnesses[self.subagent].expect(0, self._turn.steps)
        if not call.compaction:
            self.witnesses[call.session_id].see(call.input_tokens, self.model.agent.steps_left(call.session_id))
        return None

    def _is_due(self, call, *kinds):
        """Whether the turn's mishap is of one of these kinds, and strikes this request."""
        mishap = self._turn and self._turn.mishap
        if not mishap or mishap.kind not in kinds or call.compaction:
            return False
        if len(self._turn.steps) - self.model.agent.steps_left(self.session) != mishap.step:
            return False
        self._mishap_count += 1
        return self._mishap_count <= mishap.times

    def _mishap(self, call):
        if self._scenario.filter_refusal and FORBIDDEN in call.text:
            return self._scenario.filter_refusal
        if self._is_due(call, "stray", "outage", "throttle"):
            return self._turn.mishap.refusal
        if self._is_due(call, "allowance"):
            self._allowance = self._allowance or call.input_tokens * 0.8
            return self._turn.mishap.refusal if call.input_tokens > self._allowance else None
        # A mishap that has begun, and is not over, strikes the summary requests too.
        if call.compaction and self._mishap_count and self._mishap_count < self._turn.mishap.times:
            return self._turn.mishap.refusal if call.input_tokens > self._allowance else None
        return None

    def _too_large(self, call):
        scenario, route = self._scenario, self._routes[call.model]
        is_first_route = route == scenario.route
        size = call.read_tokens + (call.max_tokens if scenario.counts_max_tokens else 0)
        is_over_window = size > route.window + (scenario.extra_window if is_first_route else 0)
        limit = scenario.real_limit if is_first_route else None
        if not is_over_window and not (limit and rules.MEASURES[limit.unit](call) > limit.most):
            return None
        if not call.compaction:
            self.witnesses[call.session_id].is_too_large = True
        return scenario.refusal

    def _too_many(self, call):
        concurrency, refusal = self._scenario.concurrency, self._scenario.busy_refusal
        if concurrency == "one at a time":
            return rules.one_at_a_time(refusal)(call)
        return rules.shared_context(self._scenario.room, refusal)(call) if concurrency else None

    def _answer(self, call):
        if call.compaction:
            kind = self._scenario.helper if self._routes[call.model] in HELPERS else self._scenario.summariser
            return SUMMARISERS[kind](next(self._summary_numbers[call.model]))
        if call.session_id == self.subagent:
            self.subagent_may_work.wait()
        self.model.reported_total = self._routes[call.model].window * 3 if self._is_due(call, "false usage") else None
        if self._is_due(call, "stop"):
            self.wants_stop = True
            return Answer.endless_reasoning()
        return None
