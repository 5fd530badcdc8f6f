"""`status`, and which session a command acts on."""

import re

import pytest

from tests.support.rig import running_rig
from tray.text import short_id

LONG_TITLE = "修复订单导出时的编码问题，并补上回归测试和文档"


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with running_rig(tmp_path_factory.mktemp("dsh")) as rig:
        rig.ids = {}
        for title, folder in (("Shop", "shop"), ("Docs", "shop/docs"), (LONG_TITLE, "shop-two")):
            (rig.folder / folder / "src").mkdir(parents=True)
            request = {"cwd": str(rig.folder / folder), "agentPreset": "standard"}
            session = rig.ids[folder] = rig.dsh.call("session/create", request=request)["sessionId"]
            rig.dsh.rename(session, title)
            for _ in range(3):
                rig.dsh.say(session, tokens=10_000)
        yield rig


@pytest.fixture(autouse=True)
def _default_settings(rig):
    rig.forget_settings()


@pytest.mark.parametrize(
    ("folder", "used"),
    [
        ("shop", "shop"),
        ("shop/src", "shop"),
        ("shop/docs/src", "shop/docs"),
        ("shop-two", "shop-two"),
        ("", "shop-two"),
    ],
)
def test_a_command_uses_the_session_of_its_folder_or_else_the_current_one(rig, folder, used):
    done = rig.cli("keep", "Use tabs.", cwd=rig.folder / folder)
    assert [key for key, each in rig.ids.items() if rig.cli.session(each)["kept_notes"]] == [used]
    assert f"({short_id(rig.ids[used])} · {rig.folder / used})" in done.stderr
    [marked, _] = [row for row in rig.cli("status", cwd=rig.folder / folder).stdout.splitlines() if row[:1] == "*"]
    assert short_id(rig.ids[used]) in marked


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("keep", 0),
        ("cancel", 0),
        ("draft --discard", 0),
        ("checkpoint", 1),
        ("undo", 1),
        ("recall tabs --json", 0),
        ("advise --json", 0),
        ("context --json", 0),
        ("put-away --take-back", 1),
        ("test-summariser", 0),
    ],
)
def test_the_session_is_named_apart_from_the_result(rig, command, status):
    done = rig.cli(*command.split(), status=status, cwd=rig.folder / "shop")
    assert (done.stderr.startswith('Session: "Shop" ('), "Session: " in done.stdout) == (True, False)


def test_a_session_that_is_named_wins_over_the_folder(rig):
    done = rig.cli("keep", "Use tabs.", "--session", short_id(rig.ids["shop/docs"]), cwd=rig.folder / "shop")
    assert (done.stderr.startswith('Session: "Docs"'), rig.cli.session(rig.ids["shop"])["kept_notes"]) == (True, "")


def test_a_row_for_each_session_has_the_percent_at_which_it_fires(rig):
    rig.cli("set", "300k")
    rig.cli("set", "80%", "--session", rig.ids["shop"])
    rig.cli("set", "off", "--session", rig.ids["shop/docs"])
    lines = rig.cli("status", cwd=rig.folder / "shop-two").stdout.splitlines()
    rows = {key: next(line for line in lines if short_id(each) in line) for key, each in rig.ids.items()}
    assert lines[0] == "Auto-compact 30%"
    assert [re.split(r"  +", row)[-2] for row in rows.values()] == ["678K (68%)", "off", "300K (30%)"]
    assert "修复订单导出时的编码问题，并…" in rows["shop-two"]
    [limit] = [line for line in lines[lines.index(rows["shop"]) + 1 :] if "68%" in line]
    assert limit.startswith(f"- {short_id(rig.ids['shop'])}: ")


def test_a_warning_for_every_session_is_said_once(rig):
    rig.cli("config", "summary.fallbacks", "gone/model")
    assert rig.cli("status").stdout.count("gone/model") == 1


def test_warnings_come_below_the_rows_and_before_the_quiet_notes(rig):
    rig.write_policy()
    rig.home.policy_file.write_text("{", encoding="utf-8")
    warning, quiet = rig.cli("status").stdout.split("\n\n")[-1].splitlines()[:2]
    assert (warning[:2], "policy.json" in warning, quiet[:2]) == ("! ", True, "- ")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_detail_is_of_one_session_and_in_plain_words(rig, language):
    session = rig.ids["shop"]
    rig.cli("config", "language", language)
    rig.cli("set", "300k", "--session", session)
    detail = rig.cli("status", "--session", short_id(session)).stdout
    assert detail.startswith(f"Shop  ({session})\n")
    assert re.search(r"300,000 tokens.*30%", detail)
    assert re.findall(r"Docs|\bnodes\b|\bseq\b", detail) == []
    assert [each["id"] for each in rig.cli.json("status", "--session", session)["sessions"]] == [session]
    rig.cli("status", "--session", "nobody", status=2)
