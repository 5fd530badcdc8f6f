"""Commands about a checkpoint, and the model that writes it."""

from tray.cli.targets import choose_session
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.labels.summariser import summariser_test_note
from tray.problems import BadValue, Problem
from tray.settings.rules import MODEL


async def checkpoint(controller: Controller, terminal: Terminal, session_id: str | None) -> None:
    terminal.line(await controller.queries.latest_checkpoint(session_id))


async def test_summariser(controller: Controller, terminal: Terminal, model: str | None) -> None:
    chosen = None if model is None else str(MODEL.parse("test-summariser", model))
    offered = [each.key for each in await controller.queries.models()]
    if chosen and chosen not in offered:
        raise BadValue("test.unknown_model", model=chosen, models=", ".join(offered))
    if chosen is None:
        choose_session(controller, terminal, None)
    terminal.warn("test.started")
    result = await controller.compaction.test_summariser(chosen)
    verdict = summariser_test_note(controller.snapshot.translator, result).text
    if not result.ok:
        raise Problem("text", text=verdict)
    terminal.line(verdict)
