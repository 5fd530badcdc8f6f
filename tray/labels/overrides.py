"""The list of everything that a project, a model or a session has of its own."""

from collections.abc import Iterator
from dataclasses import dataclass

from tray.i18n import Translator
from tray.labels.intents import Action, Intent
from tray.labels.notes import clear_action
from tray.labels.numbers import full_count
from tray.labels.scopes import scope_title
from tray.labels.sessions import entry_text
from tray.settings.policy import Target
from tray.settings.rules import POLICY_RULES
from tray.state import Snapshot
from tray.text import one_line


@dataclass(frozen=True)
class Override:
    name: str
    value: str
    clear: Action
    is_text: bool = False
    """Whether clearing it loses something that the user wrote."""


@dataclass(frozen=True)
class OverrideGroup:
    target: Target
    title: str
    overrides: tuple[Override, ...]


def _value_text(t: Translator, key: str, value: object) -> str:
    kind = POLICY_RULES[key].type
    if value is None:
        return t("settings.own_model" if kind == "model" else "settings.automatic")
    if kind == "choice":
        return t(f"choice.{key}.{value}")
    if isinstance(value, bool):
        return t("overrides.on" if value else "overrides.off")
    if isinstance(value, int):
        return full_count(value)
    return one_line(t("separator").join(value) if isinstance(value, list) else str(value)) or t("overrides.empty")


def _overrides_at(snapshot: Snapshot, target: Target) -> Iterator[Override]:
    t, policy, clear = snapshot.translator, snapshot.policy, snapshot.translator("action.clear")
    if entry := policy.at(target):
        action = clear_action(snapshot, target, snapshot.sessions_under(target))
        yield Override(t("settings.threshold"), entry_text(t, entry), action)
    for key, value in policy.overrides.get(target, {}).items():
        action = Action(clear, Intent.CLEAR_SETTING, (key, target))
        name = t(f"setting.{key}")
        yield Override(name, _value_text(t, key, value), action, POLICY_RULES[key].type == "text" and bool(value))
    if notes := {"session": policy.notes, "project": policy.project_notes}.get(target.scope, {}).get(target.key):
        intent = Intent.KEEP_NOTES if target.scope == "session" else Intent.KEEP_PROJECT_NOTES
        yield Override(t("row.notes"), one_line(notes), Action(clear, intent, (target.key, "")), True)


def override_groups(snapshot: Snapshot, most_closed: int) -> tuple[list[OverrideGroup], int]:
    """There may be thousands of closed sessions, so it lists the newest, and says how many it left out."""
    policy, open_ids = snapshot.policy, {session.id for session in snapshot.sessions}
    session_ids = policy.owners("session")
    closed = [key for key in reversed(session_ids) if key not in open_ids]
    targets = [
        *(Target("project", key) for key in policy.owners("project")),
        *(Target("model", key) for key in policy.owners("model")),
        *(Target("session", key) for key in [*filter(open_ids.__contains__, session_ids), *closed[:most_closed]]),
    ]
    groups = (
        OverrideGroup(each, scope_title(snapshot, each), tuple(_overrides_at(snapshot, each))) for each in targets
    )
    return [group for group in groups if group.overrides], len(closed[most_closed:])
