"""Reads a bridge's JSON. Keys that this app does not know are passed over."""

import json
from contextlib import suppress
from typing import TypeVar

import msgspec

from tray.text import well_formed

T = TypeVar("T")


class Undecodable(Exception):
    """Not JSON, or not of the kind that was expected."""


def decode(content: bytes | str, kind: type[T]) -> T:
    with suppress(ValueError, msgspec.MsgspecError, RecursionError):
        return msgspec.json.decode(content, type=kind)
    try:
        # The first release's bridge sends half an emoji as it is, which msgspec refuses.
        mended = well_formed(json.dumps(json.loads(content), ensure_ascii=False))
        return msgspec.json.decode(mended, type=kind)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise Undecodable from error
