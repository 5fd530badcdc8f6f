"""Results go to stdout; progress, warnings and errors go to stderr. No escape code reaches either."""

import json
import unicodedata
from collections.abc import Sequence

import click

from tray.bridge.wire import Compaction
from tray.controller import Controller
from tray.i18n import Message
from tray.labels.notes import Note
from tray.state import Notice, Snapshot
from tray.text import one_line, plain_text


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def shortened(text: str, columns: int = 60) -> str:
    text = one_line(text)
    if _width(text) <= columns:
        return text
    text = text[:columns]
    while _width(text) >= columns:
        text = text[:-1]
    return f"{text}…"


class Terminal:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._notice: Notice | None = None
        controller.store.subscribe(self._print_notice)

    def say(self, what: str | Message, /, **values: object) -> None:
        self.line(self._controller.snapshot.translator(what, **values))

    def warn(self, what: str | Message, /, **values: object) -> None:
        click.echo(plain_text(self._controller.snapshot.translator(what, **values)), err=True)

    def line(self, text: str = "") -> None:
        click.echo(plain_text(text))

    def note(self, note: Note) -> None:
        self.line(f"{'!' if note.tone in ('warning', 'error') else '-'} {one_line(note.text)}")

    def json(self, value: object) -> None:
        click.echo(json.dumps(value, indent=2))  # ASCII only, so that it survives any console's code page

    def table(self, rows: Sequence[Sequence[str]], indent: str = "") -> None:
        rows = [[one_line(cell) for cell in row] for row in rows]
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            cells = (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
            self.line(indent + "  ".join(cells).rstrip())

    def _print_notice(self, snapshot: Snapshot, _: tuple[Compaction, ...]) -> None:
        if snapshot.notice and snapshot.notice is not self._notice:
            (self.warn if snapshot.notice.tone in ("warning", "error") else self.say)(snapshot.notice.message)
        self._notice = snapshot.notice
