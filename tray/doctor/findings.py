"""People paste findings into bug reports, so none holds a title, a message or a token."""

from typing import Literal, NamedTuple

from tray.i18n import Message, message

Level = Literal["ok", "warning", "failed"]


class Finding(NamedTuple):
    level: Level
    message: Message


def ok(key: str, /, **values: object) -> Finding:
    return Finding("ok", message(key, **values))


def warning(key: str, /, **values: object) -> Finding:
    return Finding("warning", message(key, **values))


def failed(key: str, /, **values: object) -> Finding:
    return Finding("failed", message(key, **values))
