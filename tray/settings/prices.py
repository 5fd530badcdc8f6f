"""Prices per million tokens: those that ship with the app, under those in the user's own prices.json."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from resources import ROOT
from tray.problems import BadValue, Problem
from tray.settings.document import VERSION, Stored, object_at, parse_json
from tray.settings.numbers import normalise
from tray.storage import read_bytes, write_atomically

FILE_NAME = "prices.json"
INSTRUCTION_TOKENS = 500
"""What a request for a summary adds to its span."""
_RATES = ("cache_hit", "cache_miss", "output")
_FIELDS = ("date", "currency", *_RATES)
_DATE = re.compile(r"(20\d\d)[-/.年](0?[1-9]|1[0-2])(?:[-/.月](0?[1-9]|[12]\d|3[01])日?|月)?", re.ASCII)
_RATE = re.compile(r"\d{1,7}(\.\d*)?(e-\d\d?)?|\.\d+", re.ASCII)
_CURRENCIES = {"¥": "CNY", "￥": "CNY", "元": "CNY", "RMB": "CNY", "$": "USD"}


@dataclass(slots=True)
class Tokens:
    cache_hit: int = 0
    cache_miss: int = 0
    output: int = 0

    def add(self, cache_hit: int, cache_miss: int, output: int) -> None:
        self.cache_hit += cache_hit
        self.cache_miss += cache_miss
        self.output += output

    @property
    def total(self) -> int:
        return self.cache_hit + self.cache_miss + self.output


class Price(NamedTuple):
    date: str
    currency: str
    cache_hit: float
    cache_miss: float
    output: float

    def of(self, tokens: Tokens) -> float:
        hits, misses = tokens.cache_hit * self.cache_hit, tokens.cache_miss * self.cache_miss
        return (hits + misses + tokens.output * self.output) / 10**6


Prices = Mapping[str, Price]
"""By PROVIDER/MODEL."""


def _refusal(key: str, name: str, entry: Stored) -> BadValue:
    reason = {"date": "prices.bad_date", "currency": "prices.bad_currency"}.get(name, "prices.bad_rate")
    return BadValue(reason, key=f"{key}.{name}", value=json.dumps(entry[name], ensure_ascii=False)[:60])


def _price_in(key: str, entry: Stored) -> Price | None:
    """None where no rate is filled in. Another key is the user's own remark, unless it may be a misspelt one."""
    if (unknown := [name for name in entry if name not in _FIELDS]) and not entry.keys() >= set(_FIELDS):
        raise BadValue("prices.unknown_field", key=key, name=unknown[0], names=", ".join(_FIELDS))
    if all(entry.get(name) is None for name in _RATES):
        return None
    if missing := [name for name in _FIELDS if entry.get(name) is None]:
        raise BadValue("prices.missing_field", key=key, name=missing[0])
    typed = {name: normalise(str(value)) for name, value in entry.items()}
    date, currency = _DATE.fullmatch(typed["date"]), typed["currency"].upper()
    currency = _CURRENCIES.get(currency, currency)
    if date is None or not isinstance(entry["date"], str):  # as a number, 2026.10 would be January
        raise _refusal(key, "date", entry)
    if not re.fullmatch("[A-Z]{3}", currency):
        raise _refusal(key, "currency", entry)
    for name in _RATES:
        if not _RATE.fullmatch(typed[name]):
            raise _refusal(key, name, entry)
    day = "-".join(part.zfill(2) for part in date.groups() if part)
    return Price(day, currency, *(float(typed[name]) for name in _RATES))


def _read(path: Path) -> dict[str, Price | None]:
    content = read_bytes(path)
    if content is None:
        return {}
    stored = parse_json(path, content)
    try:
        if str(version := stored.get("version", VERSION)) != str(VERSION):
            raise BadValue("value.refused", key="version", allowed=VERSION, value=json.dumps(version))
        if unknown := [name for name in stored if name not in ("version", "models")]:
            raise BadValue("prices.unknown_field", key=FILE_NAME, name=unknown[0], names="version, models")
        models = object_at(stored, "models")
        if unnamed := [key for key in models if not re.fullmatch(r"[^/]+/.+", key.strip())]:
            raise BadValue("prices.bad_model", key=unnamed[0])
        return {key.strip(): _price_in(key, object_at(models, key)) for key in models}
    except BadValue as refusal:
        raise Problem("file.bad_value", path=path, cause=refusal.message) from refusal


@cache
def shipped_prices() -> Prices:
    """DeepSeek's, at peak hours."""
    return {key: price for key, price in _read(ROOT / FILE_NAME).items() if price}


def read_prices(own_file: Path) -> Prices:
    merged = {**shipped_prices(), **_read(own_file)}
    return {key: price for key, price in merged.items() if price}


def start_own_file(own_file: Path, models: Iterable[str]) -> None:
    """Gives the user an entry to fill in for each model. A file that exists stays as it is."""
    if own_file.exists():
        return
    shipped = read_prices(own_file)
    blank = dict.fromkeys(_FIELDS) | {"date": datetime.now(UTC).strftime("%Y-%m"), "currency": "CNY"}
    entries = {key: shipped[key]._asdict() if key in shipped else blank for key in models}
    text = json.dumps({"version": VERSION, "models": entries}, ensure_ascii=False, indent=2)
    write_atomically(own_file, f"{text}\n".encode())
