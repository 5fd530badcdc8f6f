"""Commands about what goes into a checkpoint, and the model that writes it."""

from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.labels.sessions import title_of
from tray.labels.summariser import summariser_test_note
from tray.problems import BadValue, Problem
from tray.settings.rules import MODEL, NOTES_RULE
from tray.state import Connection, Snapshot


def _notes_at(snapshot: Snapshot, session_id: str) -> str:
    session = snapshot.session(session_id)
    return snapshot.notes_of(session) if session else snapshot.policy.notes_for([session_id])


async def keep(controller: Controller, terminal: Terminal, session_id: str | None, text: str | None) -> None:
    """A session that is named need not be open, since its notes are a setting."""
    NOTES_RULE.check("keep", text or "")
    session_id = session_id.strip() if session_id else controller.bridges.require_session().id
    session = controller.snapshot.session(session_id)
    if session and session.parent_id:
        raise BadValue("keep.subagent", parent=session.parent_id)
    if text is not None:
        await controller.settings.set_notes(session_id, text)

    snapshot = controller.snapshot
    notes, title = _notes_at(snapshot, session_id), title_of(session) if session else session_id
    if text is not None:
        terminal.say("keep.saved" if notes else "keep.cleared", title=title)
    elif notes:
        terminal.line(notes)
    else:
        terminal.warn("keep.none", title=title)
    if notes and not snapshot.policy.summary.keep_user_tokens:
        terminal.warn("keep.left_out")
    if notes and text and not session and snapshot.connection == Connection.CONNECTED:
        terminal.warn("keep.session_closed", id=session_id)


async def checkpoint(controller: Controller, terminal: Terminal, session_id: str | None) -> None:
    terminal.line(await controller.queries.latest_checkpoint(session_id))


async def test_summariser(controller: Controller, terminal: Terminal, model: str | None) -> None:
    chosen = None if model is None else str(MODEL.parse("test-summariser", model))
    offered = [each.key for each in await controller.queries.models()]
    if chosen and chosen not in offered:
        raise BadValue("test.unknown_model", model=chosen, models=", ".join(offered))
    terminal.warn("test.started")
    result = await controller.compaction.test_summariser(chosen)
    verdict = summariser_test_note(controller.snapshot.translator, result).text
    if not result.ok:
        raise Problem("text", text=verdict)
    terminal.line(verdict)
