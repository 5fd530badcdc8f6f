"""Reading a threshold from text, and storing it at a scope."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Literal

import msgspec

from tray.problems import BadValue
from tray.settings.document import Stored
from tray.settings.numbers import normalise, parse_count
from tray.settings.policy import Target, Threshold
from tray.settings.rules import THRESHOLD_RULES
from tray.settings.scopes import resolve

PERCENT, TOKENS = THRESHOLD_RULES["percent"], THRESHOLD_RULES["tokens"]
PERCENT_PRESETS = (20, 30, 40, 50, 60, 70, 80)
TOKEN_PRESETS = (100_000, 200_000, 300_000, 400_000, 500_000, 600_000)
RECOMMENDED = Threshold(tokens=200_000)
FIRST_TOKEN_LIMIT = 409_600

Change = Threshold | Literal["on", "off", "default"]
_WORDS: dict[str, Change] = {"on": "on", "off": "off", "default": "default"}


def parse_change(text: str) -> Change:
    typed = normalise(text)
    if typed in _WORDS:
        return _WORDS[typed]
    if re.fullmatch(r"[\d.]+ ?%", typed) and (percent := parse_count(typed[:-1])) and PERCENT.accepts(percent):
        return Threshold(percent=percent)
    if (tokens := parse_count(typed)) and TOKENS.accepts(tokens):
        return Threshold(tokens=tokens)
    raise BadValue("value.threshold", value=text, low=PERCENT.min, high=PERCENT.max, fewest=TOKENS.min, most=TOKENS.max)


def _place_of(stored: Stored, target: Target) -> tuple[Stored, str]:
    return (stored, "threshold") if target.scope == "global" else (stored.get(f"{target.scope}s", {}), target.key)


def store_change(stored: Stored, target: Target, change: Change, wider: Sequence[Target] = ()) -> None:
    """`wider` holds the scopes that this one falls back to, narrowest first."""
    if target.scope != "global":
        stored.setdefault(f"{target.scope}s", {})
    holder, key = _place_of(stored, target)
    entry = holder.get(key) or {}
    if isinstance(change, Threshold):
        others = {name: value for name, value in entry.items() if name not in THRESHOLD_RULES}
        value = {"percent": change.percent} if change.percent else {"tokens": change.tokens}
        entry = {"enabled": change.enabled, **value, **others}
    else:
        entry = entry | {"enabled": change == "on"}
    # Off and on again leaves no override behind, unless it is needed to beat a wider "off".
    says_nothing = entry == {"enabled": True} and resolve(partial(_entry_at, stored), wider).threshold.enabled
    if change == "default" or says_nothing:
        holder.pop(key, None)
    else:
        holder[key] = entry


def _entry_at(stored: Stored, target: Target) -> Threshold | None:
    holder, key = _place_of(stored, target)
    return msgspec.convert(holder.get(key), Threshold | None)
