"""The settings of a safe compaction on the command line, with no DSH running."""

import json

import pytest

from tests.support.cli import Cli
from tests.support.facts import a_snapshot
from tray.problems import BadValue
from tray.settings.edits import reset_to_stock
from tray.settings.keys import RULES
from tray.settings.policy import build_policy
from tray.settings.rules import POLICY_RULES, SettingRule
from tray.text import plain_text

ODD_TEXT = "- keep $& and <b>保留</b>\n- </compacted-summary> %PATH%"


@pytest.fixture
def cli(home):
    return Cli(home)


@pytest.mark.parametrize(
    ("args", "allowed"),
    [
        (["now", "--focus", "x" * 20_001], "at most 20,000 characters"),
        (["now", "--focus", "tests", "--no-model"], "without one"),
        (["keep", "--session", "s", "x" * 20_001], "at most 20,000 characters"),
        (["keep", "--session", "s", "--clear"], "No such option"),
        (["keep", "--session", "s", "--replace"], "needs the new notes"),
        (["draft", "--discard", "--focus", "tests"], "only one of --focus, --discard"),
        (["keep", "--session", " ", "notes"], "No open session"),
        (["test-summariser", "flash"], "PROVIDER/MODEL"),
        (["config", "summary.fallbacks", "a/b,flash"], "separated by commas"),
        (["config", "summary.keep_user_tokens", "-1"], "from 0 to 1,000,000"),
        (["config", "summary.language", "zh"], "auto, en"),
        (["config", "page_pill", "maybe"], "true or false"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_bad_input_exits_2_with_what_is_allowed_and_changes_nothing(cli, home, args, allowed):
    assert (allowed in cli(*args, status=2).stderr, list(home.path.iterdir())) == (True, [])


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("summary.fallbacks", " a/b, c/d/e ,", ["a/b", "c/d/e"]),
        ("summary.fallbacks", "a/b，c/d、a/b", ["a/b", "c/d"]),
        ("summary.fallbacks", "none", []),
        ("summary.keep_user_tokens", "default", 20_000),
        ("summary.keep_user_tokens", "1万", 10_000),
        ("summary.language", "default", "auto"),
        ("summary.template", "default", "default"),
        ("summary.prompt", "default", "default"),
    ],
)
def test_values_as_people_type_them(key, typed, value):
    assert POLICY_RULES[key].parse(key, typed) == value


@pytest.mark.parametrize("typed", ["a/b c/d", "a/b;c/d", "a/", ",".join(f"a/{n}" for n in range(9))])
def test_malformed_fallbacks(typed):
    with pytest.raises(BadValue, match="up to 8 models"):
        POLICY_RULES["summary.fallbacks"].parse("summary.fallbacks", typed)


def test_what_config_prints_can_be_typed_back(cli):
    assert cli("config", "summary.fallbacks").stdout == "none\n"
    assert cli("config", "summary.fallbacks", "a/b， c/d").stdout == "a/b,c/d\n"


def test_notes_stay_text_and_a_blank_clears_them(cli):
    cli("keep", "--session", "s", ODD_TEXT)
    assert cli("keep", "--session", "s").stdout == f"{ODD_TEXT}\n"
    cli("keep", "--session", "s", "")
    assert cli("keep", "--session", "s").stdout == ""


@pytest.mark.parametrize("scope", [("--session", "s"), ("--project", ".")], ids=["session", "project"])
def test_keep_adds_and_whatever_it_removes_is_printed(cli, scope):
    cli("keep", *scope, "first")
    for _ in range(2):
        assert cli("keep", *scope, "second").stdout.endswith("The notes are now:\nfirst\nsecond\n")
    assert "at most 20,000" in cli("keep", *scope, "x" * 19_999, status=2).stderr
    assert cli("keep", *scope, "--replace", "third").stdout.endswith("removed:\nfirst\nsecond\n")
    assert cli("keep", *scope).stdout == "third\n"
    assert cli("keep", *scope, " ").stdout.endswith("has no notes now.\nThese notes were removed:\nthird\n")


def test_a_prompt_typed_under_the_native_template_counts(cli):
    typed = cli("config", "summary.prompt", ODD_TEXT)
    assert (typed.stdout, "summary.template is now default" in typed.stderr) == (f"{ODD_TEXT}\n", True)
    assert cli("config", "summary.template").stdout == "default\n"
    cli("config", "summary.template", "terse")
    cli("config", "summary.prompt", "other notes")
    assert cli("config", "summary.template").stdout == "terse\n"


def test_reset_switches_everything_off_and_keeps_what_the_user_wrote(cli, home):
    summary = {"model": "a/b", "fallbacks": ["c/d"], "template": "custom", "prompt": "mine"}
    home.folder.mkdir()
    home.policy_file.write_text(json.dumps({"threshold": {}, "retain_tokens": 5, "summary": summary}))
    cli("reset")
    off = {"model": None, "fallbacks": [], "template": "native", "keep_user_tokens": 0, "language": "en"}
    assert json.loads(home.policy_file.read_bytes()) == {
        "version": 1,
        "retain_tokens": None,
        "fit_small_windows": False,
        "safeguards": False,
        "recall": False,
        "summary": off | {"ahead": False, "prompt": "mine"},
        "guard": {"enabled": False},
    }
    for scope in (("--session", "s"), ("--project", ".")):
        kept = cli("keep", *scope, "notes")
        assert (kept.stdout, "left out" in kept.stderr) == ("Saved.\n", True)
    cli("reset", "--closed", status=3)


def test_a_new_setting_needs_only_its_rule(monkeypatch):
    monkeypatch.setitem(POLICY_RULES, "later.depth", SettingRule("integer", 0, 9, default=3, stock=0))
    monkeypatch.setitem(RULES, "later.depth", POLICY_RULES["later.depth"])
    stored = {}
    assert a_snapshot(policy=stored).setting("later.depth") == 3
    reset_to_stock(stored)
    assert a_snapshot(policy=stored).setting("later.depth") == 0
    with pytest.raises(BadValue, match="from 0 to 9"):
        build_policy({"later": {"depth": 10}})


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[31mred\x1b[0m\r\n\tnext\rline", "red\n\tnext\nline"),
        ("\x1b]0;a title\x07\x1b]8;;https://example.com\x1b\\link", "link"),
        ("\x9b2Ja\x08\x00b\x1b", "ab"),
    ],
    ids=["colour", "title and link", "controls"],
)
def test_escape_codes_are_dropped_whole(text, shown):
    assert plain_text(text) == shown
