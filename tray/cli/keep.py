"""`dsh-compact keep`."""

from tray.cli.targets import target_from
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.i18n import Message, message
from tray.labels.sessions import title_of
from tray.problems import BadValue
from tray.settings.policy import Target
from tray.settings.rules import NOTES_RULE
from tray.state import Connection, Snapshot


def _target_of(controller: Controller, session_id: str | None, project: str | None) -> Target:
    """A session that is named need not be open, since its notes are a setting."""
    target = target_from(controller, session_id, None, project, controller.snapshot.policy.project_notes)
    if target.scope == "global":
        target = Target("session", controller.bridges.require_session().id)
    session = controller.snapshot.session(target.key)
    if session and session.parent_id:
        raise BadValue("keep.subagent", parent=session.parent_id)
    return target


def _title_of(snapshot: Snapshot, target: Target) -> Message | str:
    session = snapshot.session(target.key)
    return title_of(session) if session else target.key


def _is_left_out(snapshot: Snapshot, target: Target) -> bool:
    policy = snapshot.policy.under(snapshot.scopes_from(target))
    return not (policy.safeguards and policy.summary.keep_user_tokens)


def _print_notes(terminal: Terminal, snapshot: Snapshot, target: Target) -> None:
    if notes := snapshot.notes_at(target):
        terminal.line(notes)
    else:
        terminal.warn("keep.none", title=_title_of(snapshot, target))
    session = snapshot.session(target.key)
    if session and snapshot.project_notes_of(session):
        terminal.warn("keep.project_too")


def _effect_of(snapshot: Snapshot, target: Target) -> Message:
    if not snapshot.notes_at(target):
        return message("keep.cleared", title=_title_of(snapshot, target))
    if _is_left_out(snapshot, target) or snapshot.connection != Connection.CONNECTED:
        return message("keep.stored")
    if target.scope == "project":
        return message("keep.saved_project", folder=target.key)
    if snapshot.session(target.key) is None:
        return message("keep.session_closed", id=target.key)
    return message("keep.delivered", title=_title_of(snapshot, target))


async def _add(controller: Controller, terminal: Terminal, target: Target, text: str) -> None:
    earlier = controller.snapshot.notes_at(target)
    await controller.settings.add_notes(target, text)
    terminal.say(_effect_of(controller.snapshot, target))
    if earlier:
        terminal.say("keep.all_notes")
        terminal.line(controller.snapshot.notes_at(target))


async def _replace(controller: Controller, terminal: Terminal, target: Target, text: str) -> None:
    """Prints what it removes, since the notes have no other copy."""
    earlier, settings = controller.snapshot.notes_at(target), controller.settings
    await (settings.set_project_notes if target.scope == "project" else settings.set_notes)(target.key, text)
    terminal.say(_effect_of(controller.snapshot, target))
    if earlier not in ("", text):
        terminal.say("keep.removed")
        terminal.line(earlier)


async def keep(
    controller: Controller,
    terminal: Terminal,
    session_id: str | None,
    project: str | None,
    text: str | None,
    replace: bool,
) -> None:
    if replace and text is None:
        raise BadValue("keep.replace_needs_text")
    NOTES_RULE.check("keep", text or "")
    target = _target_of(controller, session_id, project)
    if text is None:
        _print_notes(terminal, controller.snapshot, target)
    elif replace or not text.strip():
        await _replace(controller, terminal, target, text)
    else:
        await _add(controller, terminal, target, text)
    snapshot = controller.snapshot
    if snapshot.notes_at(target) and _is_left_out(snapshot, target):
        terminal.warn("keep.left_out" if snapshot.policy.safeguards else "keep.no_safeguards")
