"""`dsh-compact recall`: searches what compactions have removed, prints a message, or gives it back to the agent."""

import re

import click
import msgspec

from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.i18n import Translator
from tray.labels.recall import heading_of, later_of
from tray.problems import BadValue
from tray.text import one_line

_MOST_HITS = 10


def recall_parameters(t: Translator) -> list[click.Parameter]:
    return [
        click.Argument(["words"], nargs=-1, metavar="[QUERY]"),
        click.Option(["--id", "typed_id"], metavar="N", help=t("help.recall_id")),
        click.Option(["--send"], is_flag=True, help=t("help.recall_send")),
    ]


def _message_id(typed: str) -> int:
    """Hits show an id as `#21`."""
    digits = re.fullmatch(r"[#＃]?(\d{1,15})", typed.strip())
    if digits is None:
        raise BadValue("recall.usage")
    return int(digits[1])


async def recall(
    controller: Controller,
    terminal: Terminal,
    words: tuple[str, ...],
    typed_id: str | None,
    send: bool,
    session_id: str | None,
    as_json: bool,
) -> None:
    query = " ".join(words).strip()
    message_id = None if typed_id is None else _message_id(typed_id)
    if bool(query) == (message_id is not None) or (send and query):
        raise BadValue("recall.usage")
    session_id = controller.bridges.session_id_of(session_id)
    if message_id is None:
        await _search(controller, terminal, session_id, query, as_json)
    elif send:
        tokens = await controller.recall.send(session_id, message_id)
        if as_json:
            terminal.json({"id": message_id, "status": "waiting", "tokens": tokens})
        else:
            terminal.say("recall.sent", id=message_id, tokens=tokens)
    else:
        text = await controller.recall.whole_text(session_id, message_id)
        if as_json:
            terminal.json({"id": message_id, "text": text})
        else:
            terminal.line(text)


async def _search(controller: Controller, terminal: Terminal, session_id: str, query: str, as_json: bool) -> None:
    t = controller.snapshot.translator
    hits = await controller.recall.search(session_id, query, _MOST_HITS)
    if as_json:
        terminal.json({"hits": msgspec.to_builtins(hits)})
        return
    for hit in hits:
        heading = " · ".join(filter(None, (heading_of(t, hit), later_of(t, hit))))
        terminal.line(f"{heading}\n    {one_line(hit.excerpt)}\n")
    terminal.warn("recall.read_hint" if hits else "recall.no_hits")
