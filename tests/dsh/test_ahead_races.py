"""What the user can do while a summary is on its way or ready. Nothing is lost, and nothing is made twice."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.ahead import STATES, TRIGGER, check_dropped, finish, the_compaction, with_summary
from tests.support.rig import key_of
from tests.support.work import edit_policy

in_each_state = pytest.mark.parametrize("state", STATES)


def test_stop_leaves_the_summary(rig):
    work = with_summary(rig, "preparing")
    with rig.mid_turn(work.id):
        rig.dsh.stop_turn(work.id)
        work.wait_until_idle()
    assert work.report["ahead"] == "preparing"
    assert [finish(work)[1]] == work.summaries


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


def test_a_fork_has_the_whole_history_and_a_summary_of_its_own(rig):
    work = with_summary(rig, "preparing")
    fork = work.fork()
    assert work.whole_in(fork.say()) == work.files
    assert [finish(work)[1]] == work.summaries
    assert [finish(fork)[1]] == fork.summaries


def test_switching_to_a_model_whose_trigger_is_below_the_usage(rig):
    work = with_summary(rig, "ready")
    rig.model.windows = {"w64k-r8k": 65_536}
    rig.dsh.select_model(work.id, "w64k-r8k")
    work.set_threshold(percent=80)
    request = work.say()
    assert (request.model, request.input_tokens < 43_008) == ("w64k-r8k", True)
    assert [the_compaction(work)[1]] == work.summaries


@pytest.mark.parametrize("how", ["archived", "off"])
def test_a_session_that_will_not_be_compacted_drops_the_summary(rig, how):
    work = with_summary(rig, "preparing")
    rig.dsh.archive(work.id) if how == "archived" else work.set_threshold(enabled=False)
    check_dropped(work, "preparing")
    assert (work.report["ahead"], work.records) == (None, [])


def test_a_summary_is_replaced_once_the_session_has_doubled(rig):
    work = with_summary(rig, "ready")
    work.set_threshold(tokens=130_000)
    work.grow_to(106_000, files=9)
    check_dropped(work, "ready")
    assert finish(work, 132_000)[1] == work.summaries[1]


def test_other_changes_keep_the_summary_and_the_notes_are_those_at_the_swap(rig):
    work = with_summary(rig, "preparing")
    edit_policy(rig, notes={work.id: "Deploy on Mondays."}, guard={"warn_seq": 50_000})
    work.set_threshold(tokens=56_000)
    assert [finish(work, 58_000)[1]] == work.summaries
    assert work.request.text.count("Deploy on Mondays.") == 1


@pytest.mark.parametrize(
    ("state", "settings", "is_obeyed"),
    [
        ("ready", {"template": "terse"}, lambda call: "shortest note" in call.last_text),
        ("preparing", {"model": key_of("w500k")}, lambda call: call.model == "w500k"),
    ],
    ids=["template", "summariser"],
)
def test_changed_summary_settings_drop_the_summary(rig, state, settings, is_obeyed):
    work = with_summary(rig, state)
    edit_policy(rig, summary=settings)
    check_dropped(work, state)
    assert is_obeyed(finish(work)[1])
    assert len(work.summaries) == 2


@pytest.mark.parametrize("cause", ["guard", "threshold"])
def test_a_message_does_not_wait_for_a_summary_that_the_user_did_not_ask_for(rig, cause):
    work = with_summary(rig, "preparing")
    with ThreadPoolExecutor() as pool:
        request = pool.submit(work.compact, cause=cause)
        work.wait_for(state="compacting")
        assert "the next question" in work.say("the next question").text
    assert (request.result()["record"]["method"], len(work.shrinks())) == ("outline", 1)


@pytest.mark.parametrize("way", ["cancel", "the outline alone"])
def test_the_user_can_end_a_summary_that_hangs_while_their_message_waits(rig, way):
    work = with_summary(rig, "ready")
    rig.model.summarising.clear()
    with ThreadPoolExecutor() as pool:
        request = pool.submit(work.compact, focus="the exports")
        work.wait_for(state="compacting")
        work.send("the next question")
        work.wait_for(message_waiting=True)
        rig.bridge("DELETE", f"/v1/sessions/{work.id}/compact") if way == "cancel" else work.compact(model=False)
    work.wait_until_idle()
    assert (request.result()["status"], len(work.shrinks())) == (("cancelled", 0) if way == "cancel" else ("done", 1))
    assert "the next question" in work.request.text
