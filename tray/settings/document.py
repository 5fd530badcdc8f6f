"""A versioned JSON file that the user may edit too. Unknown keys survive, and a broken file is never lost."""

import json
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from tray.i18n import Message, message
from tray.problems import BadValue, Problem
from tray.settings.rules import SettingRule
from tray.storage import MAX_FILE_BYTES, locked, read_bytes, stamp_of, write_atomically

VERSION = 1
Stored = dict[str, Any]
T = TypeVar("T")


class NewerVersion(Problem):
    """Never overwritten, since this release cannot tell what would be lost."""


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


def put(stored: Stored, key: str, value: object) -> None:
    group, _, name = key.rpartition(".")
    (stored.setdefault(group, {}) if group else stored)[name] = value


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
        self._stamp = stamp
        try:
            self.value, self.problem = self._load(self.path)[1], None
        except Problem as problem:
            self.value, self.problem = self._fall_back()[1], problem.message

    def edit(self, change: Callable[[Stored], None]) -> Message | None:
        """Changes the file as it is now. If that is broken, returns where its copy went."""
        with locked(self.path, self.path.with_suffix(".lock")):
            broken = None
            try:
                stored, _ = self._load(self.path)
            except NewerVersion:
                raise
            except Problem as problem:
                broken = problem.message, read_bytes(self.path) or b""
                stored, _ = self._fall_back()
            stored = {"version": VERSION, **stored}
            change(stored)
            self._build(stored)
            content = (json.dumps(stored, ensure_ascii=False, indent=2) + "\n").encode(errors="backslashreplace")
            if len(content) > MAX_FILE_BYTES:
                raise Problem("file.too_large", path=self.path, limit=MAX_FILE_BYTES // 1024)
            notice = self._keep_copy(*broken) if broken else None
            write_atomically(self.path, content)
            write_atomically(self._last_good, content)
        self._stamp = "unread"
        self.refresh()
        return notice

    def _keep_copy(self, cause: Message, content: bytes) -> Message:
        copy = self.path.with_suffix(f".broken-{time.time_ns() // 10**6}.json")
        write_atomically(copy, content)
        return message("file.replaced", cause=cause, copy=copy.name)

    def _load(self, path: Path) -> tuple[Stored, T]:
        content = read_bytes(path)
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
