"""Adds the rows of the bridge and the page's pill to cordis.patch.yml, and takes them out again.

Users' files hold comments and `!!js` tags, so the text is spliced and never re-serialised. Each edit is parsed and
compared with the old list before it is accepted, because DSH does not start with a patch file that it cannot read.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from tray.dsh.bundles import bridge_folder, pill_folder
from tray.dsh.patch_list import PatchList, Row, read_list
from tray.problems import Problem

_BOM = "\ufeff"
_BEGIN = "# >>> DSH Compact Tray"
_END = "# <<< DSH Compact Tray"
_BLOCK = re.compile(rf"^[ \t]*{_BEGIN}(?P<note>[^\r\n]*).*?^[ \t]*{_END}[^\n]*\n?", re.MULTILINE | re.DOTALL)
_ID = re.compile(r"compact-tray-([0-9a-f]+)")


class _Original(msgspec.Struct, omit_defaults=True):
    """What the block displaced. It is noted on the block's first line, so that removal is exact."""

    created: bool = False
    unterminated: bool = False
    replaced: str = ""


def _decode(content: bytes | None) -> tuple[str, str]:
    text = (content or b"").decode(errors="surrogateescape")
    return _BOM if text.startswith(_BOM) else "", text.removeprefix(_BOM)


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _hash_in(row: Row) -> str | None:
    scalars = row.scalars()
    if len(scalars) == 5 and scalars[0] == "insert" and "id" in scalars[:-1]:
        found = _ID.fullmatch(scalars[scalars.index("id") + 1])
        return found[1] if found else None
    return None


def _first_that_reads_as(path: Path, candidates: Iterable[str], rows: list[Row]) -> str:
    for candidate in candidates:
        with suppress(Problem):
            found = read_list(path, candidate)
            if found.written and [row.content for row in found.rows] == [row.content for row in rows]:
                return candidate
    raise Problem("patch.unsafe", path=path)


def installed_hashes(path: Path, content: bytes | None) -> tuple[str | None, str | None]:
    """The hashes of the bridge and of the pill that the file loads."""
    bridge = pill = None
    for row in read_list(path, _decode(content)[1]).rows:
        if found := _hash_in(row):
            if any(pill_folder(found) in scalar for scalar in row.scalars()):
                pill = pill or found
            else:
                bridge = bridge or found
    return bridge, pill


def _splice(text: str, start: int, end: int, lines: list[str], *, created: bool = False) -> str:
    newline = _newline_of(text)
    original = _Original(created, start > 0 and text[start - 1] != "\n", text[start:end])
    note = json.dumps(msgspec.to_builtins(original))
    block = [_BEGIN if note == "{}" else f"{_BEGIN} {note}", *lines, _END]
    return text[:start] + newline * original.unterminated + newline.join(block) + newline + text[end:]


def _additions(text: str, old: PatchList, lines: list[str], inline: list[str], *, created: bool) -> Iterator[str]:
    if old.bracketed and old.rows:
        for comma in (", ", ""):  # the list may end in a comma already
            yield _splice(
                text, old.end - 1, old.end - 1, [f"  {comma}{inline[0]}", *(f"  , {row}" for row in inline[1:])]
            )
    elif old.bracketed:  # rows cannot follow `[]`, so its line makes way
        yield _splice(text, old.start, text.find("\n", old.end) + 1 or len(text), lines)
    else:
        yield _splice(text, old.end, old.end, [" " * old.column + line for line in lines], created=created)


def with_bridge(path: Path, content: bytes | None, bridge_hash: str, pill_hash: str | None = None) -> bytes:
    """The file with exactly one row of ours for this bridge, and one for this pill."""
    content = without_bridge(path, content)
    bom, text = _decode(content)
    old = read_list(path, text)
    folders = {bridge_hash: bridge_folder(bridge_hash)} | ({pill_hash: pill_folder(pill_hash)} if pill_hash else {})
    lines, inline = [], []
    for plugin_hash, folder in folders.items():
        row_id, module = f"compact-tray-{plugin_hash}", f"./compact-tray/{folder}/index.mjs"
        lines += ["- insert:", f"    - id: {row_id}", f"      name: {module}"]
        inline.append(json.dumps({"insert": [{"id": row_id, "name": module}]}))
    wanted = old.rows + read_list(path, "\n".join(lines)).rows
    candidates = _additions(text, old, lines, inline, created=content is None)
    return _encode(bom + _first_that_reads_as(path, candidates, wanted))


def _original_of(block: re.Match[str]) -> _Original:
    try:
        return msgspec.convert(json.loads(block["note"]), _Original)
    except ValueError:
        return _Original()


def _removals(text: str, ours: list[Row]) -> Iterator[str]:
    if block := _BLOCK.search(text):
        original = _original_of(block)
        before, after = text[: block.start()], text[block.end() :]
        joined = before.removesuffix(_newline_of(block[0])) if original.unterminated else before
        # Joining lines is right only where the block split one: not if the user has since written below it.
        if original.replaced or not after or after.startswith("]") or joined.endswith("\r"):
            yield joined + original.replaced + after
        yield before + after
    # The markers were lost, or hold more than our row: cut the row's own lines.
    for row in reversed(ours):
        text = text[: text.rfind("\n", 0, row.start) + 1] + text[text.find("\n", row.end) + 1 or len(text) :]
    text = re.sub(rf"^[ \t]*({_BEGIN}|{_END}).*\n?", "", text, flags=re.MULTILINE)
    yield text
    newline = _newline_of(text)
    yield text + newline * (text[-1:] not in ("", "\n")) + "[]" + newline


def without_bridge(path: Path, content: bytes | None) -> bytes | None:
    """The file as it was before `with_bridge`, with the user's later edits. None: delete it."""
    bom, text = _decode(content)
    rows = read_list(path, text).rows
    ours = [row for row in rows if _hash_in(row)]
    if any(
        _ID.fullmatch(scalar)
        for row in rows
        if row not in ours and "insert" in row.scalars()
        for scalar in row.scalars()
    ):
        raise Problem("patch.shared_row", path=path)
    if not ours:
        return content
    kept = [row for row in rows if row not in ours]
    block = _BLOCK.search(text)
    if block and not kept and _original_of(block).created and block[0].strip() == text.strip():
        return None
    return _encode(bom + _first_that_reads_as(path, _removals(text, ours), kept))
