"""What `status`, `history`, `set`, `watch` and `doctor` say of a real DSH, and which session they mean."""

import json
import re

import pytest

from tests.support.cli import next_line
from tests.support.rig import key_of
from tray.demo.harness import wait_for

WORDS = {
    "en": ["preparing summary", "summary ready", "never used", "summary, made ahead", "the agent waited"],
    "zh": ["摘要准备中", "摘要已就绪", "未采用", "摘要（提前生成）", "智能体等待"],
}


def current_id(rig):
    return next((each["id"] for each in rig.cli.json("status")["sessions"] if each["current"]), None)


def block_of(rig, session):
    return rig.cli("status", "--session", session).stdout


def work_until(rig, session, reached):
    for _ in range(30):
        rig.dsh.say(session, "read=1000,3000")
        if reached(rig.report(session)):
            return
    pytest.fail(f"the session never got there: {rig.report(session)}")


@pytest.mark.parametrize("language", WORDS)
def test_a_summary_written_ahead_shows_from_start_to_end(rig, language):
    preparing, ready, unused, made_ahead, waited = WORDS[language]
    rig.cli("config", "language", language)
    session = rig.dsh.new_session(f"Ahead {language}", "w200k")
    rig.cli("set", "60k", "--session", session)
    rig.model.summarising.clear()
    work_until(rig, session, lambda report: report["used_tokens"] > 50_000)
    rig.wait_for_report(session, ahead="preparing")
    assert preparing in block_of(rig, session)
    rig.model.summarising.set()
    rig.wait_for_report(session, ahead="ready")
    assert (ready in block_of(rig, session), rig.cli.session(session)["ahead"]) == (True, "ready")

    rig.cli("config", "summary.template", "handoff")
    rig.dsh.say(session)
    rig.wait_for_report(session, ahead="ready")
    work_until(rig, session, lambda report: report["last"])
    rows = [row for row in rig.cli("history").stdout.splitlines() if f"Ahead {language}" in row]
    assert [(made_ahead in row, unused in row) for row in rows] == [(True, True), (True, False)]
    assert waited in block_of(rig, session)
    dropped = json.loads(rig.cli("history", "--unused", "--json").stdout)[-1]
    assert dropped["usage"]["output_tokens"] == rig.summaries(session)[0].output_tokens
    [record] = [each for each in rig.cli.json("history") if each["session_id"] == session]
    assert (record["method"], record["ahead"], type(record["waited_ms"])) == ("summary", True, int)


def test_a_missing_fallback_and_a_providers_lower_window_are_told(rig):
    session = rig.dsh.new_session(None, "w500k")
    assert "gone/model" in rig.cli("config", "summary.fallbacks", f"gone/model,{key_of('w200k')}").stderr
    rig.model.windows["w500k"] = 40_000
    rig.dsh.say(session, "read=9000,9000,9000,9000,9000")
    report, block = rig.cli.session(session), block_of(rig, session)
    assert report["summariser"]["missing_fallbacks"] == ["gone/model"]
    assert 40_000 <= report["refused_at_tokens"] < 52_000
    assert ("gone/model" in block, "refused" in block) == (True, True)


def test_commands_follow_the_user_and_not_the_work(rig):
    working, typed = rig.session(2_000, turns=1), rig.session(2_000, turns=1)
    with rig.mid_turn(working, "read=2000,500"):
        rig.dsh.send(typed)
        rig.wait_for_report(typed, state="running")
    rig.dsh.wait_until_idle(typed)
    rig.dsh.rename(working, "Renamed in the background")
    assert current_id(rig) == typed
    rig.bridge("PUT", f"/v1/sessions/{working}/viewed", {"viewing": True})
    assert current_id(rig) == working
    rig.dsh.archive(working)
    wait_for(lambda: current_id(rig) == typed, "the archived session to stop being current")
    rig.write_policy(guard={"warn_seq": 1, "min_growth_seq": 1})
    assert [rig.cli.session(each)["guard"]["reason"] for each in (working, typed)] == ["archived", "not_running"]


def test_app_and_bridge_go_back_to_the_last_good_policy_after_a_gap_and_a_typo(rig):
    session = rig.session(2_000, turns=1)
    rig.cli("set", "60k")
    rig.forget_settings()
    rig.home.policy_file.write_text('{"threshold": {"tokens": 45000},}')
    rig.wait_for_report(session, trigger_tokens=60_000)
    assert rig.cli.json("status")["threshold"]["tokens"] == 60_000


def test_set_for_another_model_says_nothing_of_the_current_session(rig):
    rig.session(2_000, turns=1)
    own = rig.cli("set", "80%", "--model", key_of("deepseek-flash")).stdout
    assert "68%" in own
    other = key_of("w200k")
    assert rig.cli("set", "80%", "--model", other).stdout == f"Auto-compact 80% (model {other})\n"


def test_reset_closed_clears_only_what_no_open_session_uses(rig):
    session = rig.session()
    dead = {f"dead-{n}": {"enabled": False, "why": "x" * 60} for n in range(12_000)}
    rig.write_policy(sessions=dead | {session: {"percent": 30}}, notes={"dead-1": "x", "old": "x", session: "mine"})
    assert "12,001 closed sessions" in rig.cli("reset", "--closed").stdout
    report = rig.cli.session(session)
    assert (report["threshold"]["percent"], report["kept_notes"]) == (30, "mine")


def test_watch_ends_on_a_broken_pipe_and_frees_the_guard(rig):
    with rig.cli.start("watch") as watcher:
        try:
            next_line(watcher.stdout)
            assert rig.cli.json("status")["guard_running"]
            watcher.stdout.close()
            rig.session()
            assert (watcher.wait(60), "Traceback" in watcher.stderr.read()) == (1, False)
        finally:
            watcher.kill()
    assert not rig.cli.json("status")["guard_running"]


@pytest.mark.parametrize(("language", "passed", "own_entry"), [("en", "ok", False), ("zh", "正常", True)])
def test_doctor_live_tries_each_part_and_leaves_no_trace(rig, language, passed, own_entry):
    rig.cli("config", "language", language)
    rig.cli("set", "40%")
    rig.session(2_000, title="secret title", turns=1)
    if own_entry:
        everyone = rig.bridge("GET", "/v1/state")["sessions"]
        rig.write_policy(sessions={each["id"]: {"enabled": False, "why": "mine"} for each in everyone})
    before, calls = json.loads(rig.home.policy_file.read_bytes()), len(rig.model.calls)
    report = rig.cli("doctor", "--live").stdout
    system, bridge, engine, setting, _notification, login = report.splitlines()[-6:]
    assert [re.split(r"\s", line)[0] for line in (system, bridge, engine, setting, login)] == [passed] * 5
    assert (json.loads(rig.home.policy_file.read_bytes()), len(rig.model.calls)) == (before, calls)
    assert ("secret title" in report, rig.address()["token"] in report) == (False, False)
