"""A DSH that says how each turn ended, and when a session shrank."""

import itertools
import json
import threading
from collections import defaultdict
from contextlib import contextmanager

from tests.support.rig import ANTHROPIC_ROUTE, MODELS, plugin_row, running_rig
from tests.support.work import Work
from tray.demo.harness import PROVIDER

COMPLETED = "completed"
ADAPTERS = {"DeepSeek": PROVIDER, "pi-ai": "chat"}
# The bridge remembers what a provider has refused for its model, so each test can have a model of its own.
_OWN_MODELS = [f"own-{number}" for number in range(60)]
_own_models = itertools.cycle(_OWN_MODELS)
WINDOW, RESERVE = 200_000, 32_000


class TurnLog:
    """What the turn-log plugin has written. It is DSH's own account, so it does not depend on the bridge."""

    def __init__(self, lines):
        self._lines = lines
        self._events = defaultdict(list)
        self._lock = threading.Lock()

    def events(self, session):
        with self._lock:
            while line := self._lines.readline():
                while not line.endswith(b"\n"):
                    line += self._lines.readline()
                event = json.loads(line)
                self._events[event["session"]].append(event)
            return list(self._events[session])

    def endings(self, session):
        """For each turn, `completed`, another of DSH's kinds of ending, or the error."""
        reasons = [event["reason"] for event in self.events(session) if event["type"] == "turn/end"]
        return [_describe(reason) for reason in reasons]

    def shrinks(self, session):
        """`compaction/end` for each compaction that was committed, and `compaction/prune` for each trimmed result."""
        return [event["type"] for event in self.events(session) if event["type"] != "turn/end" and "error" not in event]


def _describe(reason):
    error = reason.get("error")
    return f"{error['code']}: {error['message'][:120]}" if error else reason["kind"]


@contextmanager
def logged_rig(folder, models, providers, connected=True, patches=()):
    """A rig whose `log` is a TurnLog."""
    file = folder / "turns.jsonl"
    file.touch()
    patches = [plugin_row(folder, "turn-log", file=str(file)), *patches]
    with running_rig(folder, patches, connected, models, providers) as rig, file.open("rb") as lines:
        rig.log = TurnLog(lines)
        yield rig


def provider_rig(folder, models=None, chat_models=(), providers=None, patches=()):
    """A logged rig with the models of `start_work` on both adapters, and these besides."""
    own = [{"id": name, "contextWindow": WINDOW, "maxTokens": RESERVE} for name in _OWN_MODELS]
    providers = {"chat": {"models": [*own, *chat_models]}, "anthropic": ANTHROPIC_ROUTE, **(providers or {})}
    models = MODELS | dict.fromkeys(_OWN_MODELS, (WINDOW, RESERVE)) | (models or {})
    return logged_rig(folder, models, providers, patches=patches)


def start_work(rig, adapter="DeepSeek", trigger=None):
    """A session on a model that no other test of its module has used. The default trigger is far above 100K."""
    return Work.start(rig, trigger, next(_own_models), provider=ADAPTERS[adapter])


def large_reads(steps, files=1):
    """Each file has 10,000 tokens, and so is one that DSH could trim."""
    return "read=" + ",".join(["+".join(["10000"] * files)] * steps)


def ending_of(work, text="go on"):
    """Runs a turn, and returns how it ended. Its last request would not tell, since that can be a trial."""
    work.say(text)
    return work.rig.log.endings(work.id)[-1]
