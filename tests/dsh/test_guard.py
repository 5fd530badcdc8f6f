"""The guard, pre-warming and the report, with the seq limits set low."""

import json
import time
from contextlib import contextmanager

import pytest

from tests.support.cli import next_line, terminate
from tests.support.rig import plugin_row
from tray.demo.harness import wait_for


def limit(rig, **settings):
    guard = {"warn_seq": 40, "danger_seq": 60, "min_growth_seq": 30, "cooldown_ms": 0, "poll_ms": 200} | settings
    rig.home.policy_file.write_text(json.dumps({"version": 1, "guard": guard}))


@contextmanager
def watching(rig):
    """Yields a list that holds the guard's output afterwards."""
    watcher, lines = rig.cli.start("watch"), []
    try:
        lines.append(next_line(watcher.stdout))
        yield lines
    finally:
        lines += terminate(watcher).stdout.splitlines()


def reopen(rig, session):
    rig.restart()
    rig.dsh.open_session(session)
    return rig.wait_for_report(session, resumed=True)


def let_the_guard_look(rig, session):
    """Long enough for the guard to find a new DSH, and to act on it if it meant to."""
    time.sleep(2)
    return rig.cli.session(session)


def test_restarts_compact_a_cold_session_exactly_once(own_rig):
    rig = own_rig
    session = rig.session(80_000, title="secret title", turns=8)
    replies = len(rig.model.replies(session))
    rig.dsh.stop()
    limit(rig)
    with watching(rig) as printed:
        assert "already" in rig.cli("watch", status=1).stderr
        reopen(rig, session)
        assert rig.wait_for_report(session, just_compacted=True, state="idle")["last"]["cause"] == "guard"
        assert len(rig.model.replies(session)) == replies
        assert let_the_guard_look(rig, session)["guard"] == {"attempts": 1, "reason": "no_growth"}
        reopen(rig, session)
        assert let_the_guard_look(rig, session)["guard"] == {"attempts": 0, "reason": "no_growth"}
        rig.dsh.say(session)
    with watching(rig):
        reopen(rig, session)
        assert let_the_guard_look(rig, session)["guard"]["reason"] == "no_growth"
    assert len(rig.summaries(session)) == 1
    assert sum("compaction (guard)" in line for line in printed) == 1
    assert "secret title" not in "".join(printed)


def test_growth_compacts_an_idle_session_and_never_a_running_one(own_rig):
    rig = own_rig
    limit(rig)
    session = rig.session(20_000, turns=1)
    with watching(rig):
        rig.dsh.say(session, "steps=12")
        rig.wait_for_report(session, just_compacted=True, state="idle")
        kinds = [call.compaction for call in rig.model.calls]
        assert kinds == [False] * 14 + [True]
        rig.dsh.say(session)
        report = let_the_guard_look(rig, session)
    assert (report["level"], report["guard"]) == ("danger", {"attempts": 1, "reason": "no_growth"})
    assert len(rig.summaries(session)) == 1


def test_observing_warns_and_off_is_left_alone(own_rig):
    rig = own_rig
    limit(rig, enabled=False)
    session = rig.session(80_000, turns=8)
    with watching(rig) as printed:
        assert let_the_guard_look(rig, session)["guard"]["reason"] == "observing"
        rig.cli("set", "off")
        rig.cli("config", "guard.enabled", "true")
        assert let_the_guard_look(rig, session)["guard"]["reason"] == "off"
    assert sum("only observes" in line for line in printed) == 1
    rig.cli("set", "on")
    assert (rig.cli.session(session)["guard"]["reason"], rig.summaries(session)) == ("not_running", [])


def test_the_guard_goes_on_without_a_summary_that_hangs(own_rig):
    rig = own_rig
    session = rig.session(80_000, turns=8)
    limit(rig, compaction_timeout_ms=500)
    rig.model.summarising.clear()
    with watching(rig):
        rig.wait_for_report(session, just_compacted=True, state="idle")
    (record,) = rig.cli.json("history")
    assert (record["cause"], record["method"], record["summary_error"]) == ("guard", "outline", "TIMEOUT")
    rig.dsh.say(session)
    assert rig.model.replies(session)[-1].input_tokens < 50_000


@pytest.mark.parametrize("prewarm", [True, False])
def test_prewarming_measures_on_opening(own_rig, prewarm):
    rig = own_rig
    session = rig.session(30_000)
    rig.cli("config", "guard.prewarm", prewarm)
    reopen(rig, session)
    report = rig.cli.session(session)
    assert (report["warm"], report["estimated"], report["pre_step_ms"]) == (prewarm, not prewarm, None)
    assert 30_000 < report["used_tokens"] < 45_000
    rig.dsh.say(session)
    report = rig.cli.session(session)
    assert report["warm"]
    assert report["pre_step_ms"] >= 0


def test_rescue_status_answers_and_gives_way_to_a_later_plugin(own_rig):
    rig = own_rig
    session = rig.session(10_000, title="secret title", turns=1)

    def rescue():
        return ((rig.dsh.command(session, "/rescue status") or {}).get("result") or {}).get("text")

    text = wait_for(rescue, "the command")
    assert f"{session} (this session) · seq " in text
    assert "normal · warm · first step after " in text
    assert "secret title" not in text
    with rig.home.patch_file.open("a", encoding="utf-8") as patch:
        patch.write(f"- {json.dumps(plugin_row(rig.folder, 'rescuer'))}\n")
    wait_for(lambda: rescue() == "the other plugin", "the other plugin to own the name")
    rig.restart()
    time.sleep(3)
    assert rescue() == "the other plugin"
    assert rig.cli.json("status")["problems"] == []
