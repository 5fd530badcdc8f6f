"""The one function from a snapshot to the labels that the popover and the settings window show."""

import dataclasses
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from tray.bridge.wire import Session
from tray.i18n import Translator, message
from tray.labels.compaction import CompactView, ResultView, compact_view, result_view
from tray.labels.controls import ControlsView, controls_of
from tray.labels.effects import Effect, effect_of
from tray.labels.intents import Action, Intent
from tray.labels.more import more_of
from tray.labels.notes import Note, app_notes, notice_notes, override_note, reset_note, session_problems, still_on_note
from tray.labels.offers import demo_offer, import_offer, page_pill_offer, threshold_offer
from tray.labels.session_list import SessionView, session_view
from tray.labels.sessions import heading_for, heading_of
from tray.labels.state_card import StateCard, card_of
from tray.labels.summariser import other_provider_notes
from tray.labels.usage import UsageView, usage_of
from tray.settings.policy import Target
from tray.state import Connection, Snapshot, Tone

_STATUS_TONES: dict[Connection, Tone] = {
    Connection.CONNECTED: "good",
    Connection.OTHER_BRIDGE: "error",
    Connection.NOT_RESPONDING: "error",
    Connection.UNSUPPORTED: "error",
}


@dataclass(frozen=True)
class View:
    title: str
    card: StateCard | None
    session: SessionView | None
    usage: UsageView | None
    controls: ControlsView | None
    notes: tuple[Note, ...]
    compact: CompactView | None
    result: ResultView | None
    more: tuple[tuple[Action, ...], ...]
    status: str
    status_tone: Tone
    footer: tuple[Action, ...]


def _notes(snapshot: Snapshot, session: Session | None, target: Target, now: datetime) -> tuple[Note, ...]:
    notes = [*app_notes(snapshot), *(session_problems(snapshot, session, now) if session else ())]
    # The card or the session's own note says the same, offers a way out, and goes when the trouble is past.
    has_failed = session and session.last and not session.last.ok
    repeated = ("needs_dsh", "compact.failed") if has_failed else ("needs_dsh",)
    if snapshot.notice and snapshot.notice.message.key not in repeated:
        notes[:0] = notice_notes(snapshot)
    still_on = still_on_note(snapshot) if target == Target() else None
    offer = import_offer(snapshot) or threshold_offer(snapshot) or page_pill_offer(snapshot)
    notes += other_provider_notes(snapshot.translator, [session] if session else [])
    return *notes, *filter(
        None, (override_note(snapshot, session), still_on, reset_note(snapshot), offer, demo_offer(snapshot))
    )


def _previewed(t: Translator, session: Session, effect: Effect) -> UsageView:
    previewed = replace(session, trigger_tokens=effect.trigger_tokens, blocked_by=None, near=effect.compacts)
    forecast = t("forecast.on_release") if effect.compacts else ""
    return dataclasses.replace(usage_of(t, previewed), forecast=forecast, forecast_detail="")


def _footer(t: Translator, session: Session | None) -> tuple[Action, ...]:
    """Beside a session, the menu holds the rest."""
    intents = {"history": Intent.HISTORY, "settings": Intent.SETTINGS, "quit": Intent.QUIT}
    return tuple(Action(t(f"action.{name}"), intents[name]) for name in (["settings"] if session else intents))


def describe(snapshot: Snapshot, session: Session | None, now: datetime) -> View:
    t, connection, target = snapshot.translator, snapshot.connection, snapshot.edited_target(session)
    controls = controls_of(snapshot, session, target) if snapshot.installed else None
    title, usage = heading_for(snapshot, session), usage_of(t, session) if session else None
    if controls and controls.previewing:
        title = heading_of(controls.threshold)
        if session and (effect := effect_of(session, controls.threshold)):
            title = message("title.on", value=f"{controls.preset}%")
            usage = _previewed(t, session, effect)
    return View(
        title=t(title),
        card=None if session and connection == Connection.CONNECTED else card_of(snapshot),
        session=session_view(snapshot, session),
        usage=usage,
        controls=controls,
        notes=_notes(snapshot, session, target, now),
        compact=compact_view(snapshot, session) if session else None,
        result=result_view(snapshot, session, now) if session else None,
        more=more_of(snapshot, session) if session else (),
        status=t("status.demo" if snapshot.demo_url and connection == Connection.CONNECTED else f"status.{connection}"),
        footer=_footer(t, session),
        status_tone=_STATUS_TONES.get(connection, "plain"),
    )
