"""The command line with no DSH running."""

import asyncio
import gettext
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import PROJECT, Cli, finish
from tray.dsh.home import Home

WHALE = {
    "autoCompress": False,
    "autoThresholdTokens": 300_000,
    "dockButton": True,
    "provider": "openrouter",
    "model": "vendor/model",
    "promptTemplate": "custom",
    "prompt": "保留 <ids>\nand ports",
}
RESCUE = """\ufeff# mine\r
- insert:\r
    - id: session-rescue\r
      name: dsh-session-rescue\r
      config: {enabled: false, warnSeq: 90000, dangerSeq: 120000, pollMs: 5000}\r
- id: other\r
  disabled: !!js process.env.X\r
"""


@pytest.fixture
def cli(home):
    return Cli(home)


def stored(home):
    return json.loads(home.policy_file.read_bytes())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("value", ["5%", "abc", "-5%"])
def test_a_bad_threshold_exits_2_with_the_range(cli, home, value):
    refused = cli("set", value, status=2)
    assert ("20% to 80%" in refused.stderr, refused.stdout, home.policy_file.exists()) == (True, "", False)


def test_set_saves_and_succeeds(cli, home):
    assert cli("set", "40万").stdout.startswith("Auto-compact 400K (all sessions)\nSaved.")
    cli("set", "60%", "--model", "a/b/c")
    assert stored(home) == {
        "version": 1,
        "threshold": {"enabled": True, "tokens": 400_000},
        "models": {"a/b/c": {"enabled": True, "percent": 60}},
    }
    cli("set", "60%", "--model", "no-provider", status=2)
    cli("set", "60%", "--model", "a/b", "--session", "s", status=2)


@pytest.mark.parametrize("command", ["now", "checkpoint", "undo"])
def test_commands_that_need_dsh_exit_3(cli, command):
    cli("connect")
    assert "Start DSH" in cli(command, status=3).stderr


def test_status_names_each_state(cli, tmp_path):
    missing = Cli(Home(tmp_path / "nowhere"))
    assert missing.json("status")["state"] == "not_found"
    assert "nowhere" in missing("connect", status=1).stderr
    assert cli.json("status")["state"] == "not_connected"
    cli("connect")
    assert {"connected": False, "state": "not_running", "sessions": []}.items() <= cli.json("status").items()
    assert cli.json("history") == []


def test_connect_recommends_a_threshold_only_where_there_is_none_and_sets_nothing(cli, home):
    assert ("`dsh-compact set 200K`" in cli("connect").stdout, home.policy_file.exists()) == (True, False)
    cli("set", "200K")
    assert "200K" not in cli("connect").stdout


def test_a_real_process_gives_its_exit_status_and_both_streams(cli):
    assert finish(cli.start("config", "language")).stdout == "auto\n"
    assert "20% to 80%" in finish(cli.start("set", "5%"), status=2).stderr


def test_a_call_in_this_process_leaves_nothing_behind_even_under_a_running_loop(cli, tmp_path):
    def state():
        return dict(os.environ), Path.cwd(), signal.getsignal(signal.SIGINT), gettext.gettext("Options"), sys.stdout

    async def call():
        before = state()
        assert "选项" in cli("--help", env={"LANGUAGE": "zh"}, cwd=tmp_path).stdout
        cli("status")
        assert state() == before

    asyncio.run(call())


def test_home_goes_before_or_after_the_command(cli, tmp_path):
    for args in (("--home", tmp_path, "status"), ("status", "--home", tmp_path)):
        assert json.loads(cli(*args, "--json").stdout)["home"] == str(tmp_path)


def test_config_checks_every_value(cli):
    assert cli("config", "guard.warn_seq", "50k").stdout == "50000\n"
    assert "at most guard.danger_seq" in cli("config", "guard.warn_seq", "80001", status=2).stderr
    assert "from 100 to 86,400,000" in cli("config", "guard.poll_ms", "soon", status=2).stderr
    assert "native, default, terse" in cli("config", "summary.template", "short", status=2).stderr
    assert "guard.warn_seq" in cli("config", "guard.warn", status=2).stderr
    assert cli("config", "guard.warn_seq").stdout == "50000\n"
    assert cli("config", "guard.warn_seq", "default").stdout == "40000\n"
    assert "whole number" in cli("config", "guard.cooldown_ms", "5m", status=2).stderr
    assert cli("config", "retain_tokens", "default").stdout == "default\n"


def test_chinese_everywhere(cli):
    cli("config", "language", "zh")
    assert "不是有效的阈值" in cli("set", "abc", status=2).stderr
    assert cli("set", "40%", env={"PYTHONIOENCODING": "cp1252"}).stdout.startswith("自动压缩 40%")
    helped = cli("--help").stdout
    assert ("设置阈值" in helped, re.findall("Usage|Options|Commands|Show", helped)) == (True, [])
    for mistake in (["set"], ["stats"], ["now", "--sesion"], ["now", "--session"], ["connect", "a", "b"]):
        refusal = cli(*mistake, status=2).stderr
        assert ("错误：" in refusal, re.findall("Usage|Try|Missing|such|mean|requires|Got", refusal)) == (True, [])


def test_the_command_line_loads_no_qt(home):
    code = "import sys, tray.cli.main; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=PROJECT).returncode == 0


def test_import_takes_all_three_and_leaves_their_files(cli, home):
    files = [
        write(home.path / "storages" / "dsh-oha-whale-compress" / "config.json", "\ufeff" + json.dumps(WHALE)),
        write(home.path / "profiles" / "web" / "cordis.patch.yml", RESCUE),
    ]
    before = [file.read_bytes() for file in files]
    assert "dsh-compact import" in cli("connect").stdout
    assert "dsh-session-rescue also controls compaction" in cli("import").stderr
    assert stored(home) == {
        "version": 1,
        "threshold": {"enabled": False, "tokens": 300_000},
        "retain_tokens": 40_000,
        "summary": {"model": "openrouter/vendor/model", "template": "custom", "prompt": WHALE["prompt"]},
        "guard": {"enabled": False, "warn_seq": 90_000, "danger_seq": 120_000, "poll_ms": 5000},
    }
    assert (cli("config", "pill").stdout, [file.read_bytes() for file in files]) == ("true\n", before)

    write(home.path / "compact-control.json", '{"ratio": 0.55, "updatedAt": 1}')
    assert "saved last" in cli("import").stdout
    assert stored(home)["threshold"] == {"enabled": True, "percent": 55}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("compact-control.json", '{"ratio": 40}', "0.2 to 0.8, not 40"),
        ("compact-control.json", '{"ratio": "0.4"}', 'not "0.4"'),
        ("compact-control.json", '{"ratio": NaN}', "NaN is not a number"),
        ("compact-control.json", "{", "not valid JSON"),
        ("storages/dsh-oha-whale-compress/config.json", '{"autoThresholdTokens": 5}', "autoThresholdTokens must be"),
        ("cordis.patch.yml", "- id: session-rescue\n  config: {warnSeq: !!js 4e4}\n", "warnSeq must be"),
    ],
)
def test_a_bad_import_names_the_file_and_changes_nothing(cli, home, name, text, cause):
    path = write(home.path / name, text)
    refusal = cli("import", status=1).stderr
    assert (cause in refusal, str(path) in refusal, home.policy_file.exists()) == (True, True, False)


def test_a_null_in_an_imported_file_is_that_plugins_default(cli, home):
    nulls = '{"autoCompress": null, "autoThresholdTokens": null, "dockButton": null}'
    write(home.path / "storages/dsh-oha-whale-compress/config.json", nulls)
    cli("import")
    assert stored(home)["threshold"] == {"enabled": True, "tokens": 409_600}


def test_doctor(cli, home):
    assert "not installed" in cli("doctor", status=1).stdout
    home.patch_file.write_text("# nothing\n")
    assert "DSH does not start" in cli("doctor", status=1).stdout
    cli("connect")
    assert "No other plugin" in cli("doctor").stdout
    write(home.path / "profiles" / "web" / "package.json", '{"dependencies": {"dsh-oha-whale-compress": "1"}}')
    assert "dsh-oha-whale-compress also controls compaction" in cli("doctor").stdout
