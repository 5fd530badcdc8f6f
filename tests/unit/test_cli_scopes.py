"""Scopes on the command line, with no DSH running."""

import json
import sys

import pytest

from tests.support.cli import Cli
from tray.problems import BadValue
from tray.settings.projects import find_project


@pytest.fixture
def cli(home):
    return Cli(home)


def stored(home):
    return json.loads(home.policy_file.read_bytes())


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("set 40% --project pyproject.toml", "A project is a folder"),
        ("keep text --project nowhere", "A project is a folder"),
        ("config retain_tokens 5k --project=", "A project is a folder"),
        ("set 40% --project . --model a/b", "only one of --model, --project"),
        ("keep text --project . --session s", "only one of --session, --project"),
        ("config safeguards off --model a/b", "retain_tokens, summary.model"),
        ("config summary.ahead maybe --session s", "true or false"),
        ("config threshold 40%", "dsh-compact set"),
        ("recall --id ten", "--id N"),
        ("recall x --session ..", 'the id ".."'),
    ],
)
def test_bad_input_exits_2_with_what_is_allowed(cli, home, command, allowed):
    refused = cli(*command.split(), status=2)
    assert allowed in refused.stderr
    assert (refused.stdout, home.policy_file.exists()) == ("", False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs the right to make links")
def test_every_spelling_of_a_folder_is_one_project(tmp_path, monkeypatch):
    app = tmp_path.resolve() / "app"
    app.mkdir()
    (tmp_path / "link").symlink_to(app)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(app)
    spellings = [f"{app}//", "~/app", "~/link/", ".", "../app"]
    assert {find_project(each, []) for each in spellings} == {str(app)}
    assert {find_project(each, ["~/link"]) for each in spellings} == {"~/link"}
    for typed in ("~/app2", "~nobody-at-all", " ", "x" * 5000):
        with pytest.raises(BadValue):
            find_project(typed, [str(app)])


def test_a_project_whose_folder_has_gone_stays_listed_and_is_cleared(cli, home, tmp_path):
    folder = tmp_path.resolve() / "旧 app"
    folder.mkdir()
    for command in (("set", "30%"), ("keep", "Use tabs."), ("config", "summary.model", "none")):
        cli(*command, "--project", folder)
    folder.rmdir()
    (project,) = cli.json("status")["projects"]
    assert (project["folder"], project["exists"], project["settings"]) == (str(folder), False, {"summary.model": None})
    assert "This folder no longer exists" in cli("status").stdout
    for command in (("set", "default"), ("keep", ""), ("config", "summary.model", "default")):
        cli(*command, "--project", f"{folder}/")
    assert not any(value for key, value in stored(home).items() if key != "version")


def test_doctor_says_that_a_reset_left_things_off_and_how_to_get_them_back(cli, home):
    cli("connect")
    cli("reset")
    assert "reset --recommended" in cli("doctor").stdout
    assert cli("config", "recall").stdout == "false\n"
    cli("reset", "--recommended")
    assert "reset --recommended" not in cli("doctor").stdout
    assert stored(home) == {"version": 1}


def test_the_recommended_reset_lists_what_it_changed_and_says_that_a_prompt_is_unused(cli):
    cli("config", "summary.model", "a/b")
    cli("config", "summary.prompt", "Keep every path.")
    done = cli("reset", "--recommended")
    changes = [line.split() for line in done.stdout.splitlines()[1:]]
    assert changes == [["summary.model", "a/b", "→", "default"], ["summary.template", "default", "→", "native"]]
    assert "only the default and custom templates use it" in done.stderr


def test_default_at_a_scope_says_how_to_get_the_sessions_own_model(cli):
    local = "--model", "local/small"
    assert "`none`" not in cli("config", "summary.model", "default", *local).stderr
    cli("config", "summary.model", "a/b")
    inherited = cli("config", "summary.model", "default", *local)
    assert (inherited.stdout, "`none`" in inherited.stderr) == ("a/b\n", True)
    assert cli("config", "summary.model", "none", *local).stdout == "none\n"


def test_a_closed_sessions_value_is_not_given_as_certain(cli):
    assert "model and project" in cli("config", "summary.ahead", "--session", "closed").stderr
    cli("config", "summary.ahead", "off", "--session", "closed")
    assert cli("config", "summary.ahead", "--session", "closed").stderr == ""
