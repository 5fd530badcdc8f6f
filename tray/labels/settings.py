"""Words that only the settings window needs."""

import re
from collections.abc import Iterable

from tray.dsh.home import Home
from tray.i18n import Translator
from tray.labels.controls import change_label
from tray.labels.notes import Note
from tray.labels.numbers import clock_time
from tray.labels.reports import effective_limits
from tray.labels.sessions import title_of, value_of
from tray.settings.keys import RULES
from tray.settings.policy import Policy, Target, Threshold
from tray.settings.rules import POLICY_RULES
from tray.settings.scopes import resolve
from tray.settings.thresholds import PERCENT_PRESETS, TOKEN_PRESETS, Change
from tray.state import Connection, Snapshot


def page_of(key: str) -> str:
    """The page that shows a setting, so that a new one needs only its rule and its words."""
    return "connection" if key == "home" else "compaction" if key in POLICY_RULES else "general"


def limits_note(snapshot: Snapshot, target: Target) -> str:
    t, session = snapshot.translator, next(iter(snapshot.sessions_under(target)), None)
    return t("settings.effective", title=title_of(session), limits=effective_limits(t, session)) if session else ""


def _as_typed(change: Change) -> str:
    return str(change.tokens or f"{change.percent}%") if isinstance(change, Threshold) else change


def threshold_options(snapshot: Snapshot, target: Target) -> tuple[dict[str, str], str]:
    """The labels by what `dsh-compact set` would take, and the one that holds at this scope."""
    t, session = snapshot.translator, next(iter(snapshot.sessions_under(target)), None)
    held = resolve(snapshot.policy.at, snapshot.scopes_from(target)).threshold
    chosen: Change = "off" if not held.enabled else held if value_of(held) else "default"
    values = {Threshold(percent=each) for each in PERCENT_PRESETS} | {Threshold(tokens=each) for each in TOKEN_PRESETS}
    values |= {Threshold(True, held.percent, held.tokens)} - {Threshold()}
    labels: dict[Change, str] = {"default": t("settings.dsh_own")} if target == Target() or chosen == "default" else {}
    labels |= {each: value_of(each) for each in sorted(values, key=lambda each: each.percent or each.tokens or 0)}
    labels["off"] = t("action.off")
    options = {_as_typed(each): change_label(t, label, session, each, target) for each, label in labels.items()}
    return options, _as_typed(chosen)


def can_notify_near(policy: Policy) -> bool:
    """The warning is only for sessions whose automatic compactions have no summary."""
    return not policy.summary.ahead or any(each.get("summary.ahead") is False for each in policy.overrides.values())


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
