"""Compact now, the summariser, the pause, the result and undo."""

import signal
import sys

import pytest

from resources import BRIDGE
from tests.support.cli import finish, next_line
from tests.support.rig import key_of
from tests.support.work import Work, edit_policy, small_reads
from tray.demo.harness import wait_for

NATIVE = "You are now acting as a compaction engine"


def test_now_prints_before_and_after(rig):
    session = rig.session(120_000)
    before = rig.report(session)["used_tokens"]
    printed = rig.cli("now", "--no-tail").stdout
    report = rig.cli.session(session)
    assert printed.startswith(f"{before:,} → ≈{report['used_tokens']:,} tokens")
    assert (len(rig.summaries(session)), report["last"]["cause"]) == (1, "manual")
    assert report["nodes"] == 3
    assert report["used_tokens"] < before / 4
    assert rig.model.summary in rig.cli("checkpoint").stdout


def test_now_twice_in_a_row_makes_one_summary(rig):
    session = rig.session(60_000)
    rig.cli("now")
    assert "nothing to compact" in rig.cli("now").stdout
    assert len(rig.summaries(session)) == 1


def test_now_on_a_new_or_unknown_session(rig):
    session = rig.session()
    assert "nothing to compact" in rig.cli("now").stdout
    assert "no checkpoint" in rig.cli("checkpoint", status=1).stderr
    assert "No turn yet" in rig.cli.session(session)["notes"][0]
    assert '"nope"' in rig.cli("now", "--session", "nope", status=2).stderr


def test_two_requests_while_running_are_one_compaction_after_the_turn(rig):
    session = rig.session(60_000)
    with rig.mid_turn(session, "steps=2"):
        requests = [rig.cli.start("now"), rig.cli.start("now")]
        assert all(
            "when its turn ends" in next_line(request.stderr) + next_line(request.stderr) for request in requests
        )
        rig.wait_for_report(session, queued=True)
    first, second = (finish(request).stdout for request in requests)
    assert "→" in first + second
    kinds = [call.compaction for call in rig.model.calls if call.session_id == session]
    assert (kinds.count(True), kinds[-4:]) == (1, [False, False, False, True])


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("how", ["SIGINT", "SIGHUP"])
def test_ctrl_c_or_closing_the_terminal_cancels_a_queued_compaction(rig, how):
    session = rig.session(60_000)
    with rig.mid_turn(session):
        request = rig.cli.start("now")
        rig.wait_for_report(session, queued=True)
        request.send_signal(signal.Signals[how])
        finish(request, status=1)
        rig.wait_for_report(session, queued=False)
    rig.dsh.say(session)
    assert rig.summaries(session) == []


@pytest.mark.parametrize("command", ["now", "undo", "checkpoint", "advise"])
def test_an_empty_session_id_is_not_the_current_session(rig, command):
    session = rig.session(60_000)
    rig.cli(command, "--session", "", status=2)
    assert rig.summaries(session) == []


@pytest.mark.parametrize("template", ["native", "default", "terse", "handoff", "custom"])
def test_templates_reach_every_kind_of_summary(rig, template):
    notes = '- always keep "ports" & <ids> $1 保留'
    rig.cli("config", "summary.prompt", notes)
    rig.cli("config", "summary.template", template)
    rig.cli("config", "summary.model", key_of("deepseek-v4-pro"))
    session = rig.session(30_000, turns=2)
    rig.cli("now")
    rig.dsh.say(session, tokens=20_000)
    assert rig.dsh.command(session, "/compact")["result"]["kind"] == "success"
    rig.cli("set", "60k", "--session", session)
    while rig.report(session)["used_tokens"] < 48_000:
        rig.dsh.say(session, tokens=8_000)
    rig.wait_for_report(session, ahead="ready")
    calls = rig.summaries(session)
    assert len(calls) == 3
    assert {call.model for call in calls} == {"deepseek-v4-pro"}
    for text in (call.last_text for call in calls):
        assert (NATIVE in text) == (template in ("native", "default"))
        assert text.endswith(notes) == (template in ("default", "custom"))
        if template in ("terse", "handoff"):
            assert (BRIDGE / "prompts" / f"{template}.md").read_text(encoding="utf-8").strip() in text


def test_a_summariser_that_has_gone_gives_way_to_the_sessions_own(rig):
    session = rig.session(30_000)
    assert "does not offer" in rig.cli("config", "summary.model", key_of("retired")).stderr
    rig.cli("now")
    assert rig.summaries(session)[0].model == "deepseek-flash"
    assert "does not offer" in rig.cli.session(session)["notes"][0]


def test_warns_of_a_summariser_too_small_for_the_trigger(rig):
    rig.session()
    assert "200K window" in rig.cli("config", "summary.model", key_of("w200k")).stderr


@pytest.mark.parametrize("mid_turn", [False, True])
def test_undo_gives_a_copy_with_the_whole_context(rig, mid_turn):
    session = rig.session(240_000, title='<b>&"x"')
    full = rig.model.replies(session)[-1].input_tokens
    rig.cli("set", "20%", "--no-compact")
    rig.dsh.say(session, "steps=1") if mid_turn else rig.cli("now")
    original = rig.report(session)

    printed = rig.cli("undo").stdout
    copy = printed.splitlines()[-1]
    assert "later turns stay in the original" in printed
    assert [each["id"] for each in rig.cli.json("status")["sessions"] if each["current"]] == [session]
    rig.dsh.say(copy)
    assert rig.cli.session(copy)["current"]
    assert rig.model.replies(copy)[0].input_tokens >= full
    report = rig.cli.session(copy)
    assert report["title"].startswith("[Restored ")
    assert report["title"].endswith('] <b>&"x"')
    assert (report["trigger_tokens"], report["parent_id"], rig.summaries(copy)) == (None, None, [])
    assert rig.report(session) == original
    assert "no compaction to restore" in rig.cli("undo", "--session", copy, status=1).stderr


def test_the_forecast_needs_three_turns_of_growth(rig):
    session = rig.session(60_000, turns=3)
    rig.cli("set", "200k")
    assert rig.cli.session(session)["turns_to_go"] is None
    rig.dsh.say(session, tokens=20_000)
    wait_for(lambda: rig.cli.session(session)["turns_to_go"])
    assert "about 6 turns to go" in rig.cli("status", "--session", session).stdout


def test_the_size_is_an_estimate_until_the_next_reply_and_fires_nothing(rig):
    """DSH's meter takes Chinese for less than half of its real size."""
    session = rig.session()
    for _ in range(6):
        rig.dsh.say(session, "压缩" * 18_000)
    rig.cli("set", "100k")
    report = rig.wait_for_report(session, just_compacted=True, state="idle")
    assert report["estimated"]
    assert report["used_tokens"] == report["last"]["after_tokens"] < 60_000
    rig.dsh.say(session)
    assert report["used_tokens"] == pytest.approx(rig.model.replies(session)[-1].input_tokens, rel=0.1)
    assert (rig.report(session)["estimated"], len(Work(rig, session).records)) == (False, 1)


def test_a_session_that_cannot_get_below_its_trigger_is_not_compacted_at_each_step(rig):
    work = Work.start(rig, 20_000)
    edit_policy(rig, notes={work.id: "记住这条规则。" * 2_800})
    work.say(small_reads(24, files=1))
    assert (work.report["breaker"]["reason"], work.summaries) == ("ineffective", [])
    assert 2 <= len(work.records) <= 6
    work.set_threshold(tokens=100_000)
    assert work.report["breaker"] is None


@pytest.mark.parametrize("threshold", ["on", "off"])
def test_a_session_too_large_for_its_new_model_goes_on_with_no_summary(rig, threshold):
    session = rig.session(291_000)
    rig.model.windows = {"w200k": 200_000}
    rig.cli("set", threshold)
    rig.dsh.select_model(session, "w200k")
    rig.dsh.say(session)
    record = rig.report(session)["last"]
    assert (record["cause"], record["method"]) == ("threshold" if threshold == "on" else "overflow", "outline")
    assert (rig.model.replies(session)[-1].status, rig.summaries(session)) == (200, [])
