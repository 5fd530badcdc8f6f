"""Reads a patch file's rows without building objects, so `!!js` tags stay unevaluated and positions are known."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from tray.problems import Problem


@dataclass(frozen=True)
class Row:
    content: tuple[tuple[object, ...], ...]
    """Equal for two rows exactly when they mean the same."""
    start: int
    end: int

    def scalars(self) -> list[str]:
        return [value for *_, value in self.content if isinstance(value, str)]


@dataclass(frozen=True)
class PatchList:
    rows: list[Row]
    start: int
    end: int
    column: int = 0
    bracketed: bool = False
    written: bool = True
    """False for a file with no list at all, with which DSH does not start."""


def _parse(path: Path, text: str) -> list[Any]:
    if "\0" in text:  # UTF-16, as Windows PowerShell's `>` writes
        raise Problem("file.not_utf8", path=path)
    # Bytes that are not UTF-8, as in a GBK comment, are one replacement character each to DSH too.
    readable = re.sub("[\udc80-\udcff]", "\ufffd", text)
    try:
        return list(YAML(typ="safe", pure=True).parse(readable))
    except YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise Problem("patch.not_yaml", path=path, line=line, cause=cause) from error


def _row_of(parts: list[Any]) -> Row:
    content = tuple((type(part), *(getattr(part, name, None) for name in ("anchor", "tag", "value"))) for part in parts)
    # The end of a block collection lies at the next token, past any comments in between.
    end = max(part.end_mark.index for part in parts if part.end_mark.index > part.start_mark.index)
    return Row(content, parts[0].start_mark.index, end)


def read_list(path: Path, text: str) -> PatchList:
    stream = _parse(path, text)
    if sum(isinstance(event, events.DocumentStartEvent) for event in stream) > 1:
        raise Problem("patch.many_documents", path=path)
    body = stream[2:-2]
    if not body or (isinstance(body[0], events.ScalarEvent) and not body[0].value):
        return PatchList([], len(text), len(text), written=False)
    if not isinstance(body[0], events.SequenceStartEvent):
        raise Problem("patch.not_list", path=path)

    rows: list[Row] = []
    parts: list[Any] = []
    depth = 0
    for event in body[1:-1]:
        if depth == 0 and not isinstance(event, events.MappingStartEvent | events.AliasEvent):
            raise Problem("patch.bad_row", path=path, line=event.start_mark.line + 1)
        parts.append(event)
        depth += isinstance(event, events.CollectionStartEvent) - isinstance(event, events.CollectionEndEvent)
        if depth == 0:
            rows.append(_row_of(parts))
            parts = []
    opening = body[0]
    column = opening.end_mark.column if not opening.flow_style else 0
    return PatchList(rows, opening.start_mark.index, body[-1].end_mark.index, column, bool(opening.flow_style))
