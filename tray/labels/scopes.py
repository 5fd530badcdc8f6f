"""Words for a scope, and for where a value comes from."""

from collections import Counter
from collections.abc import Sequence

from tray.i18n import Message, message
from tray.labels.intents import Action, Intent
from tray.labels.notes import Note, clear_action
from tray.labels.projects import folder_name, project_of
from tray.labels.sessions import title_of
from tray.settings.policy import NARROW_SCOPES, Target
from tray.settings.scopes import resolve
from tray.state import Snapshot
from tray.text import one_line, short_id


def scope_name(snapshot: Snapshot, target: Target, *, whole: bool = False) -> Message:
    """With `whole`, a project is named by its path and a session by its id, as the command line takes them."""
    if whole or target.scope in ("global", "model"):
        return message(f"source.{target.scope}", name=one_line(target.key))
    if target.scope == "project":
        return message("source.project", name=folder_name(target.key))
    session = snapshot.session(target.key)
    name = message("settings.quoted", title=title_of(session)) if session else one_line(short_id(target.key))
    return message("source.session", name=name)


def scope_title(snapshot: Snapshot, target: Target) -> str:
    """For a heading or a list."""
    t, session = snapshot.translator, snapshot.session(target.key)
    if target.scope == "global":
        return t("scope.global")
    if target.scope == "session" and session is None:
        return t("session.closed", id=one_line(short_id(target.key)))
    if target.scope == "session" and session:
        return " · ".join(filter(None, (t("owner.session", name=title_of(session)), project_of(session))))
    name = folder_name(target.key) if target.scope == "project" else one_line(target.key)
    return t("owner.project" if target.scope == "project" else "owner.model", name=name)


def scope_choices(snapshot: Snapshot, chosen: Target) -> dict[Target, str]:
    """The scopes of the open sessions, and the projects and models that have something of their own."""
    sessions = [each for each in snapshot.sessions if not each.archived]
    # A list whose order followed the sessions' activity would move under the pointer.
    projects = sorted({*snapshot.policy.owners("project"), *(each.project for each in sessions if each.project)})
    models = sorted({*snapshot.policy.owners("model"), *(each.model_key for each in sessions if each.model)})
    targets = [
        Target(),
        *(Target("project", key) for key in projects),
        *(Target("model", key) for key in models),
        *(Target("session", key) for key in sorted(each.id for each in sessions if not each.parent_id)),
        chosen,
    ]
    titles = {target: scope_title(snapshot, target) for target in targets}
    counts = Counter(titles.values())
    return {
        target: title if counts[title] == 1 else f"{title} ({_told_apart(target)})" for target, title in titles.items()
    }


def _told_apart(target: Target) -> str:
    return one_line(short_id(target.key) if target.scope == "session" else target.key)


def _source_note(snapshot: Snapshot, target: Target, source: Target, owners: Sequence[Target], clear: Action) -> Note:
    t = snapshot.translator
    if target.scope != "global":
        own = source == target
        text = t("origin.own" if own else "origin.wider", scope=scope_name(snapshot, source))
        return Note(text, "plain", (clear,) if own else ())
    if not owners:
        return Note("")
    key = "origin.overridden_once" if len(owners) == 1 else "origin.overridden"
    text = t(key, scope=scope_name(snapshot, owners[0]), count=len(owners))
    return Note(text, "plain", (Action(t("action.view"), Intent.SETTINGS, "overrides"),))


def setting_source(snapshot: Snapshot, key: str, target: Target) -> Note:
    """Where this scope takes a setting from. For all sessions, it says where the value does not apply."""
    policy = snapshot.policy
    owners = [owner for owner, values in policy.overrides.items() if key in values]
    clear = Action(snapshot.translator("action.clear"), Intent.CLEAR_SETTING, (key, target))
    return _source_note(snapshot, target, policy.source_among(snapshot.scopes_from(target), key), owners, clear)


def threshold_source(snapshot: Snapshot, target: Target) -> Note:
    policy = snapshot.policy
    owners = [Target(scope, key) for scope in reversed(NARROW_SCOPES) for key in policy.thresholds_of(scope)]
    source = resolve(policy.at, snapshot.scopes_from(target)).source or Target()
    return _source_note(
        snapshot, target, source, owners, clear_action(snapshot, target, snapshot.sessions_under(target))
    )
