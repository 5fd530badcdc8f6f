"""Reads a bridge's JSON as well as it can be read: the bridge may be newer than this app, and its text is anyone's."""

import json
from contextlib import suppress
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec.structs import FieldInfo

from tray.text import well_formed

T = TypeVar("T")

# What an unknown value is read as, by field. Each is the one on which neither the guard nor a click would act.
_STAND_INS = {
    "cause": "other",
    "compacting_cause": "other",
    "state": "running",
    "status": "failed",
    "reason": "failed",
    "blocked_by": "fault",
}


class Undecodable(Exception):
    """Not JSON, or it lacks something that cannot be done without."""


def decode(content: bytes | str, kind: type[T]) -> T:
    with suppress(ValueError, msgspec.MsgspecError, RecursionError):
        return msgspec.json.decode(content, type=kind)
    try:
        parsed = json.loads(content if isinstance(content, str) else content.decode(errors="replace"))
        salvaged: T = _salvage(json.loads(well_formed(json.dumps(parsed, ensure_ascii=False))), kind)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise Undecodable from error
    return salvaged


def _salvage(value: object, kind: Any) -> Any:
    """Leaves out the items that make no sense, and replaces such fields."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(value, kind)
    inner = get_args(kind)[0] if get_origin(kind) in (Union, UnionType) else kind  # unions here are all `X | None`
    if isinstance(value, list) and get_origin(inner) in (list, tuple):
        items = []
        for item in value:
            with suppress(msgspec.ValidationError):
                items.append(_salvage(item, get_args(inner)[0]))
        value = items
    elif isinstance(value, dict) and isinstance(inner, type) and issubclass(inner, msgspec.Struct):
        present = [field for field in msgspec.structs.fields(inner) if field.name in value]
        value = {field.name: _salvage_field(value[field.name], field) for field in present}
    return msgspec.convert(value, kind, from_attributes=True)


def _salvage_field(value: object, field: FieldInfo) -> Any:
    try:
        return _salvage(value, field.type)
    except msgspec.ValidationError:
        return _STAND_INS.get(field.name, None if field.required else field.default)
