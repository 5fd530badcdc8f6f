"""Gathers what an estimate needs, and keeps one at hand so that a window never waits for it."""

import asyncio
import time
from collections.abc import Callable

from tray.advice.choice import recommended
from tray.advice.estimate import Estimate
from tray.advice.labels import advice_line
from tray.advice.records import Records
from tray.advice.subagents import Subagents
from tray.bridge.wire import Session
from tray.controller import Controller
from tray.i18n import Message
from tray.problems import Problem

_FRESH_SECONDS = 15


async def estimate_for(controller: Controller, session: Session, subagents: Subagents | None = None) -> Estimate:
    ledger, snapshot = await controller.queries.ledger(session), controller.snapshot
    ledgers = await subagents.ledgers_of(session.id) if subagents else {}
    summariser = session.summariser.model if session.summariser else None
    # After a switch, the model of the last request writes the summary although nobody has chosen it.
    is_own = summariser in (session.model_key, session.cache_miss and session.cache_miss.cached_model)

    def build() -> Estimate:
        lines = controller.queries.history(), controller.queries.unused_summaries()
        theirs = None if ledgers is None else [(each, Records.of(key, *lines)) for key, each in ledgers.items()]
        records = Records.of(session.id, *lines)
        estimate = Estimate(ledger, snapshot.prices, records, None if is_own else summariser, theirs)
        recommended(estimate)  # replays every preset here, and not while the slider moves
        return estimate

    return await asyncio.to_thread(build)


class Adviser:
    """Holds the estimate of one session at a time. `on_ready` is called when a new one has arrived."""

    def __init__(self, controller: Controller, on_ready: Callable[[], object], *, with_subagents: bool = False) -> None:
        self._subagents = Subagents(controller) if with_subagents else None
        self._controller, self._on_ready = controller, on_ready
        self._session_id = ""
        self._estimate: Estimate | None = None
        self._asked_for: object = None
        self._asked_at = 0.0
        self._loading = False
        self.problem: Message | None = None
        """Why there is no estimate."""

    def line(self, session: Session, trigger_tokens: int | None, value: str, *, brief: bool = False) -> Message | None:
        """The trade at this trigger, whose label is `value`. None while there is nothing to say."""
        estimate = self.estimate(session)
        return advice_line(estimate, trigger_tokens, value, brief=brief) if estimate and trigger_tokens else None

    def estimate(self, session: Session) -> Estimate | None:
        """The latest one, which may be a few steps behind a running turn."""
        if session.id != self._session_id:
            self._session_id, self._estimate, self.problem = session.id, None, None
            self.expire()
        policy = self._controller.snapshot.policy_of(session)
        settings = policy.safeguards, policy.retain_tokens, policy.summary, session.model_key, session.ceiling_tokens
        wanted = (
            session.last,
            session.ahead,
            session.seq if session.state == "idle" else None,
            settings,
            self._controller.snapshot.prices,
        )
        if not self._loading and (wanted != self._asked_for or time.monotonic() - self._asked_at > _FRESH_SECONDS):
            self._asked_for, self._loading = wanted, True
            self._controller.tasks.start(self._load(session))
        return self._estimate

    def expire(self) -> None:
        self._asked_for = None

    async def _load(self, session: Session) -> None:
        estimate, problem = None, None
        try:
            estimate = await estimate_for(self._controller, session, self._subagents)
        except Problem as no_ledger:
            problem = no_ledger.message
        finally:
            self._loading, self._asked_at = False, time.monotonic()
        if session.id == self._session_id:
            self._estimate, self.problem = estimate, problem
        else:
            self.expire()
        self._on_ready()
