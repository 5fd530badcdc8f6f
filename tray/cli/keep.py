"""`dsh-compact keep`."""

from tray.cli.targets import bridge_has, target_from
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.labels.sessions import title_of
from tray.problems import BadValue
from tray.settings.policy import Target
from tray.settings.rules import NOTES_RULE
from tray.state import Connection


def _left_out(controller: Controller, target: Target) -> bool:
    snapshot = controller.snapshot
    return not snapshot.policy.under(snapshot.scopes_from(target)).summary.keep_user_tokens


async def _keep_for_project(controller: Controller, terminal: Terminal, target: Target, text: str | None) -> str:
    if text is not None:
        await controller.settings.set_project_notes(target.key, text)
    notes = controller.snapshot.notes_at(target)
    if text is None and notes:
        terminal.line(notes)
    elif text is None:
        terminal.warn("keep.none", title=target.key)
    elif not notes:
        terminal.say("keep.cleared", title=target.key)
    elif bridge_has(controller, "scopes", target):
        terminal.say("keep.stored" if _left_out(controller, target) else "keep.saved_project", folder=target.key)
    else:
        terminal.warn("scope.outdated")
    return notes


async def _keep_for_session(controller: Controller, terminal: Terminal, target: Target, text: str | None) -> str:
    """A session that is named need not be open, since its notes are a setting."""
    session = controller.snapshot.session(target.key)
    if session and session.parent_id:
        raise BadValue("keep.subagent", parent=session.parent_id)
    if text is not None:
        await controller.settings.set_notes(target.key, text)

    snapshot, title = controller.snapshot, title_of(session) if session else target.key
    notes = snapshot.notes_at(target)
    if text is None and notes:
        terminal.line(notes)
    elif text is None:
        terminal.warn("keep.none", title=title)
    elif not notes:
        terminal.say("keep.cleared", title=title)
    elif _left_out(controller, target):
        terminal.say("keep.stored")
    elif not bridge_has(controller, "notes", target):
        terminal.say("keep.saved", title=title)
        terminal.warn("keep.outdated")
    else:
        terminal.say("keep.delivered", title=title)
    if notes and text and not session and snapshot.connection == Connection.CONNECTED:
        terminal.warn("keep.session_closed", id=target.key)
    if text is None and session and snapshot.project_notes_of(session):
        terminal.warn("keep.project_too")
    return notes


async def keep(
    controller: Controller, terminal: Terminal, session_id: str | None, project: str | None, text: str | None
) -> None:
    NOTES_RULE.check("keep", text or "")
    target = target_from(controller, session_id, None, project, controller.snapshot.policy.project_notes)
    if target.scope == "global":
        target = Target("session", controller.bridges.require_session().id)
    keep_at = _keep_for_project if target.scope == "project" else _keep_for_session
    if await keep_at(controller, terminal, target, text) and _left_out(controller, target):
        terminal.warn("keep.left_out")
