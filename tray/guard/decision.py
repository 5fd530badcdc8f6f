"""Whether the guard compacts a session: a pure function of facts, settings, memory and time."""

from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from tray.bridge.wire import GuardMemory, Outcome, Session
from tray.settings.policy import GuardSettings

Level = Literal["ok", "warn", "danger"]
Need = Literal["cold", "growth"]
Obstacle = Literal[
    "short", "no_growth", "archived", "off", "unavailable", "observing", "running", "attempts", "busy", "cooldown"
]


@dataclass(frozen=True)
class Verdict:
    reason: Need | Obstacle
    retry_in_ms: int | None = None

    @property
    def compacts(self) -> bool:
        return self.reason in ("cold", "growth")


def level_of(session: Session, settings: GuardSettings) -> Level:
    return "danger" if session.seq >= settings.danger_seq else "warn" if session.seq >= settings.warn_seq else "ok"


def is_cold_start(session: Session, settings: GuardSettings) -> bool:
    return session.resumed and session.turns == 0 and session.loaded_seq >= settings.danger_seq


def _need(session: Session, settings: GuardSettings) -> Need | None:
    if session.just_compacted:  # a compaction's own events, and a restart's, raise seq but are no growth
        return None
    handled = max(session.compacted_seq or 0, session.guard.settled_seq)
    if is_cold_start(session, settings) and (handled == 0 or session.seq - handled >= settings.min_growth_seq):
        return "cold"
    grown = session.seq - max(handled, session.loaded_seq)
    return "growth" if session.seq >= settings.warn_seq and grown >= settings.min_growth_seq else None


def decide(session: Session, settings: GuardSettings, now_ms: int) -> Verdict:
    need = _need(session, settings)
    if need is None:
        return Verdict("short" if session.seq < settings.warn_seq else "no_growth")
    memory = session.guard
    still_busy = memory.busy_streak > 0 and memory.tried_seq == session.seq
    obstacles: dict[Obstacle, bool] = {
        "archived": session.archived,
        "off": not session.threshold.enabled,
        "unavailable": session.blocked_by in ("fault", "unsupported", "no_engine"),
        "observing": not settings.enabled,
        "running": session.state != "idle" or session.queued,
        "attempts": memory.attempts >= settings.max_attempts_per_session,
        "busy": still_busy and memory.busy_streak >= settings.max_busy_streak,
    }
    for obstacle, applies in obstacles.items():
        if applies:
            return Verdict(obstacle)
    just_attempted = memory.attempts > 0 and memory.busy_streak == 0
    wait = settings.poll_ms if still_busy else settings.cooldown_ms if just_attempted else 0
    elapsed = now_ms - memory.tried_at
    if 0 <= elapsed < wait:  # a clock that was set back must not stretch the wait
        return Verdict("cooldown", wait - elapsed)
    return Verdict(need)


def record_attempt(memory: GuardMemory, outcome: Outcome, seq: int, now_ms: int) -> GuardMemory:
    tried = replace(memory, tried_at=now_ms, tried_seq=seq)
    if outcome.status == "busy":
        return replace(tried, busy_streak=memory.busy_streak + 1)
    settled_seq = seq if outcome.status in ("done", "nothing") else memory.settled_seq
    return replace(tried, attempts=memory.attempts + 1, busy_streak=0, settled_seq=settled_seq)
