"""A versioned JSON file that the user may edit too. Unknown keys survive, and a broken file is never lost."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from tray.i18n import Message, message
from tray.lock import locked
from tray.problems import BadValue, Problem
from tray.settings.rules import SettingRule
from tray.storage import MAX_FILE_BYTES, Unreadable, read_bytes, require_writable, stamp_of, write_atomically
from tray.text import well_formed

VERSION = 1
# An edit reads a file that is too large to be in force, since the edit may be what shrinks it.
_MAX_EDITED_BYTES = 256 * MAX_FILE_BYTES
_EDIT_TRIES = 20
# While an editor saves, the file can be missing or cut short for a moment.
_SAVE_SECONDS = 0.05
Stored = dict[str, Any]
T = TypeVar("T")


class NewerVersion(Problem):
    """Never overwritten, since this release cannot tell what would be lost."""


class _SavedMeanwhile(Exception):
    """Someone who takes no lock has changed the file since it was read."""


def _number(text: str) -> float | int:
    number = float(text)
    return int(number) if number.is_integer() else number  # 40.0 is 40 to the bridge's JSON too


def _no_constant(name: str) -> None:
    raise BadValue("value.not_json_number", value=name)


def parse_json(path: Path, content: bytes) -> Stored:
    try:
        text = content.decode("utf-8-sig")
        if not text.strip():
            raise Problem("file.empty", path=path)
        stored = json.loads(text, parse_float=_number, parse_constant=_no_constant)
        if "\\ud" in text.lower():  # an escape may spell a lone surrogate
            stored = json.loads(well_formed(json.dumps(stored, ensure_ascii=False)))
    except UnicodeDecodeError as error:
        raise Problem("file.not_utf8", path=path) from error
    except json.JSONDecodeError as error:
        raise Problem("file.not_json", path=path, line=error.lineno, column=error.colno, cause=error.msg) from error
    except BadValue as error:
        raise Problem("file.bad_value", path=path, cause=error.message) from error
    except (ValueError, RecursionError) as error:
        raise Problem("file.bad_value", path=path, cause=str(error)) from error
    if not isinstance(stored, dict):
        raise Problem("file.not_object", path=path)
    return stored


def object_at(stored: Stored, key: str, name: str = "") -> Stored:
    group = stored.get(key, {})
    if not isinstance(group, dict):
        raise BadValue("value.not_object", key=name or key)
    return group


def check_values(stored: Stored, rules: Mapping[str, SettingRule], prefix: str = "") -> None:
    for key, rule in rules.items():
        group, _, name = key.rpartition(".")
        holder = object_at(stored, group) if group else stored
        if name in holder:
            rule.check(prefix + key, holder[name])


def get(stored: Stored, key: str, default: object) -> Any:
    group, _, name = key.rpartition(".")
    return (stored.get(group, {}) if group else stored).get(name, default)


def put(stored: Stored, key: str, value: object) -> None:
    group, _, name = key.rpartition(".")
    (stored.setdefault(group, {}) if group else stored)[name] = value


def _encode(stored: Stored) -> bytes | None:
    """Indented where there is room for that. None where there is no room at all."""
    for indent, colon in ((2, ": "), (None, ":")):
        text = json.dumps(stored, ensure_ascii=False, indent=indent, separators=(",", colon))
        content = f"{text}\n".encode(errors="backslashreplace")
        if len(content) <= MAX_FILE_BYTES:
            return content
    return None


class Document(Generic[T]):
    """`value` is always usable: while `problem` is set, it is the last good one."""

    def __init__(self, path: Path, build: Callable[[Stored], T]) -> None:
        self.path = path
        self._last_good = path.with_suffix(".last-good.json")
        self._build = build
        self._stamp: object = "unread"
        self.problem: Message | None = None
        self.value = build({})

    def refresh(self) -> None:
        stamp = stamp_of(self.path)
        if stamp == self._stamp:
            return
        try:
            self.value, self.problem, self._stamp = self._load(self.path)[1], None, stamp
        except Unreadable as problem:  # tried again at the next refresh
            self.value, self.problem, self._stamp = self._fall_back()[1], problem.message, "unread"
        except Problem as problem:
            self.value, self.problem, self._stamp = self._fall_back()[1], problem.message, stamp

    def edit(self, change: Callable[[Stored], None], *, may_start_over: bool = False) -> Message | None:
        """Changes the file as it is now, and returns any warning. With `may_start_over`, no size makes it fail.

        A text editor takes no lock. If one saves the file meanwhile, `change` is called again, on what it saved.
        """
        with locked(self.path, self.path.with_suffix(".lock")):
            for _ in range(_EDIT_TRIES):
                with suppress(_SavedMeanwhile):
                    warning = self._try_edit(change, may_start_over)
                    break
            else:
                raise Problem("file.locked", path=self.path)
        self._stamp = "unread"
        self.refresh()
        return warning

    def _try_edit(self, change: Callable[[Stored], None], may_start_over: bool) -> Message | None:
        require_writable(self.path)
        found = read_bytes(self.path, _MAX_EDITED_BYTES)

        def is_unchanged() -> bool:
            return read_bytes(self.path, _MAX_EDITED_BYTES) == found

        stored, damage = self._parse_for_edit(found)
        if damage or (found is None and self._last_good.exists()):
            time.sleep(_SAVE_SECONDS)
            if not is_unchanged():
                raise _SavedMeanwhile
        content = self._changed(stored, change)
        if content is None and may_start_over:
            damage = message("file.too_large", path=self.path, limit=MAX_FILE_BYTES // 1024)
            content = self._changed({}, change)
        if content is None:
            raise Problem("file.full", path=self.path, limit=MAX_FILE_BYTES // 1024)
        warning = self._keep_copy(found or b"", damage) if damage else None
        if not write_atomically(self.path, content, only_if=is_unchanged):
            raise _SavedMeanwhile
        try:
            write_atomically(self._last_good, content)
        except Problem as problem:  # the change is in force already, so this is no failure
            warning = warning or message("file.no_backup", cause=problem.message)
        return warning

    def _parse_for_edit(self, content: bytes | None) -> tuple[Stored, Message | None]:
        """The file's content, or the last good content and what is wrong with the file."""
        try:
            return self._parse(self.path, content)[0], None
        except NewerVersion:
            raise
        except Problem as problem:
            return self._fall_back()[0], problem.message

    def _changed(self, stored: Stored, change: Callable[[Stored], None]) -> bytes | None:
        stored = {"version": VERSION, **stored}
        change(stored)
        self._build(stored)
        return _encode(stored)

    def _keep_copy(self, content: bytes, cause: Message) -> Message:
        copy = self.path.with_suffix(f".broken-{time.time_ns() // 10**6}.json")
        write_atomically(copy, content)
        return message("file.replaced", cause=cause, copy=copy.name)

    def _load(self, path: Path) -> tuple[Stored, T]:
        return self._parse(path, read_bytes(path))

    def _parse(self, path: Path, content: bytes | None) -> tuple[Stored, T]:
        stored = {} if content is None else parse_json(path, content)
        version = stored.get("version", VERSION)
        if type(version) is int and version > VERSION:
            raise NewerVersion("file.newer", path=path, version=version)
        try:
            if type(version) is not int or version != VERSION:
                raise BadValue("value.refused", key="version", allowed=VERSION, value=json.dumps(version))
            return stored, self._build(stored)
        except BadValue as error:
            raise Problem("file.bad_value", path=path, cause=error.message) from error

    def _fall_back(self) -> tuple[Stored, T]:
        try:
            return self._load(self._last_good)
        except Problem:
            return {}, self._build({})
