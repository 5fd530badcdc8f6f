"""Whatever stands between the number on screen and what will happen, and what to do about it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from tray.bridge.failures import failure_of
from tray.bridge.wire import Model, Session
from tray.i18n import Message, Translator, message
from tray.labels.activity import has_failed, recent_drop, was_cancelled
from tray.labels.cache_miss import cache_warning
from tray.labels.compaction import can_compact
from tray.labels.effects import would_compact
from tray.labels.intents import Action, CompactRequest, Intent
from tray.labels.numbers import clock_time, short_count
from tray.labels.projects import folder_name
from tray.labels.provider_limit import provider_limit_of
from tray.labels.sessions import entry_text, window_limit
from tray.labels.state_card import why_unsupported
from tray.labels.summariser_problems import summariser_problems
from tray.settings.edits import is_reset, left_off
from tray.settings.policy import SummarySettings, Target
from tray.state import Connection, Snapshot, Tone
from tray.text import one_line

_SLOW_SECONDS = 20


@dataclass(frozen=True)
class Note:
    text: str
    tone: Tone = "plain"
    actions: tuple[Action, ...] = ()


def summariser_warning(chosen: str | None, models: list[Model], session: Session | None) -> Message | None:
    """For the moment of choosing."""
    if chosen is None:
        return None
    model = next((model for model in models if model.key == chosen), None)
    if model is None:
        return message("note.summariser_gone", model=chosen)
    if session and session.trigger_tokens and model.window_tokens and model.window_tokens < session.trigger_tokens:
        sizes = {"window": short_count(model.window_tokens), "trigger": short_count(session.trigger_tokens)}
        return message("note.summariser_small", model=model.model, **sizes)
    return None


def prompt_hint(summary: SummarySettings) -> Message | None:
    """Where the template and the user's text do not add up to what the user probably meant."""
    uses_text, has_text = summary.template in ("default", "custom"), bool(summary.prompt.strip())
    if uses_text == has_text:
        return None
    return message("summary.needs_text" if uses_text else "summary.text_unused")


def why_blocked(t: Translator, session: Session) -> Message:
    sizes = {"window": short_count(session.window_tokens or 0), "reserve": short_count(session.reserve_tokens)}
    key = f"blocked.{session.blocked_by}"
    return message(key if t.knows(key) else "blocked.fault", model=session.model, **sizes)


def _blocked_note(snapshot: Snapshot, session: Session) -> Note:
    t = snapshot.translator
    if session.blocked_by == "unsupported":
        return Note(t(why_unsupported(snapshot, session.pid)), "error")
    return Note(t(why_blocked(t, session)), "plain" if session.blocked_by == "off" else "error")


def _digest_action(t: Translator, session: Session) -> Action:
    return Action(t("action.digest"), Intent.COMPACT, CompactRequest(session.id, model=False))


def _waiting_note(snapshot: Snapshot, session: Session, now: datetime) -> Note | None:
    """A compaction without a model takes over from one that hangs, if the bridge is the one that runs it."""
    if session.state != "compacting":
        return None
    t = snapshot.translator
    can_take_over = session.compacting_cause is not None and snapshot.has_feature(session, "draft")
    ways_out = (_digest_action(t, session),) if can_take_over else ()
    if session.message_waiting:
        return Note(t("note.message_waiting"), "warning", ways_out)
    is_slow = session.compacting_since and now.timestamp() - session.compacting_since / 1000 >= _SLOW_SECONDS
    return Note(t("note.slow"), "warning", ways_out) if is_slow and ways_out else None


def _dropped_note(t: Translator, session: Session, now: datetime) -> Note | None:
    dropped = recent_drop(session, now)
    return Note(t(f"draft.dropped.{dropped.reason}"), "warning") if dropped else None


def _failure_note(t: Translator, session: Session, now: datetime) -> Note | None:
    digest = _digest_action(t, session)
    ways_out = (digest, _choose_summariser(t)) if can_compact(session) and session.blocked_by in (None, "off") else ()
    failure = failure_of(session.last) if session.last and has_failed(session) else None
    breaker = session.breaker
    if breaker is None:
        shown = failure and session.state != "compacting"
        return Note(t("compact.failed", cause=failure), "error", ways_out) if shown else None
    waiting = breaker.retry_at > now.timestamp() * 1000
    retry = (
        message("breaker.waits", time=clock_time(breaker.retry_at / 1000)) if waiting else message("breaker.retries")
    )
    if was_cancelled(session):
        return Note(t("breaker.note", cause=message("breaker.cancelled"), retry=retry))
    cause = message(f"breaker.{breaker.reason}", cause=failure or one_line(breaker.error or ""))
    text = t("breaker.note", cause=cause, retry=retry)
    return Note(text, "error", ways_out) if breaker.reason == "failed" else Note(text, "warning")


def _choose_summariser(t: Translator) -> Action:
    return Action(t("action.choose_summariser"), Intent.SETTINGS, "compaction")


def session_problems(snapshot: Snapshot, session: Session, now: datetime) -> Iterator[Note]:
    t = snapshot.translator
    if session.blocked_by:
        yield _blocked_note(snapshot, session)
    elif not session.started:
        yield Note(t("note.no_turn"))
    yield from filter(
        None, (_waiting_note(snapshot, session, now), _failure_note(t, session, now), _dropped_note(t, session, now))
    )
    if miss := cache_warning(snapshot, session):
        offer = (Action(t(miss.offer), Intent.COMPACT, CompactRequest(session.id)),) if miss.offer else ()
        yield Note(t(miss.text), "warning", offer)
    if session.notes_waiting:
        yield Note(t("keep.waiting"))
    for problem, tone in summariser_problems(t, session, snapshot.policy_of(session)):
        yield Note(t(problem), tone, () if tone == "plain" else (_choose_summariser(t),))
    if limit := provider_limit_of(snapshot, session):
        yield Note(limit.text, "warning", (limit.offer,))


def session_notes(snapshot: Snapshot, session: Session, now: datetime) -> Iterator[Note]:
    """For the command line. The popover says the window's limit under its presets."""
    yield from session_problems(snapshot, session, now)
    if (miss := cache_warning(snapshot, session)) and miss.offer:
        yield Note(snapshot.translator("cache_miss.command", offer=miss.offer))
    if limit := window_limit(session):
        yield Note(snapshot.translator(limit))


def clear_action(snapshot: Snapshot, target: Target, sessions: Iterable[Session | None]) -> Action:
    compacts = any(would_compact(session, "default", target) for session in sessions)
    label = snapshot.translator("action.clear_and_compact" if compacts else "action.clear")
    return Action(label, Intent.CLEAR_OVERRIDE, target)


def override_note(snapshot: Snapshot, session: Session | None) -> Note | None:
    if session is None or (source := snapshot.source_of(session, "threshold")).scope == "global":
        return None
    t, applied, target = snapshot.translator, session.threshold, snapshot.target_of(session)
    value = entry_text(t, applied)
    if target != source:  # clearing it here would change the fork's source
        return Note(t("override.source", value=value))
    whose = "parent" if source.scope == "session" and source.key != session.id else source.scope
    return Note(t(f"override.{whose}", value=value, model=session.model, project=folder_name(source.key)))


def still_on_note(snapshot: Snapshot) -> Note | None:
    """Off for all sessions does not reach those with a threshold of their own."""
    policy, t = snapshot.policy, snapshot.translator
    count = sum(
        entry.enabled for entry in (*policy.models.values(), *policy.projects.values(), *policy.sessions.values())
    )
    if not count or policy.threshold is None or policy.threshold.enabled:
        return None
    return Note(
        t("override.still_on", count=count), "warning", (Action(t("action.view"), Intent.SETTINGS, "overrides"),)
    )


def reset_note(snapshot: Snapshot) -> Note | None:
    """Its link switches on only what is off, because it asks no question first."""
    t, policy = snapshot.translator, snapshot.policy
    restore = Action(t("action.restore_recommended"), Intent.RESTORE_RECOMMENDED, tuple(left_off(policy)))
    return Note(t("note.reset"), "warning", (restore,)) if snapshot.installed and is_reset(policy) else None


def unavailable_parts(snapshot: Snapshot) -> str:
    t = snapshot.translator
    processes = [peer.process for peer in snapshot.peers if peer.process]
    names = dict.fromkeys(name for process in processes for name in (*process.missing_services, *process.faults))
    return t("separator").join(t(f"part.{name}") if t.knows(f"part.{name}") else name for name in names)


def notice_notes(snapshot: Snapshot) -> list[Note]:
    notice = snapshot.notice
    return [Note(snapshot.translator(notice.message), notice.tone)] if notice else []


def app_notes(snapshot: Snapshot) -> Iterator[Note]:
    t = snapshot.translator
    for problem in snapshot.file_problems:
        yield Note(t("note.file", problem=problem), "error")
    if snapshot.connection != Connection.CONNECTED:
        return
    for peer in snapshot.peers:
        if not peer.usable and peer.health != "opening":
            key = "note.peer_silent" if peer.health == "silent" else "note.peer_unsupported"
            yield Note(t(key, pid=peer.pid, why=why_unsupported(snapshot, peer.pid)), "warning")
    if parts := unavailable_parts(snapshot):
        yield Note(t("note.unavailable", parts=parts), "warning")
