"""Messages are made without a language, and put into words where they are shown."""

import ctypes
import json
import os
import sys
from dataclasses import dataclass, field
from functools import cache

from resources import LOCALES

_WINDOWS_CHINESE = 0x04


@dataclass(frozen=True)
class Message:
    """A key in the locale files, with its values. A value may be another message."""

    key: str
    values: dict[str, object] = field(default_factory=dict)


def message(key: str, /, **values: object) -> Message:
    return Message(key, values)


@cache
def _sentences(language: str) -> dict[str, str]:
    subjects = (json.loads(file.read_bytes()) for file in (LOCALES / language).glob("*.json"))
    return {key: sentence for subject in subjects for key, sentence in subject.items()}


@dataclass(frozen=True)
class Translator:
    language: str

    def __call__(self, what: str | Message, /, **values: object) -> str:
        """A `count` of 1 selects the key's `.one` form, where the language has it."""
        key, values = (what.key, what.values) if isinstance(what, Message) else (what, values)
        sentences = _sentences(self.language)
        singular = sentences.get(f"{key}.one") if values.get("count") == 1 else None
        words = {name: self(value) if isinstance(value, Message) else value for name, value in values.items()}
        return (singular or sentences[key]).format_map(words)

    def knows(self, key: str) -> bool:
        return key in _sentences(self.language)

    def translations_of(self, family: str) -> dict[str, str]:
        """A family of sentences by their English, with the placeholders left in."""
        own = _sentences(self.language)
        return {english: own[key] for key, english in _sentences("en").items() if key.startswith(f"{family}.")}


def language_for(tag: str) -> str:
    """Our nearest language to a tag such as `zh-Hans-CN` or `de_DE.UTF-8`."""
    return "zh" if tag.lower().startswith("zh") else "en"


def system_language() -> str:
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if tag := os.environ.get(name):
            return language_for(tag)
    if sys.platform == "win32" and ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0xFF == _WINDOWS_CHINESE:
        return "zh"
    return "en"
