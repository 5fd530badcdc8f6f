import json
import re
from string import Formatter

from resources import BRIDGE, LOCALES
from tests.support.cli import PROJECT
from tray.settings.keys import RULES


def entries(language):
    return [entry for file in (LOCALES / language).glob("*.json") for entry in json.loads(file.read_bytes()).items()]


EN, ZH = dict(entries("en")), dict(entries("zh"))
SOURCE = "".join(file.read_text(encoding="utf-8") for top in ("tray", "ui") for file in (PROJECT / top).rglob("*.py"))


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_both_languages_have_the_same_keys_and_placeholders():
    english = {key: placeholders(text) for key, text in EN.items() if not key.endswith(".one")}
    assert english == {key: placeholders(text) for key, text in ZH.items()}


def test_no_key_is_in_two_files():
    assert (len(EN), len(ZH)) == (len(entries("en")), len(entries("zh")))


def test_every_key_in_the_source_exists():
    used = re.findall(
        r'\b(?:_?t|message|Problem|BadValue|NoDsh|BridgeGone|BridgeSilent|say|warn)\(\s*"([\w.]+)"', SOURCE
    )
    assert len(used) > 150
    assert set(used) - EN.keys() == set()


def test_every_key_is_used():
    families = ("click.", *re.findall(r'f["\'](\w[\w.]*)\{', SOURCE))
    unused = [
        key
        for key in EN
        if f'"{key.removesuffix(".one")}"' not in SOURCE.replace("'", '"') and not key.startswith(families)
    ]
    assert unused == []


def test_every_setting_and_every_part_of_the_bridge_has_a_name():
    bridge = "".join(file.read_text(encoding="utf-8") for file in BRIDGE.rglob("*.mjs"))
    parts = re.findall(r"(?:attempt(?:Async)?\(|(?:on|before)\('[^']+', )'(\w+)'", bridge)
    wanted = {f"setting.{key}" for key in RULES} | {f"part.{part}" for part in parts if part != "unload"}
    assert wanted - EN.keys() == set()
