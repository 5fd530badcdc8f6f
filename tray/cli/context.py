"""`dsh-compact context`, `put-away` and `handoff`."""

import asyncio
import re
from contextlib import suppress
from datetime import UTC, datetime

import click
import msgspec

from tray.bridge.context import ContextView
from tray.bridge.wire import Session
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.i18n import Translator
from tray.labels import context as labels
from tray.problems import BadValue, Problem
from tray.settings.numbers import normalise

_ITEMS_SHOWN = 15


def put_away_parameters(t: Translator) -> list[click.Parameter]:
    return [
        click.Argument(["typed_ids"], nargs=-1, metavar="ID..."),
        click.Option(["--last-step"], is_flag=True, help=t("help.put_away_last_step")),
        click.Option(["--take-back"], is_flag=True, help=t("help.put_away_take_back")),
    ]


def handoff_parameters() -> list[click.Parameter]:
    return [click.Argument(["words"], nargs=-1, metavar="[GOAL]")]


async def context(controller: Controller, terminal: Terminal, session_id: str | None, as_json: bool) -> None:
    session = controller.bridges.require_session(session_id)
    view = await controller.context.view(session.id, None if as_json else _ITEMS_SHOWN)
    if as_json:
        items = [{"id": item.id, "label": item.label, "tokens": item.tokens} for item in view.items]
        terminal.json({"used_tokens": view.used_tokens, "groups": msgspec.to_builtins(view.groups), "items": items})
    elif view.groups:
        _print_view(controller.snapshot.translator, terminal, session, view)
    else:
        terminal.say("context.empty")


def _print_view(t: Translator, terminal: Terminal, session: Session, view: ContextView) -> None:
    terminal.say(labels.total_line(view))
    terminal.table([(each.name, each.size, each.percent, each.largest) for each in labels.shares_of(t, view)], "  ")
    terminal.say(labels.forecast_line(view))
    if view.items:
        now = datetime.now(UTC)
        terminal.line()
        terminal.say("context.largest")
        headings = [t(f"column.{name}") for name in ("id", *labels.ItemRow._fields)]
        terminal.table([headings, *((str(item.id), *labels.item_row(t, item, now)) for item in view.items)], "  ")
        terminal.warn("context.put_away_hint")
    for line in (labels.fixed_part_line(session), labels.waiting_line(session)):
        if line:
            terminal.warn(line)


def _ids_in(typed: tuple[str, ...]) -> list[int]:
    """Recall shows an id as `#21`, and people put commas in a list."""
    words = re.findall(r"[^\s,，、]+", " ".join(typed))
    matches = [re.fullmatch(r"#?([0-9]{1,15})", normalise(word)) for word in words]
    for word, match in zip(words, matches, strict=True):
        if match is None:
            raise BadValue("put_away.bad_id", id=word)
    return [int(match[1]) for match in matches if match]


async def put_away(
    controller: Controller,
    terminal: Terminal,
    typed_ids: tuple[str, ...],
    last_step: bool,
    take_back: bool,
    session_id: str | None,
) -> None:
    ids = _ids_in(typed_ids)
    if last_step == bool(ids or take_back):
        raise BadValue("put_away.usage")
    session = controller.bridges.require_session(session_id)
    if take_back:
        terminal.say("put_away.taken_back", count=len(await controller.context.take_back(session.id, ids)))
        return
    if last_step:
        reply = await controller.context.put_away_last_step(session.id)
    else:
        reply = await controller.context.put_away(session.id, ids)
        terminal.say("put_away.waits", count=len(reply.ids))
    price = controller.snapshot.prices.get(session.model_key)
    terminal.say(labels.effect_line(reply.freed_tokens, reply.uncached_tokens, price))
    terminal.warn("put_away.take_back_hint")


async def handoff(controller: Controller, terminal: Terminal, words: tuple[str, ...], session_id: str | None) -> int:
    session = controller.bridges.require_session(session_id)
    if labels.can_hand_off(session):
        terminal.warn("handoff.writing" if session.state == "idle" else "handoff.waiting")
    try:
        reply = await controller.handoff.start(session.id, " ".join(words))
    except asyncio.CancelledError:
        with suppress(Problem):  # after Ctrl+C, nobody expects a session to appear later
            await controller.handoff.cancel(session.id)
        raise
    for sentence, is_warning in labels.handoff_result(reply):
        (terminal.warn if is_warning else terminal.say)(sentence)
    if reply.status != "done":
        return 1
    terminal.line(reply.session_id)
    return 0
