"""Whatever goes wrong around the bridge, DSH's turns go on and the user is told."""

import json
import re

import pytest

from tests.support.rig import key_of, plugin_row, preset_row, running_rig
from tests.support.summaries import GOOD_SUMMARIES
from tests.support.work import Work
from tray.demo.harness import wait_for
from tray.demo.model import Answer


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dsh")
    with running_rig(folder, [plugin_row(folder, "meddler"), preset_row("manual", auto=False)]) as rig:
        yield rig


@pytest.fixture
def meddle(rig):
    sessions = []

    def run(session, what):
        sessions.append(session)
        assert rig.dsh.command(session, f"/meddle {what}")["result"]["kind"] == "success"

    yield run
    run(sessions[0], "mend")


@pytest.fixture
def own_meddled_rig(tmp_path):
    with running_rig(tmp_path, [plugin_row(tmp_path, "meddler")]) as rig:
        yield rig


def shown(rig, session):
    status = rig.cli.json("status")
    return " ".join(status["problems"] + next(each for each in status["sessions"] if each["id"] == session)["notes"])


@pytest.mark.parametrize("what", ["projections", "presets", "events"])
def test_an_exception_in_the_bridge_leaves_stock_behaviour(rig, meddle, what):
    session = rig.session(120_000)
    rig.cli("set", "100k", "--no-compact")
    meddle(session, what)
    rig.dsh.say(session, "steps=2")
    assert (Work(rig, session).shrinks(), rig.cli.session(session)["trigger_tokens"]) == ([], None)
    assert "DSH compacts it by its own settings" in shown(rig, session)
    assert "Unavailable in this DSH" in shown(rig, session)
    rig.dsh.say(rig.dsh.new_session())
    meddle(session, "mend")
    rig.dsh.say(session)
    assert len(Work(rig, session).records) == 1


def test_a_failing_meter_costs_no_turn_and_no_compaction(rig, meddle):
    session = rig.session(120_000)
    rig.cli("set", "100k", "--no-compact")
    meddle(session, "meter")
    rig.dsh.say(session, "steps=2")
    assert len(Work(rig, session).shrinks()) == 1
    assert "usage" in shown(rig, session)
    assert rig.cli.json("history")[-1]["session_id"] == session


def test_reports_leave_a_slow_meter_alone_during_a_turn_and_show_each_steps_size(rig, meddle):
    def size():
        return json.loads(rig.dsh.command(session, "/meddle size")["result"]["text"])

    session = rig.session(60_000)
    rig.report(session)
    meddle(session, "slowMeter")
    rig.dsh.say(session)
    rig.report(session)
    measurements, replies, sizes = size()["bridgeMeasurements"], len(rig.model.replies(session)), []
    with rig.mid_turn(session, "steps=4"):
        for step in range(1, 5):
            wait_for(lambda: len(rig.model.replies(session)) == replies + step, "the next step")  # noqa: B023
            sizes.append((rig.report(session)["used_tokens"], size()["tokens"]))
            rig.model.replying.set()
            rig.model.replying.clear()
        assert size()["bridgeMeasurements"] == measurements + 4  # one before each step, in place of DSH's own
    # The first step is measured before its prompt is added.
    assert [shown for shown, _ in sizes[1:]] == sorted({metered for _, metered in sizes[1:]})


def test_doctor_names_a_listeners_error_after_it_has_passed(rig, meddle):
    session, other = rig.session(), rig.session()
    meddle(session, "events")
    rig.dsh.say(session)
    rig.dsh.say(other)
    assert (rig.report(session)["blocked_by"], rig.report(other)["blocked_by"]) == ("fault", None)
    meddle(session, "mend")
    rig.dsh.say(session)
    assert rig.report(session)["blocked_by"] is None
    printed = rig.cli("doctor").stdout
    assert re.search(r"ERR_ASSERTION.*dsh/log-facts\.mjs:\d+", printed), printed
    assert "private" not in printed


def test_a_model_lookup_that_hangs_holds_up_no_step_and_no_frame(own_meddled_rig):
    rig = own_meddled_rig
    rig.write_policy(threshold={"tokens": 40_000}, summary={"model": key_of("deepseek-v4-pro")})
    work = Work.start(rig)
    work.say()
    rig.dsh.command(work.id, "/meddle lookup")
    work.grow_to(34_000)
    work.wait_for(ahead="ready", trigger_tokens=40_000)
    work.grow_to(42_000)
    assert [(each["ok"], each["summariser"]) for each in work.records] == [(True, key_of("deepseek-v4-pro"))]
    unknown = rig.session(model="w200k")
    assert rig.report(unknown)["blocked_by"] == "no_window"


def test_a_number_that_is_not_finite_never_reaches_dsh(rig, meddle):
    work = Work.start(rig, model="w128k-r32k")
    meddle(work.id, "nan")
    work.grow_to(36_000)
    work.say()
    assert (work.report["blocked_by"], len(work.written)) == ("fault", 1)  # at DSH's own 32,768


@pytest.mark.parametrize("patches", [["transcript"], ["transcript", "engine"]], ids=["summarize", "whole engine"])
def test_a_template_leaves_another_engines_request_alone(rig, meddle, patches):
    rig.write_policy(summary={"template": "terse"})
    work = Work.start(rig)
    work.grow_to(30_000)
    for what in patches:
        meddle(work.id, what)
    assert work.compact()["status"] == "done"
    (call,) = work.summaries
    assert f"middle-of-{work.files[0]}" in call.text
    assert "Stop working on the task" not in call.text


def test_an_engine_that_does_not_come_to_the_bridge_at_the_trigger_is_reported(rig, meddle):
    work = Work.start(rig, 20_000)
    work.say()
    meddle(work.id, "silence")
    work.grow_to(25_000)
    assert (work.records, "firing" in rig.bridge("GET", "/v1/state")["process"]["faults"]) == ([], True)
    assert "Unavailable in this DSH" in shown(rig, work.id)
    meddle(work.id, "mend")
    work.say()
    assert (len(work.records), "firing" in rig.bridge("GET", "/v1/state")["process"]["faults"]) == (1, False)


def test_a_summary_is_judged_by_the_instruction_that_another_plugin_sends(rig, meddle):
    work = Work.start(rig)
    work.grow_to(30_000)
    meddle(work.id, "instruction")
    rig.model.next_summaries = [Answer(GOOD_SUMMARIES["prose for a custom template"][1])]
    record = work.compact()["record"]
    assert (record["ok"], record["attempts"], work.summaries[0].last_text.endswith("one paragraph.")) == (True, 1, True)


def test_the_summarisers_test_needs_no_stand_in_for_a_session(rig, meddle):
    meddle(rig.session(), "trueAgent")
    assert rig.bridge("POST", "/v1/summariser/test", {})["ok"]


def test_a_model_without_a_window(rig, meddle):
    session = rig.session(30_000)
    meddle(session, "window")
    rig.dsh.say(session)
    report = rig.cli.session(session)
    assert (report["window_tokens"], report["trigger_tokens"]) == (None, None)
    assert "does not know the window of deepseek-flash" in report["notes"][0]


def test_a_foreign_engine_is_named_and_left_alone(rig, meddle):
    session = rig.session(120_000)
    meddle(session, "engine")
    rig.cli("set", "100k")
    rig.dsh.say(session)
    assert (Work(rig, session).shrinks(), rig.cli.session(session)["trigger_tokens"]) == ([], None)
    assert "cannot be promised" in shown(rig, session)
    assert "replaced or patched" in rig.cli("doctor").stdout
    assert "→" in rig.cli("now").stdout


def test_a_preset_with_auto_off(rig):
    session = rig.dsh.new_session(preset="manual")
    assert rig.cli.session(session)["trigger_tokens"] is None
    assert "auto: false" in shown(rig, session)


BROKEN_POLICIES = {
    "": "is empty",
    '{"version": 1, "threshold": {"perc': "not valid JSON at line 1",
    '{"version": 1, "threshold": {"percent": "20"}}': "threshold.percent must be a whole number from 20 to 80",
    '{"version": 1, "threshold": {"percent": 5}}': "from 20 to 80, not 5",
    '{"version": 2, "threshold": {"percent": 20}}': "newer version",
    json.dumps({"threshold": {"percent": 20}, "padding": "x" * 2**20}): "larger than the limit",
}


@pytest.mark.parametrize("text", BROKEN_POLICIES, ids=range(len(BROKEN_POLICIES)))
def test_a_broken_policy_leaves_the_last_good_one_in_force(rig, text):
    session = rig.session()
    rig.cli("set", "30%")
    rig.home.policy_file.write_text(text)
    rig.dsh.say(session)
    assert rig.cli.session(session)["trigger_tokens"] == 300_000
    assert "policy.json" in shown(rig, session)
    assert BROKEN_POLICIES[text] in shown(rig, session)
    assert BROKEN_POLICIES[text] in rig.cli("doctor", status=1).stdout


def test_an_editors_change_applies_and_outlasts_a_later_mistake_and_a_restart(own_rig):
    rig = own_rig
    session = rig.session()
    rig.home.policy_file.write_bytes(b'\xef\xbb\xbf{\r\n  "threshold": {"percent": 35.0}\r\n}\r\n')
    rig.wait_for_report(session, trigger_tokens=350_000)
    rig.home.policy_file.write_text("{")
    rig.restart()
    assert rig.report(rig.session())["trigger_tokens"] == 350_000


def test_a_dsh_without_a_settings_service_still_fires(tmp_path):
    with running_rig(tmp_path, [{"id": "settings", "disabled": True}]) as rig:
        rig.cli("set", "100k")
        session = rig.session(120_000)
        rig.dsh.say(session)
        assert len(Work(rig, session).records) == 1
        assert "Unavailable in this DSH: following DSH's language" in shown(rig, session)
