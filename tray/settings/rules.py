"""What each setting accepts, typed or stored. The policy's table is the one that the bridge reads."""

import json
import re
from typing import Any, Literal

import msgspec

from resources import BRIDGE
from tray.i18n import Message, message
from tray.problems import BadValue
from tray.settings.numbers import normalise, parse_count
from tray.text import well_formed

_FLAGS = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}
_UNSET = ("", "default", "none", "null")
_SHOWN_LENGTH = 60


def _models_in(text: str) -> list[str] | None:
    """None where two models stand together with no comma, which would pass for one with an odd name."""
    models = [name for each in re.split("[,，、]", text) if (name := each.strip())]
    return None if any(re.search(r"/.*[\s;；].*/", name, re.DOTALL) for name in models) else list(dict.fromkeys(models))


class SettingRule(msgspec.Struct, frozen=True):
    type: Literal["flag", "integer", "tokens", "model", "models", "choice", "text"]
    min: int = 0
    max: int = 0
    choices: tuple[str, ...] = ()
    nullable: bool = False
    default: Any = None
    stock: Any = msgspec.UNSET
    """What `reset` sets, for a setting whose default is not DSH's own behaviour."""
    scoped: bool = False
    """Whether a session, a model or a project can have a value of its own."""

    def accepts(self, value: object) -> bool:
        if value is None:
            return self.nullable
        match self.type:
            case "flag":
                return isinstance(value, bool)
            case "choice":
                return value in self.choices
            case "model":
                return isinstance(value, str) and re.fullmatch(r"[^/]+/.+", value, re.DOTALL) is not None
            case "models":
                return isinstance(value, list | tuple) and len(value) <= self.max and all(map(MODEL.accepts, value))
            case "text":
                return isinstance(value, str) and len(value) <= self.max
            case _:
                return type(value) is int and self.min <= value <= self.max

    def allowed(self) -> Message:
        return message(f"allowed.{self.type}", min=self.min, max=self.max, choices=", ".join(self.choices))

    def _bad_value(self, key: str, shown: str) -> BadValue:
        shown = shown if len(shown) <= _SHOWN_LENGTH else f"{shown[:_SHOWN_LENGTH]}…"
        return BadValue("value.refused", key=key, value=shown, allowed=self.allowed())

    def check(self, key: str, value: object) -> None:
        if not self.accepts(value):
            raise self._bad_value(key, json.dumps(value, ensure_ascii=False))

    def parse(self, key: str, text: str) -> object:
        word = normalise(text)
        if (self.nullable or self.type == "models") and word in _UNSET:
            return [] if self.type == "models" else None
        if word == "default" and self.default is not None and self.type != "text" and word not in self.choices:
            return self.default
        readings = {
            "flag": _FLAGS.get(word),
            "choice": word,
            "model": well_formed(text).strip(),
            "models": _models_in(well_formed(text)),
            "text": text,
        }
        value = readings[self.type] if self.type in readings else parse_count(text)
        means_minutes = key.endswith("_ms") and word.endswith("m")  # and would be read as millions
        if value is None or means_minutes or not self.accepts(value):
            raise self._bad_value(key, f'"{text}"')
        return value


class _Table(msgspec.Struct):
    threshold: dict[str, SettingRule]
    notes: SettingRule
    settings: dict[str, SettingRule]


_TABLE = msgspec.json.decode((BRIDGE / "policy-rules.json").read_bytes(), type=_Table)
THRESHOLD_RULES = _TABLE.threshold
NOTES_RULE = _TABLE.notes
POLICY_RULES = _TABLE.settings
SCOPED_RULES = {key: rule for key, rule in POLICY_RULES.items() if rule.scoped}
FLAG = SettingRule("flag")
MODEL = SettingRule("model")
