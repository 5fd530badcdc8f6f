"""What a released version stored opens whole, and its commands exit as they did."""

import json
import shutil
from datetime import datetime

import msgspec
import pytest

from tests.support.cli import Cli
from tests.support.released import RELEASED, losses, released_json, replay_commands
from tray.bridge.decode import decode
from tray.bridge.wire import Frame
from tray.dsh import installer
from tray.dsh.home import Home
from tray.folders import AppFolders
from tray.settings.document import Document
from tray.settings.policy import build_policy
from tray.settings.preferences import build_preferences


@pytest.fixture
def cli(home):
    config = AppFolders.of_user().config
    places = {"policy.json": home.folder, "history.jsonl": home.folder, "cordis.patch.yml": home.path}
    for name, folder in (places | {"preferences.json": config}).items():
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(RELEASED / name, folder / name)
    return Cli(home)


@pytest.mark.parametrize(("name", "build"), [("policy.json", build_policy), ("preferences.json", build_preferences)])
def test_settings_open_whole_and_an_edit_loses_none(tmp_path, name, build):
    document = Document(shutil.copyfile(RELEASED / name, tmp_path / name), build)
    document.refresh()
    assert (document.problem, losses(released_json(name), msgspec.to_builtins(document.value))) == (None, [".version"])
    assert document.edit(lambda stored: None) is None
    assert json.loads(document.path.read_bytes()) == released_json(name)


def test_config_lists_every_setting_as_it_did(cli):
    def rows(text):
        return {tuple(line.split(maxsplit=1)) for line in text.splitlines()}

    assert rows((RELEASED / "config.txt").read_text(encoding="utf-8")) <= rows(cli("config").stdout)


def test_the_history_prints_as_it_did(cli):
    assert losses(released_json("history.json"), cli.json("history")) == []
    assert len(cli("history").stdout.splitlines()) == 1 + len(released_json("history.json"))


def test_a_frame_opens_whole():
    def read_times(entry):
        return entry | {"at": datetime.fromisoformat(entry["at"])} if "at" in entry else entry

    content = (RELEASED / "frame.json").read_bytes()
    opened = msgspec.to_builtins(decode(content, Frame), builtin_types=[datetime])
    assert losses(json.loads(content, object_hook=read_times), opened) == []


def test_the_patch_block_is_upgraded_and_then_removed_without_a_trace(cli, home):
    released = home.patch_file.read_text()
    assert installer.freshness(home) == "outdated"
    cli("connect")
    assert home.patch_file.read_text() == released.replace("1c9e71e1ff37", installer.bridge_hash())
    cli("disconnect")
    assert home.patch_file.read_text() == released.partition("# >>>")[0]


def test_exit_statuses_with_no_home(tmp_path):
    replay_commands(Cli(Home(tmp_path / "nowhere")), "no_home")


def test_exit_statuses_with_no_dsh(home):
    replay_commands(Cli(home), "no_dsh")
