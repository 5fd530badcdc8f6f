"""The number on screen is the number that fires."""

import pytest

from tests.support.rig import key_of, preset_row, running_rig
from tests.support.work import Work
from tray.demo.harness import PROVIDER, wait_for
from tray.text import short_id


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    entry = {"provider": PROVIDER, "model": "deepseek-flash", "thresholdRatio": 0.6, "retainTokens": 30_000}
    presets = [preset_row("tuned", modelPolicies=[entry]), preset_row("other")]
    with running_rig(tmp_path_factory.mktemp("dsh"), presets) as rig:
        yield rig


def shrinks(rig, session):
    """A summary is written ahead of the trigger, so only a request that is smaller than the last shows it firing."""
    return len(Work(rig, session).shrinks())


def compactions(rig, session):
    return len(Work(rig, session).records)


def assert_fires_at(rig, session, trigger):
    """One token below the trigger the session is left as it is; on it, the next request is smaller."""
    assert rig.cli.session(session)["trigger_tokens"] == trigger
    while (room := trigger * 0.9 - (rig.report(session)["used_tokens"] or 10_000)) > trigger / 20:
        rig.dsh.say(session, tokens=int(min(room, trigger / 6)))
    for total in (trigger - 1, trigger):
        rig.model.reported_total = total
        rig.dsh.say(session)
        assert rig.report(session)["used_tokens"] == total
        assert (shrinks(rig, session), rig.report(session)["last"]) == (0, None)
    rig.model.reported_total = None
    rig.dsh.say(session)
    assert shrinks(rig, session) == 1
    assert rig.model.replies(session)[-1].input_tokens < trigger


@pytest.mark.parametrize(
    ("model", "setting", "trigger", "limited_by"),
    [
        ("deepseek-flash", "default", 678_464, "window"),
        ("deepseek-flash", "100k", 100_000, "setting"),
        ("w64k-r8k", "80%", 43_008, "window"),
        ("w128k-r32k", "80%", 73_728, "window"),
        ("w128k-r8k", "20%", 26_214, "setting"),
    ],
)
def test_fires_on_the_reported_token(rig, model, setting, trigger, limited_by):
    """tests/bridge/policy.test.mjs has the rule's numbers for more windows."""
    session = rig.session(model=model)
    rig.cli("set", setting)
    assert rig.report(session)["limited_by"] == limited_by
    assert_fires_at(rig, session, trigger)


@pytest.mark.parametrize(
    ("model", "setting", "turns", "tokens", "compactions"),
    [("w128k-r32k", "80%", 12, 5_000, 0), ("w128k-r8k", "20%", 19, 2_000, 2)],
)
def test_small_windows_do_not_thrash(rig, model, setting, turns, tokens, compactions):
    rig.cli("set", setting, "--no-compact")
    session = rig.session(turns * tokens, model, turns=turns)
    assert shrinks(rig, session) == compactions


def test_beats_a_model_policy(rig):
    session = rig.dsh.new_session(model="deepseek-flash", preset="tuned")
    assert rig.report(session)["trigger_tokens"] == 600_000
    rig.cli("set", "20%")
    assert_fires_at(rig, session, 200_000)


def test_lowering_compacts_only_the_current_idle_session(rig):
    other, current = rig.session(300_000), rig.session(300_000)
    rig.cli("set", "20%")
    record = rig.wait_for_report(current, just_compacted=True, state="idle")["last"]
    assert (len(rig.summaries(current)), record["cause"], compactions(rig, other)) == (1, "threshold", 0)
    rig.dsh.say(other)
    assert compactions(rig, other) == 1


def test_raising_or_no_compact_compacts_nothing(rig):
    session = rig.session(300_000)
    assert "next step" in rig.cli("set", "20%", "--no-compact").stdout
    rig.cli("set", "25%")
    rig.cli("set", "40%")
    rig.dsh.say(session)
    assert compactions(rig, session) == 0


def test_lowering_mid_turn_compacts_at_the_next_step(rig):
    session = rig.session(300_000)
    with rig.mid_turn(session, "steps=2"):
        rig.cli("set", "20%")
        assert compactions(rig, session) == 0
    ((_, after),) = Work(rig, session).shrinks()
    assert after is rig.model.replies(session)[-2]


def test_a_subagent_takes_its_parents_threshold(rig):
    parent = rig.session()
    rig.cli("set", "30k", "--session", parent)
    seen = {call.session_id for call in rig.model.calls} | {parent}
    rig.dsh.say(parent, "delegate steps=6", tokens=0)
    child = wait_for(lambda: next((call.session_id for call in rig.model.calls if call.session_id not in seen), None))
    wait_for(lambda: len(rig.model.replies(child)) == 7, "the subagent to finish")
    assert rig.summaries(child) == []

    seen.add(child)
    rig.dsh.wait_until_idle(parent)
    rig.model.reported_total, rig.model.delay = 30_000, 0.3
    rig.dsh.send(parent, "delegate steps=6", tokens=12_000)
    child = wait_for(lambda: next((call.session_id for call in rig.model.calls if call.session_id not in seen), None))
    report = rig.report(child)
    assert (report["parent_id"], report["trigger_tokens"], report["threshold"]["owner"]) == (parent, 30_000, parent)
    rig.cli("config", "retain_tokens", "0")
    wait_for(lambda: compactions(rig, child), "the subagent to compact")
    rig.model.reported_total, rig.model.delay = None, 0


def test_the_trigger_holds_in_a_preset_chosen_after_the_session_opened(rig):
    rig.cli("set", "100k")
    session = rig.dsh.new_session(model="deepseek-flash")
    rig.dsh.call("agentPresets/select", agentId=session, agentPreset="other")
    for _ in range(3):
        rig.dsh.say(session, tokens=40_000)
    assert shrinks(rig, session) == 0
    rig.dsh.say(session)
    assert shrinks(rig, session) == 1


def test_two_sessions_of_one_preset_keep_their_own_triggers_while_running_at_once(rig):
    low, high = rig.session(120_000), rig.session(120_000)
    rig.cli("set", "100k", "--session", low, "--no-compact")
    rig.cli("set", "200k", "--session", high)
    with rig.mid_turn(high, "steps=5"):
        rig.dsh.send(low, "steps=5")
        wait_for(lambda: compactions(rig, low))
    rig.dsh.wait_until_idle(low)
    assert (compactions(rig, low), compactions(rig, high)) == (1, 0)


def test_model_thresholds_follow_a_switch(rig):
    rig.cli("set", "40%", "--model", key_of("deepseek-flash"))
    rig.cli("set", "60%", "--model", key_of("deepseek-v4-pro"))
    session = rig.session(450_000, "deepseek-v4-pro")
    assert (rig.cli.session(session)["trigger_tokens"], rig.summaries(session)) == (600_000, [])
    rig.dsh.select_model(session, "deepseek-flash")
    report = rig.cli.session(session)
    assert (report["model"], report["trigger_tokens"], report["threshold"]["scope"]) == (
        "deepseek-flash",
        400_000,
        "model",
    )
    rig.dsh.say(session)
    assert compactions(rig, session) == 1


def test_a_switch_to_a_larger_model_lifts_the_trigger_at_once(rig):
    session = rig.session(140_000, "w200k", turns=2)
    assert rig.report(session)["used_tokens"] > rig.report(session)["trigger_tokens"]
    rig.dsh.select_model(session, "deepseek-flash")
    rig.dsh.say(session)
    assert (rig.report(session)["trigger_tokens"], shrinks(rig, session)) == (678_464, 0)


def test_off_keeps_only_overflow_recovery_and_remembers_the_threshold(rig):
    rig.cli("set", "40%", "--no-compact")
    rig.cli("set", "off")
    session = rig.session(700_000)
    rig.dsh.say(session)
    assert (rig.cli.session(session)["trigger_tokens"], rig.summaries(session)) == (None, [])
    rig.model.windows = {"deepseek-flash": 720_000}
    rig.dsh.say(session, tokens=20_000)
    assert rig.model.replies(session)[-1].input_tokens < 160_000
    assert [(each["cause"], each["ok"]) for each in rig.cli.json("history")][-1] == ("overflow", True)
    assert "overflow recovery" in rig.cli("history").stdout
    rig.cli("set", "on")
    assert rig.report(session)["trigger_tokens"] == 400_000


def test_the_tail_is_kept_and_bounded(rig):
    rig.cli("set", "150k", "--no-compact")
    rig.cli("config", "retain_tokens", "20k")
    session = rig.session(150_000, turns=15)
    rig.dsh.say(session)
    assert (rig.report(session)["retain_tokens"], compactions(rig, session)) == (20_000, 1)
    assert 15_000 < rig.report(session)["last"]["kept_tokens"] <= 25_000
    rig.cli("config", "retain_tokens", "400k")
    assert rig.report(session)["retain_tokens"] == 50_000


def test_says_when_no_threshold_can_fire(rig):
    rig.cli("config", "fit_small_windows", "false")
    report = rig.cli.session(rig.session(model="w64k-r8k"))
    assert (report["trigger_tokens"], report["blocked_by"]) == (None, "no_budget")
    assert "Fit small windows" in report["notes"][0]


def test_reset_leaves_dsh_its_own_numbers(rig):
    session = rig.session(model="w128k-r32k")
    rig.cli("set", "20%", "--session", session)
    rig.cli("reset")
    assert rig.report(session)["trigger_tokens"] == 131_072 - 32_768 - 65_536


def test_off_and_on_leaves_nothing_that_outlasts_a_later_off_for_all(rig):
    unrelated, session = rig.session(), rig.session(120_000)
    rig.cli("set", "off", "--session", unrelated)
    for word in ("off", "on"):
        rig.cli("set", word, "--session", session)
    rig.cli("set", "100k", "--no-compact")
    assert "stays on" not in rig.cli("set", "off").stdout
    rig.dsh.say(session)
    assert compactions(rig, session) == 0
    rig.cli("set", "60%", "--model", key_of("w500k"))
    assert "stays on for one project, model or session" in rig.cli("set", "off").stdout


def test_on_for_a_session_beats_its_models_off(rig):
    session = rig.session(6_000, turns=1)
    rig.cli("set", "40%")
    rig.cli("set", "off", "--model", key_of("deepseek-flash"))
    rig.cli("set", "on", "--session", session)
    assert rig.report(session)["trigger_tokens"] == 400_000


def test_set_reports_a_closed_session_a_short_id_and_a_threshold_that_cannot_fire(rig):
    session = rig.session(6_000, model="w64k-r8k", turns=1)
    assert rig.cli("set", "40%", "--session", "closed").stdout.startswith("Auto-compact 40% (session closed)")
    assert session in rig.cli("set", "50%", "--session", short_id(session)).stdout
    rig.cli("config", "fit_small_windows", "false")
    assert "No threshold can fire" in rig.cli("set", "60%").stderr
