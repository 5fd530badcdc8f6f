"""Words that only the settings window needs."""

from tray.bridge.wire import Model
from tray.dsh.home import known_homes
from tray.labels.intents import Action, Intent
from tray.labels.notes import Note
from tray.labels.numbers import clock_time, short_count
from tray.labels.reports import effective_limits
from tray.labels.sessions import title_of, value_of
from tray.settings.policy import Target
from tray.state import Connection, Snapshot
from tray.text import short_id


def limits_note(snapshot: Snapshot) -> str:
    t, session = snapshot.translator, snapshot.current
    return t("settings.effective", limits=effective_limits(t, session)) if session else ""


def override_notes(snapshot: Snapshot) -> list[Note]:
    t, policy = snapshot.translator, snapshot.policy
    targets = [Target("model", key) for key in policy.models] + [Target("session", key) for key in policy.sessions]
    notes = []
    for target in targets:
        entry, session = policy.at(target), snapshot.session(target.key)
        assert entry is not None
        name = (
            target.key
            if target.scope == "model"
            else t(title_of(session))
            if session
            else t("session.closed", id=short_id(target.key))
        )
        value = t("off") if not entry.enabled else value_of(entry) if entry.percent or entry.tokens else t("on")
        notes.append(Note(f"{name} · {value}", "plain", (Action(t("action.clear"), Intent.CLEAR_OVERRIDE, target),)))
    return notes or [Note(t("settings.no_overrides"))]


def summariser_options(snapshot: Snapshot, models: list[Model]) -> dict[str, str]:
    """The chosen model stays on the list even when DSH no longer offers it."""
    options = {"": snapshot.translator("settings.own_model")}
    for model in models:
        window = short_count(model.window_tokens) if model.window_tokens else "?"
        options[model.key] = f"{model.name} · {window} · {model.provider_name}"
    chosen = snapshot.policy.summary.model or ""
    return options | {chosen: options.get(chosen, chosen)}


def snooze_note(snapshot: Snapshot, now_seconds: float) -> Note | None:
    until = snapshot.preferences.snoozed_until
    return Note(snapshot.translator("settings.snoozed", time=clock_time(until))) if until > now_seconds else None


def connection_detail(snapshot: Snapshot) -> str:
    t, connection = snapshot.translator, snapshot.connection
    if connection == Connection.CONNECTED:
        processes = [peer.process for peer in snapshot.peers if peer.process]
        return "\n".join(
            t("settings.process", version=each.dsh_version, profile=each.profile, pid=each.pid) for each in processes
        )
    own_words = {Connection.NOT_CONNECTED: "first_run.body", Connection.NOT_FOUND: "hint.not_found.app"}
    return t(own_words.get(connection, f"hint.{connection}"))


def home_options(snapshot: Snapshot) -> dict[str, str]:
    paths = [str(home.path) for home in (snapshot.home, *known_homes())]
    return {path: path for path in paths} | {"": snapshot.translator("settings.find_home")}
