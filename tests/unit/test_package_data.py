"""The wheel and the packages take their files from the patterns in pyproject.toml."""

import tomllib

from resources import BRIDGE, LOCALES, PAGE, ROOT
from tests.support.cli import PROJECT


def test_every_file_of_the_plugins_and_the_translations_is_packaged():
    settings = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
    packaged = {file for pattern in settings["package-data"]["resources"] for file in ROOT.glob(pattern)}
    files = {file for folder in (BRIDGE, PAGE, LOCALES) for file in folder.rglob("[!.]*") if file.is_file()}
    assert {file for file in files - packaged if not file.name.endswith(".d.ts")} == set()
