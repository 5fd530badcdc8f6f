"""Whatever stands between the number on screen and what will happen, and what to do about it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from tray.bridge.wire import Model, Session
from tray.i18n import Message, Translator, message
from tray.labels.intents import Action, Intent
from tray.labels.numbers import clock_time, percent_of, short_count
from tray.labels.sessions import failure_of, value_of
from tray.settings.policy import SummarySettings, Target
from tray.state import Connection, Snapshot, Tone
from tray.text import one_line


@dataclass(frozen=True)
class Note:
    text: str
    tone: Tone = "plain"
    actions: tuple[Action, ...] = ()


def window_limit(session: Session) -> Message | None:
    if session.limited_by != "window" or not session.trigger_tokens or not session.window_tokens:
        return None
    return message(
        "note.window_limit" if session.reserve_tokens else "note.window_limit.no_reserve",
        percent=percent_of(session.trigger_tokens, session.window_tokens),
        reserve=short_count(session.reserve_tokens),
        headroom=short_count(session.headroom_tokens or 0),
    )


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


def _summariser_notes(t: Translator, session: Session, chosen: str | None) -> Iterator[Note]:
    summariser, used = session.summariser, session.used_tokens or 0
    if summariser is None:
        return
    choose = (Action(t("action.choose_summariser"), Intent.SETTINGS, "summary"),)
    name, window = summariser.model.partition("/")[2], summariser.window_tokens
    if summariser.missing:
        yield Note(t("note.summariser_gone", model=summariser.missing), "warning", choose)
    if window and used > window:
        yield Note(t("note.too_large", model=name, used=short_count(used), window=short_count(window)), "error", choose)
    elif session.window_tokens and used > session.window_tokens:
        sizes = {"used": short_count(used), "window": short_count(session.window_tokens)}
        key = "note.over_window" if summariser.model == chosen else "note.just_switched"
        yield Note(
            t(key, model=session.model, summariser=name, **sizes),
            "warning",
            () if summariser.model == chosen else choose,
        )
    elif window and session.trigger_tokens and window < session.trigger_tokens and summariser.model == chosen:
        sizes = {"window": short_count(window), "trigger": short_count(session.trigger_tokens)}
        yield Note(t("note.summariser_small", model=name, **sizes), "warning", choose)


def why_blocked(t: Translator, session: Session) -> Message:
    sizes = {"window": short_count(session.window_tokens or 0), "reserve": short_count(session.reserve_tokens)}
    key = f"blocked.{session.blocked_by}"
    return message(key if t.knows(key) else "blocked.fault", model=session.model, **sizes)


def session_notes(snapshot: Snapshot, session: Session, now: datetime) -> Iterator[Note]:
    t = snapshot.translator
    if session.blocked_by:
        yield Note(t(why_blocked(t, session)), "plain" if session.blocked_by == "off" else "error")
    elif not session.started:
        yield Note(t("note.no_turn"))
    yield from _summariser_notes(t, session, snapshot.policy.summary.model)
    last = session.last
    if breaker := session.breaker:
        waiting = breaker.retry_at > now.timestamp() * 1000
        cause = message(f"breaker.{breaker.reason}", cause=one_line(breaker.error or ""))
        retry = (
            message("breaker.waits", time=clock_time(breaker.retry_at / 1000))
            if waiting
            else message("breaker.retries")
        )
        yield Note(t("breaker.note", cause=cause, retry=retry), "error" if breaker.reason == "failed" else "warning")
    elif last and not last.ok and last.error != "CANCELLED":
        yield Note(t("compact.failed", cause=failure_of(last)), "error")
    if limit := window_limit(session):
        yield Note(t(limit), "warning")


def override_note(snapshot: Snapshot) -> Note | None:
    session, t = snapshot.current, snapshot.translator
    if session is None or session.threshold.scope not in ("session", "model"):
        return None
    applied = session.threshold
    whose = "parent" if applied.scope == "session" and applied.owner != session.id else applied.scope
    text = t(f"override.{whose}", value=value_of(applied) if applied.enabled else t("off"), model=session.model)
    return Note(text, "plain", (Action(t("action.clear"), Intent.CLEAR_OVERRIDE, snapshot.applied_target()),))


def still_on_note(snapshot: Snapshot) -> Note | None:
    """Off for all sessions does not reach those with a threshold of their own."""
    policy, t = snapshot.policy, snapshot.translator
    count = sum(entry.enabled for entry in (*policy.models.values(), *policy.sessions.values()))
    if not count or policy.threshold is None or policy.threshold.enabled or snapshot.edited_target() != Target():
        return None
    return Note(t("override.still_on", count=count), "warning", (Action(t("action.view"), Intent.SETTINGS),))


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
            yield Note(
                t("note.peer_silent" if peer.health == "silent" else "note.peer_unsupported", pid=peer.pid), "warning"
            )
    if parts := unavailable_parts(snapshot):
        yield Note(t("note.unavailable", parts=parts), "warning")


def import_offer(snapshot: Snapshot) -> Note | None:
    t = snapshot.translator
    if not snapshot.importable or snapshot.preferences.import_offered:
        return None
    actions = Action(t("action.import"), Intent.IMPORT), Action(t("action.not_now"), Intent.DECLINE_IMPORT)
    return Note(t("import.offer", plugins=t("separator").join(snapshot.importable)), "plain", actions)
