"""The guard's report and a session's sizes, in the window and on the command line."""

from typing import NamedTuple

from tray.bridge.wire import Session
from tray.guard.decision import decide, level_of
from tray.i18n import Translator
from tray.labels.numbers import full_count, seconds_of, short_count
from tray.labels.sessions import outcome_of, title_of
from tray.state import Snapshot


class GuardRow(NamedTuple):
    session: str
    seq: str
    level: str
    warmth: str
    delay: str
    attempts: str
    last: str
    verdict: str


def guard_reason(snapshot: Snapshot, session: Session, now_ms: int, *, guarded: bool) -> str:
    verdict = decide(session, snapshot.policy.guard, now_ms)
    return "not_running" if verdict.compacts and not guarded else verdict.reason


def guard_row(snapshot: Snapshot, session: Session, now_ms: int, *, guarded: bool = True) -> GuardRow:
    t, settings, last = snapshot.translator, snapshot.policy.guard, snapshot.last_result(session)
    reason = guard_reason(snapshot, session, now_ms, guarded=guarded)
    return GuardRow(
        session=t(title_of(session)),
        seq=full_count(session.seq),
        level=t(f"level.{level_of(session, settings)}"),
        warmth=t("warmth.warm" if session.warm else "warmth.cold"),
        delay=full_count(None) if session.pre_step_ms is None else t(seconds_of(session.pre_step_ms)),
        attempts=f"{session.guard.attempts}/{settings.max_attempts_per_session}",
        last=t(outcome_of(last)) if last else full_count(None),
        verdict=t(f"guard.{reason}", warn=settings.warn_seq, growth=settings.min_growth_seq),
    )


def breakdown_of(t: Translator, session: Session) -> str:
    parts = session.breakdown
    if parts is None:
        return ""
    # DSH's own figure for the messages is far too low for Chinese text.
    messages = session.used_tokens - parts.system - parts.tools if session.used_tokens else parts.messages
    return t(
        "size.parts",
        system=short_count(parts.system),
        tools=short_count(parts.tools),
        messages=short_count(max(0, messages)),
    )


def effective_limits(t: Translator, session: Session) -> str:
    figures = {
        "trigger": session.trigger_tokens,
        "tail": session.retain_tokens,
        "headroom": session.headroom_tokens,
        "cap": session.summary_cap_tokens,
    }
    return t("size.limits", **{name: full_count(count) for name, count in figures.items()})
