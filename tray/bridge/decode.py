"""Reads a bridge's JSON. Keys that this app does not know are passed over."""

from typing import TypeVar

import msgspec

T = TypeVar("T")


class Undecodable(Exception):
    """Not JSON, or not of the kind that was expected."""


def decode(content: bytes | str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=kind)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise Undecodable from error
