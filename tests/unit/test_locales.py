import json
import re
from string import Formatter

from resources import LOCALES
from tests.support.locale_keys import PYTHON, possible_keys, required_keys


def entries(language):
    return [entry for file in (LOCALES / language).glob("*.json") for entry in json.loads(file.read_bytes()).items()]


EN, ZH = dict(entries("en")), dict(entries("zh"))
SOURCE = "".join(PYTHON)
TAKES_A_KEY = "_?t|message|Problem|BadValue|NoDsh|BridgeGone|BridgeSilent|Unreadable|say|warn|ok|warning|failed"


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_both_languages_have_the_same_keys_and_placeholders():
    english = {key: placeholders(text) for key, text in EN.items() if not key.endswith(".one")}
    assert english == {key: placeholders(text) for key, text in ZH.items()}


def test_no_key_is_in_two_files():
    assert (len(EN), len(ZH)) == (len(entries("en")), len(entries("zh")))


def test_every_key_in_the_source_exists():
    used = re.findall(rf'\b(?:{TAKES_A_KEY})\(\s*"([\w.]+)"', SOURCE)
    assert len(used) > 150
    assert set(used) - EN.keys() == set()


def test_every_key_that_is_composed_exists():
    assert required_keys() - EN.keys() == set()


def test_every_key_is_used():
    assert EN.keys() - possible_keys(EN) == set()
