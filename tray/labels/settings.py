"""Words that only the settings window needs."""

import re
from collections.abc import Iterable

from tray.dsh.home import Home
from tray.i18n import Translator
from tray.labels.notes import Note, clear_action
from tray.labels.numbers import clock_time
from tray.labels.reports import effective_limits
from tray.labels.sessions import title_of, value_of
from tray.settings.keys import RULES
from tray.settings.policy import Target
from tray.settings.rules import POLICY_RULES
from tray.state import Connection, Snapshot
from tray.text import one_line, short_id

_CLOSED_LISTED = 5


def page_of(key: str) -> str:
    """The page that shows a setting, so that a new one needs only its rule and its words."""
    by_group = {"summary": "summary", "guard": "guard", "notify": "alerts"}
    usual = "connection" if key == "home" else "threshold" if key in POLICY_RULES else "general"
    return by_group.get(key.partition(".")[0], usual)


def limits_note(snapshot: Snapshot) -> str:
    t, session = snapshot.translator, snapshot.current
    return t("settings.effective", limits=effective_limits(t, session)) if session else ""


def _override_note(snapshot: Snapshot, target: Target) -> Note:
    t, entry, session = snapshot.translator, snapshot.policy.at(target), snapshot.session(target.key)
    assert entry is not None
    if target.scope == "model":
        name = one_line(target.key)
    else:
        name = t(title_of(session)) if session else t("session.closed", id=one_line(short_id(target.key)))
    value = t("off") if not entry.enabled else value_of(entry) if entry.percent or entry.tokens else t("on")
    candidates = snapshot.sessions if target.scope == "model" else [session]
    reached = [each for each in candidates if each and not each.archived]
    return Note(f"{name} · {value}", "plain", (clear_action(snapshot, target, reached),))


def override_notes(snapshot: Snapshot) -> list[Note]:
    """Every model and open session, and the newest few of what may be thousands of closed ones."""
    t, policy, open_ids = snapshot.translator, snapshot.policy, {session.id for session in snapshot.sessions}
    closed = [key for key in reversed(policy.sessions) if key not in open_ids]
    listed = [*(key for key in policy.sessions if key in open_ids), *closed[:_CLOSED_LISTED]]
    targets = [Target("model", key) for key in policy.models] + [Target("session", key) for key in listed]
    notes = [_override_note(snapshot, target) for target in targets]
    if len(closed) > _CLOSED_LISTED:
        notes.append(Note(t("settings.more_overrides", count=len(closed) - _CLOSED_LISTED)))
    return notes or [Note(t("settings.no_overrides"))]


def with_titles(t: Translator, text: str) -> str:
    """An error names a setting by its key, as the command line does. A window knows it by its title."""

    def title(key: str) -> str:
        return t("settings.quoted", title=t(f"setting.{key}")) if key in RULES else key

    return re.sub(r"[a-z]+[._][a-z_]+", lambda found: title(found[0]), text)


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


def home_options(snapshot: Snapshot, known: Iterable[Home]) -> dict[str, str]:
    paths = [str(home.path) for home in (snapshot.home, *known)]
    return {path: path for path in paths} | {"": snapshot.translator("settings.find_home")}
