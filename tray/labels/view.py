"""The one function from a snapshot to the labels that the popover, the pill and the settings window show."""

import dataclasses
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from tray.bridge.wire import Session
from tray.labels.intents import Action, Intent
from tray.labels.menu import cancel_action, compact_action
from tray.labels.notes import Note, app_notes, import_offer, notice_notes, override_note, session_notes, still_on_note
from tray.labels.numbers import ago, percent_of, short_count
from tray.labels.sessions import change_of, heading_of, title_of
from tray.labels.usage import UsageView, previewed_trigger, usage_of
from tray.settings.policy import Scope, Threshold
from tray.settings.thresholds import DSH_PERCENT, PERCENT
from tray.state import Connection, Snapshot, Tone

_SCOPES: tuple[Scope, ...] = ("global", "model", "session")
_NARROWNESS = {scope: rank for rank, scope in enumerate(_SCOPES)}


@dataclass(frozen=True)
class StateCard:
    """Stands in for the session and its usage: what is wrong, and what to do."""

    heading: str
    body: str
    path: str = ""
    choose: Action | None = None
    connect: Action | None = None
    offers_autostart: bool = False


@dataclass(frozen=True)
class SessionView:
    title: str
    detail: str
    count: str


@dataclass(frozen=True)
class ControlsView:
    threshold: Threshold
    slider: int
    scope: str
    scopes: tuple[Action, ...]
    subject: object
    """What a change would act on. When this changes, a half-made one is dropped."""


@dataclass(frozen=True)
class ResultView:
    text: str
    failed: bool
    actions: tuple[Action, ...]


@dataclass(frozen=True)
class View:
    title: str
    card: StateCard | None
    session: SessionView | None
    usage: UsageView | None
    controls: ControlsView | None
    notes: tuple[Note, ...]
    compact: Action | None
    result: ResultView | None
    status: str
    status_tone: Tone


def _card(snapshot: Snapshot) -> StateCard | None:
    t, connection, path = snapshot.translator, snapshot.connection, snapshot.home.path
    choose = Action(t("action.choose_home"), Intent.CHOOSE_HOME)
    if connection == Connection.CONNECTED:
        return None if snapshot.current else StateCard(t("state.no_session"), t("hint.no_session"))
    if connection == Connection.NOT_CONNECTED:
        connect, offers_autostart = Action(t("action.connect"), Intent.CONNECT), snapshot.autostart is not None
        return StateCard(t("first_run.heading"), t("first_run.body"), str(path), choose, connect, offers_autostart)
    if connection == Connection.NOT_FOUND:
        return StateCard(t("state.not_found"), t("hint.not_found.app"), str(path), choose)
    return StateCard(t(f"state.{connection}"), t(f"hint.{connection}", path=path))


def session_view(snapshot: Snapshot) -> SessionView | None:
    t, session = snapshot.translator, snapshot.current
    if session is None:
        return None
    detail = " · ".join(filter(None, (session.model, t(f"activity.{session.state}"))))
    return SessionView(t(title_of(session)), detail, t("session.count", count=len(snapshot.sessions)))


def session_choices(snapshot: Snapshot) -> tuple[Action, ...]:
    """The picker's rows, made only when it opens."""
    t = snapshot.translator
    picked = snapshot.session(snapshot.pinned_id)
    rows = [Action(t("session.follow"), Intent.PIN_SESSION, None, picked is None)]
    for session in sorted(snapshot.sessions, key=lambda session: session.parent_id is not None):
        title = f"{'↳ ' if session.parent_id else ''}{t(title_of(session))}"
        size = short_count(session.used_tokens or 0)
        rows.append(
            Action(
                f"{title}\t{size} · {t(f'activity.{session.state}')}",
                Intent.PIN_SESSION,
                session.id,
                session == picked,
            )
        )
    return tuple(rows)


def _controls(snapshot: Snapshot) -> ControlsView:
    t, target = snapshot.translator, snapshot.edited_target()
    scopes = tuple(
        Action(
            t(f"scope.{scope}"),
            Intent.CHOOSE_SCOPE if snapshot.current or scope == "global" else None,
            scope,
            scope == target.scope,
        )
        for scope in _SCOPES
    )
    preview, window = snapshot.preview_percent, snapshot.current and snapshot.current.window_tokens
    stored = snapshot.threshold_at(target)
    threshold = Threshold(percent=preview) if preview else stored
    # Under a token limit the slider rests at the nearest percent.
    nearest = percent_of(threshold.tokens, window) if threshold.tokens and window else DSH_PERCENT
    slider = min(max(threshold.percent or nearest, PERCENT.min), PERCENT.max)
    subject = snapshot.current and snapshot.current.id, target, stored.enabled
    return ControlsView(threshold, slider, t(f"scope.{target.scope}"), scopes, subject)


def _result(snapshot: Snapshot, session: Session, now: datetime) -> ResultView | None:
    t, record = snapshot.translator, snapshot.last_result(session)
    if cancel := cancel_action(snapshot):
        return ResultView(t("result.queued"), False, (Action(t("action.cancel"), cancel.intent, cancel.value),))
    view = Action(t("action.view"), Intent.HISTORY, "result")
    if record is None:
        return (
            ResultView(t("result.earlier" if session.compacted_seq else "result.none"), False, (view,))
            if session.started
            else None
        )
    cancelled = record.error == "CANCELLED"
    outcome = change_of(record) if record.ok else t("result.cancelled" if cancelled else "result.failed_short")
    text = " · ".join((t(ago(record.at, now)), outcome, t(f"cause.{record.cause}")))
    return ResultView(
        text,
        not record.ok and not cancelled,
        (view, Action(t("action.undo"), Intent.UNDO, record)) if record.ok else (view,),
    )


def _notes(snapshot: Snapshot, now: datetime) -> tuple[Note, ...]:
    t, session = snapshot.translator, snapshot.current
    notes = [*app_notes(snapshot), *(session_notes(snapshot, session, now) if session else ())]
    notes[:0] = [notice for notice in notice_notes(snapshot) if all(note.text != notice.text for note in notes)]
    notes += filter(None, (override_note(snapshot), still_on_note(snapshot), import_offer(snapshot)))
    if snapshot.demo_url is not None:
        link = (Action(t("action.open_demo"), Intent.OPEN_DEMO),) if snapshot.demo_url else ()
        notes.append(Note(t("demo.note"), "plain", link))
    return tuple(notes)


def _previewed(snapshot: Snapshot, session: Session, percent: int) -> UsageView:
    t = snapshot.translator
    previewed = replace(session, trigger_tokens=previewed_trigger(session, percent), blocked_by=None, turn_growth=())
    usage = usage_of(t, previewed)
    return dataclasses.replace(usage, forecast=t("forecast.on_release") if previewed.falls_due_from(session) else "")


def describe(snapshot: Snapshot, now: datetime) -> View:
    preview_percent = snapshot.preview_percent
    t, session, connection = snapshot.translator, snapshot.current, snapshot.connection
    applied = snapshot.applied_target()
    shown = snapshot.threshold_at(applied)
    usage = usage_of(t, session) if session else None
    # Dragging "All sessions" moves nothing for a session that has a threshold of its own.
    if preview_percent and _NARROWNESS[snapshot.edited_target().scope] >= _NARROWNESS[applied.scope]:
        shown = Threshold(percent=preview_percent)
        usage = _previewed(snapshot, session, preview_percent) if session else None
    tones: dict[Connection, Tone] = {
        Connection.CONNECTED: "good",
        Connection.NOT_RESPONDING: "error",
        Connection.UNSUPPORTED: "error",
    }
    return View(
        title=t(heading_of(shown) if snapshot.installed else "title.bare"),
        card=_card(snapshot),
        session=session_view(snapshot),
        usage=usage,
        controls=_controls(snapshot) if snapshot.installed else None,
        notes=_notes(snapshot, now),
        compact=compact_action(snapshot) if session else None,
        result=_result(snapshot, session, now) if session else None,
        status=t("status.demo" if snapshot.demo_url and connection == Connection.CONNECTED else f"status.{connection}"),
        status_tone=tones.get(connection, "plain"),
    )
