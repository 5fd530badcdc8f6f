"""What a released version stored opens whole, and its commands exit as they did."""

import json
import re
import shutil

import msgspec
import pytest

from tests.support.cli import Cli
from tests.support.released import FIRST, RELEASES, SECOND, losses
from tray.dsh import installer
from tray.dsh.home import Home
from tray.folders import AppFolders
from tray.settings.document import Document, put
from tray.settings.policy import Policy, build_policy
from tray.settings.preferences import build_preferences
from tray.settings.prices import Price, read_prices

HASH = "[0-9a-f]{12}"


@pytest.fixture(params=RELEASES, ids=lambda release: release.commit)
def release(request):
    return request.param


@pytest.fixture
def cli(home, release):
    places = dict.fromkeys(("policy.json", "history.jsonl", "unused.jsonl"), home.folder)
    places |= {"cordis.patch.yml": home.path, "preferences.json": AppFolders.of_user().config}
    for name, folder in places.items():
        folder.mkdir(parents=True, exist_ok=True)
        if (release.folder / name).exists():
            shutil.copyfile(release.folder / name, folder / name)
    return Cli(home)


def as_stored(value):
    """A policy keeps the settings of each scope flat, so they are nested again here."""
    if not isinstance(value, Policy):
        return msgspec.to_builtins(value)
    stored = msgspec.to_builtins(msgspec.structs.replace(value, overrides={}))
    for target, settings in value.overrides.items():
        for key, setting in settings.items():
            put(stored["overrides"].setdefault(f"{target.scope}s", {}).setdefault(target.key, {}), key, setting)
    return stored


@pytest.mark.parametrize(("name", "build"), [("policy.json", build_policy), ("preferences.json", build_preferences)])
def test_settings_open_whole_and_an_edit_loses_none(tmp_path, release, name, build):
    document = Document(shutil.copyfile(release.folder / name, tmp_path / name), build)
    document.refresh()
    assert (document.problem, losses(release.json(name), as_stored(document.value))) == (None, [".version"])
    assert document.edit(lambda stored: None) is None
    assert json.loads(document.path.read_bytes()) == release.json(name)


def test_config_lists_every_setting_as_it_did(cli, release):
    def rows(text):
        return {tuple(line.split(maxsplit=1)) for line in text.splitlines()}

    assert rows((release.folder / "config.txt").read_text(encoding="utf-8")) <= rows(cli("config").stdout)


def test_the_history_prints_as_it_did(cli, release):
    assert losses(release.json("history.json"), cli.json("history")) == []
    lines = sum(len(file.read_bytes().splitlines()) for file in release.folder.glob("*.jsonl"))
    assert len(cli("history").stdout.splitlines()) == 1 + lines


def test_the_patch_block_is_upgraded_and_then_removed_without_a_trace(cli, home, release):
    released = home.patch_file.read_text(encoding="utf-8")
    assert installer.freshness(home) == "outdated"
    cli("connect")
    upgraded = home.patch_file.read_text(encoding="utf-8")
    assert installer.freshness(home) == "current"
    assert not set(re.findall(HASH, released)) & set(re.findall(HASH, upgraded)[:2])
    assert re.sub(HASH, "", upgraded) == re.sub(HASH, "", released)
    cli("disconnect")
    left = home.patch_file.read_text(encoding="utf-8") if home.patch_file.exists() else None
    assert left == (released.partition("# >>>")[0] or None)


@pytest.mark.parametrize("release", [FIRST, SECOND], ids=lambda release: release.commit)
def test_exit_statuses_with_no_home(tmp_path, release):
    release.replay_commands(Cli(Home(tmp_path / "nowhere")), "no_home")


@pytest.mark.parametrize("release", [FIRST, SECOND], ids=lambda release: release.commit)
def test_exit_statuses_with_no_dsh(home, release):
    release.replay_commands(Cli(home), "no_dsh")


@pytest.mark.parametrize("release", [SECOND], ids=lambda release: release.commit)
def test_unused_summaries_print_as_they_did(cli, release):
    assert losses(release.json("unused.json"), json.loads(cli("history", "--unused", "--json").stdout)) == []


def test_the_users_prices_are_used():
    prices = read_prices(SECOND.folder / "prices.json")
    assert prices["deepseek-official/w200k"] == Price("2026-12", "CNY", 0.1, 3, 12)
    assert "deepseek-official/w500k" not in prices
