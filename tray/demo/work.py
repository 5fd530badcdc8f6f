"""What the demo's three sessions do: read files, at a pace that shows a whole compaction in the first minute."""

import itertools
import random
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator

from tray.demo import lookup
from tray.demo.harness import USUAL_MODELS, Harness
from tray.demo.model import Answer, ModelCall
from tray.demo.model.agent import ScriptedAgent
from tray.demo.model.answers import ToolCall
from tray.demo.page import new_listed_session
from tray.i18n import Translator

PERCENT = 30
_SMALL_MODEL = "demo-small"
MODELS = {**USUAL_MODELS, _SMALL_MODEL: (131_072, 32_768)}

# The main session fills at once to about 220K. Brisk turns then pass the summary's start (240K) and the trigger (300K).
_FILLING_TURNS, _BRISK_TURNS = 3, 4
_SUMMARY_SECONDS = 7
_BRISK_STEP_SECONDS, _CALM_STEP_SECONDS = 1.0, 4.0
# As in real work, most files are small and a few are large.
_FILE_TOKENS = (*(200, 400, 600, 800, 1000, 1200, 1500, 2000, 2500) * 2, 4500, 8000)
_MODULES = ("retry", "gateway", "charges", "refunds", "ledger", "invoices", "webhooks", "cards", "orders", "errors")
# The demo's summary names the first ones, and a summary about files that its session never saw is refused.
_PATHS = [
    f"{folder}{module}.py"
    for module in _MODULES
    for folder in ("payments/", "tests/test_", "api/", "jobs/", "legacy/", "admin/", "reports/", "docs/examples/")
]
_FUNCTION = """\
def {name}_{number}(charge, attempt):
    if charge.is_settled or attempt > MOST_ATTEMPTS:
        return charge.status
    return gateway.send(charge, key=charge.idempotency_key)

"""
_FUNCTION_TOKENS = 50
_INSTRUCTIONS = "# Online shop\n\n" + "- Keep the public API as it is, and run the tests before each commit.\n" * 60


class DemoAgent(ScriptedAgent):
    """Reads files whatever it is asked, so that the page shows plain requests, and a visitor can type one."""

    def __init__(self) -> None:
        super().__init__()
        self._random = random.Random(0)
        self._plans: dict[str, tuple[int, int]] = {}
        self._paths: defaultdict[str, Iterator[str]] = defaultdict(lambda: itertools.cycle(_PATHS))

    def plan(self, session_id: str, steps: int, files_a_step: int) -> None:
        """For that session's next turn."""
        self._plans[session_id] = steps, files_a_step

    def next_calls(self, session_id: str, prompts: list[str]) -> tuple[ToolCall, ...]:
        if not any(prompts):
            return super().next_calls(session_id, [])
        steps, files = self._plans.pop(session_id, (2, 2))
        sizes = ("+".join(map(str, self._random.choices(_FILE_TOKENS, k=files))) for _ in range(steps))
        return super().next_calls(session_id, [f"read={','.join(sizes)}"])

    def read(self, session_id: str, tokens: int, chinese: bool = False, middle: str = "") -> ToolCall:
        """The files look like a project's, since the context view shows their names and their text."""
        assert self.workspace, "a Harness gives the model its workspace"
        path = next(self._paths[session_id])
        file = self.workspace / path
        functions = (_FUNCTION.format(name=file.stem, number=number) for number in range(tokens // _FUNCTION_TOKENS))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(functions), encoding="utf-8")
        return ToolCall("read", {"file_path": path})


class DemoWork:
    def __init__(self, harness: Harness, t: Translator, closing: threading.Event) -> None:
        self._harness, self._model, self._t, self._closing = harness, harness.model, t, closing
        self._agent = DemoAgent()
        self._agent.workspace = harness.workspace
        self._requests = itertools.cycle(t("demo.requests").splitlines())
        self._step_seconds: dict[str, float] = {}
        self._scripts: dict[str, list[Callable[[ModelCall], Answer]]] = {}
        self._model.agent = self._agent
        self._model.reply, self._model.summary = t("demo.reply"), t("demo.checkpoint")
        self._model.summary_delay = _SUMMARY_SECONDS
        self._model.answer_for = self._answer

    def open_sessions(self, workspace_id: str, main_id: str) -> None:
        """The main one comes last: the tray shows the session that was last typed in."""
        harness, t = self._harness, self._t
        (harness.workspace / "AGENTS.md").write_text(_INSTRUCTIONS, encoding="utf-8")
        idle = new_listed_session(harness, workspace_id, t("demo.session.idle"), "deepseek-v4-pro")
        self._run_turn(idle, steps=1, files_a_step=30)
        small = new_listed_session(harness, workspace_id, t("demo.session.small"), _SMALL_MODEL)
        self._step_seconds[small] = 2 * _CALM_STEP_SECONDS
        self._agent.plan(small, steps=1000, files_a_step=1)
        harness.send(small, next(self._requests))
        new_listed_session(harness, workspace_id, t("demo.session.main"), "deepseek-flash", main_id)

    def play(self, main_id: str) -> None:
        """Until the demo closes. The phases are counted in turns, since the visitor may change the threshold."""
        t = self._t
        self._run_script(
            main_id,
            t("demo.lookup.read"),
            lambda _: lookup.read_log(self._harness.workspace),
            lambda _: Answer(t("demo.reply")),
        )
        for _ in range(_FILLING_TURNS):
            self._run_turn(main_id, steps=1, files_a_step=38)
        self._step_seconds[main_id] = _BRISK_STEP_SECONDS
        for _ in range(_BRISK_TURNS):
            self._run_turn(main_id, steps=5, files_a_step=3)
            self._look_up_if_due(main_id)
        self._step_seconds[main_id] = _CALM_STEP_SECONDS
        while not self._closing.wait(_CALM_STEP_SECONDS):
            self._run_turn(main_id, steps=3, files_a_step=2)
            self._look_up_if_due(main_id)

    def _look_up_if_due(self, session_id: str) -> None:
        """Once after each compaction that takes the error away."""
        t = self._t
        if lookup.is_put_away(self._model.replies(session_id)[-1]):
            steps = (lambda _: lookup.search(t), lambda call: lookup.report(t, call))
            self._run_script(session_id, t("demo.lookup.request"), *steps)
            self._closing.wait(2 * _CALM_STEP_SECONDS)  # time to read the answer

    def _run_script(self, session_id: str, request: str, *steps: Callable[[ModelCall], Answer]) -> None:
        self._harness.wait_until_idle(session_id)
        self._scripts[session_id] = list(steps)
        self._harness.say(session_id, request)
        del self._scripts[session_id]  # the visitor may have stopped the turn

    def _run_turn(self, session_id: str, steps: int, files_a_step: int) -> None:
        self._harness.wait_until_idle(session_id)  # the visitor may have typed something
        self._model.calls.clear()
        self._agent.plan(session_id, steps, files_a_step)
        self._harness.say(session_id, next(self._requests))

    def _answer(self, call: ModelCall) -> Answer | None:
        if call.compaction:
            return None
        self._closing.wait(self._step_seconds.get(call.session_id, 0))
        script = self._scripts.get(call.session_id)
        return script.pop(0)(call) if script else None
