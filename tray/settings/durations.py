"""Times as people type and read them. They are stored in milliseconds."""

import re
from decimal import Decimal

from tray.i18n import Message, message
from tray.problems import BadValue
from tray.settings.numbers import normalise
from tray.settings.rules import SettingRule

_SECOND, _MINUTE = 1000, 60_000
_SPELLINGS = {
    1: "ms 毫秒",
    _SECOND: "s sec secs second seconds 秒 秒钟",
    _MINUTE: "m min mins minute minutes 分 分钟",
    60 * _MINUTE: "h hr hour hours 小时",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_DURATION = re.compile(r"([1-9]\d{0,2}(?:,\d{3})+|\d{1,9}(?:\.\d{1,9})?|\.\d{1,9}) ?(\D*)", re.ASCII)


def _unit_of(milliseconds: int) -> int:
    return _MINUTE if milliseconds and milliseconds % _MINUTE == 0 else _SECOND


def duration_of(milliseconds: int) -> Message:
    """Never rounded."""
    unit = _unit_of(milliseconds)
    return message("duration.minutes" if unit == _MINUTE else "time.seconds", count=Decimal(milliseconds) / unit)


def parse_duration(rule: SettingRule, text: str, shown_ms: int) -> int:
    """A bare number is in the unit that the field showed."""
    if normalise(text) == "default":
        return int(rule.default)
    found = _DURATION.fullmatch(normalise(text))
    unit = found and (_UNITS.get(found[2]) if found[2] else _unit_of(shown_ms))
    milliseconds = round(Decimal(found[1].replace(",", "")) * unit) if found and unit else None
    if milliseconds is None or not rule.accepts(milliseconds):
        raise BadValue("duration.refused", least=duration_of(rule.min), most=duration_of(rule.max))
    return milliseconds
