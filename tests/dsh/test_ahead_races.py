"""What the user can do while a summary is on its way or ready. Nothing is lost, and nothing is made twice."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.ahead import STATES, TRIGGER, check_dropped, finish, the_compaction, with_summary
from tests.support.rig import key_of
from tests.support.work import edit_policy
from tray.demo.harness import wait_for

in_each_state = pytest.mark.parametrize("state", STATES)


@in_each_state
def test_stop_leaves_the_summary(rig, state):
    work = with_summary(rig, state)
    with rig.mid_turn(work.id):
        rig.dsh.stop_turn(work.id)
        work.wait_until_idle()
    assert work.report["ahead"] == state
    assert [finish(work)[1]] == work.summaries


def test_stop_while_the_turn_waits_for_the_summary(rig):
    work = with_summary(rig, "preparing")
    work.send(work.reads_to(TRIGGER + 2_000))
    work.wait_for(state="compacting")
    rig.dsh.stop_turn(work.id)
    assert work.wait_for(state="idle")["breaker"] is None
    assert work.checkpoint is None
    rig.model.summarising.set()
    work.say()
    assert [the_compaction(work)[1]] == work.written


@in_each_state
def test_typing_compact_uses_the_summary(rig, state):
    work = with_summary(rig, state)
    work.grow_to(TRIGGER - 4_000)
    with ThreadPoolExecutor() as pool:
        typed = pool.submit(work.type_compact)
        if state == "preparing":
            work.wait_for(state="compacting")
        rig.model.summarising.set()
    assert typed.result()["kind"] == "success"
    work.say()
    record, used = the_compaction(work)
    assert (record["cause"], work.written, work.report["ahead"]) == ("manual", [used], None)


@in_each_state
def test_switching_model(rig, state):
    work = with_summary(rig, state)
    rig.dsh.select_model(work.id, "w200k")
    assert work.say().model == "w200k"
    used = finish(work)[1]
    if used is not work.summaries[0]:
        check_dropped(work, state)


@in_each_state
def test_switching_to_a_model_whose_trigger_is_below_the_usage(rig, state):
    work = with_summary(rig, state)
    rig.model.windows = {"w64k-r8k": 65_536}
    rig.dsh.select_model(work.id, "w64k-r8k")
    work.wait_for(trigger_tokens=43_008)
    rig.model.summarising.set()
    request = work.say()
    assert (request.model, request.input_tokens < 43_008) == ("w64k-r8k", True)
    the_compaction(work)
    assert len(work.written) == 1 + len([line for line in work.unused if line["usage"]["output_tokens"]])


@in_each_state
def test_a_fork_has_the_whole_history_and_a_summary_of_its_own(rig, state):
    work = with_summary(rig, state)
    fork = work.fork()
    assert work.whole_in(fork.say()) == work.files
    assert [finish(work)[1]] == work.summaries
    assert [finish(fork)[1]] == fork.summaries


@in_each_state
def test_archiving(rig, state):
    work = with_summary(rig, state)
    rig.dsh.archive(work.id)
    work.wait_for(archived=True)
    rig.model.summarising.set()
    wait_for(lambda: work.report["ahead"] != "preparing", "the summary to end")
    assert (work.records, work.checkpoint) == ([], None)
    rig.dsh.unarchive(work.id)
    finish(work)
    assert len(work.written) == 1 + len([line for line in work.unused if line["usage"]["output_tokens"]])


@in_each_state
@pytest.mark.parametrize("threshold", [{"tokens": 400_000}, {"enabled": False}], ids=["far up", "off"])
def test_a_threshold_out_of_reach_drops_the_summary(rig, state, threshold):
    work = with_summary(rig, state)
    work.set_threshold(**threshold)
    check_dropped(work, state)
    assert work.report["ahead"] is None
    assert work.whole_in(work.grow_to(TRIGGER + 5_000)) == work.files
    assert (len(work.summaries), work.records) == (1, [])


@in_each_state
@pytest.mark.parametrize("trigger", [62_000, 55_000], ids=["up", "down"])
def test_a_threshold_within_reach_keeps_the_summary_and_fires_where_it_says(rig, state, trigger):
    work = with_summary(rig, state)
    work.set_threshold(tokens=trigger)
    if trigger > TRIGGER:
        work.grow_to(TRIGGER - 3_000)
        rig.model.reported_total = trigger - 1
        work.say()
        work.say()
        rig.model.reported_total = None
        assert work.shrinks() == []
    record, used = finish(work, max(trigger + 2_000, work.request.input_tokens + 1_000))
    assert (record["before_tokens"] >= trigger, work.summaries) == (True, [used])


@in_each_state
def test_the_sessions_notes_are_those_at_the_swap(rig, state):
    work = with_summary(rig, state)
    edit_policy(rig, notes={work.id: "Deploy on Mondays."})
    assert [finish(work)[1]] == work.summaries
    assert work.request.text.count("Deploy on Mondays.") == 1


@in_each_state
@pytest.mark.parametrize(
    ("settings", "is_obeyed"),
    [
        ({"template": "terse"}, lambda call: "shortest note" in call.last_text),
        ({"template": "default", "prompt": "Keep test names."}, lambda call: "Keep test names." in call.last_text),
        ({"model": key_of("w500k")}, lambda call: call.model == "w500k"),
    ],
    ids=["template", "notes", "summariser"],
)
def test_changed_summary_settings_drop_the_summary(rig, state, settings, is_obeyed):
    work = with_summary(rig, state)
    edit_policy(rig, summary=settings)
    check_dropped(work, state)
    assert is_obeyed(finish(work)[1])
    assert len(work.summaries) == 2


@in_each_state
def test_an_unrelated_setting_keeps_the_summary(rig, state):
    work = with_summary(rig, state)
    edit_policy(rig, guard={"warn_seq": 50_000}, sessions={"another": {"enabled": False}})
    assert [finish(work)[1]] == work.summaries
