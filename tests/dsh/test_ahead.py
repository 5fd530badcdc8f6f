"""The summary is written in the background, and swapped in at the trigger."""

import threading
import time

import pytest

from tests.support.ahead import START, STATES, TRIGGER, check_dropped, finish, the_compaction, with_summary
from tests.support.rig import key_of
from tests.support.work import Work, edit_policy, small_reads
from tray.demo.harness import wait_for
from tray.demo.model import Answer


def test_nothing_changes_until_the_exact_token_of_the_trigger(rig):
    work = Work.start(rig, TRIGGER)
    work.grow_to(START - 4_000)

    def step_at(tokens):
        rig.model.reported_total = tokens
        work.say()
        return work.say()

    step_at(START - 100)
    assert (work.report["ahead"], work.summaries) == (None, [])
    step_at(START)
    work.wait_for(ahead="ready")
    assert work.whole_in(step_at(TRIGGER - 1)) == work.files
    assert (work.shrinks(), work.records, work.checkpoint) == ([], [], None)
    rig.model.reported_total = TRIGGER
    work.say()
    rig.model.reported_total = None
    work.say()
    record, used = the_compaction(work)
    assert (record["before_tokens"], record["ahead"], work.summaries) == (TRIGGER, True, [used])


def test_the_agent_works_on_while_it_is_written_and_that_work_is_the_tail(rig):
    work = with_summary(rig, "preparing")
    read_before = len(work.files)
    work.grow_to(TRIGGER - 3_000)
    assert (work.report["state"], work.report["ahead"], work.shrinks()) == ("idle", "preparing", [])
    rig.model.summarising.set()
    work.wait_for(ahead="ready")
    rig.model.summarising.clear()  # a turn that needed another summary would hang
    work.grow_to(TRIGGER + 2_000)
    record, used = the_compaction(work)
    assert set(work.files[read_before:]) < set(work.whole_in(work.request))
    assert (record["cause"], record["method"], record["ahead"], record["attempts"]) == ("threshold", "summary", True, 1)
    assert record["kept_tokens"] == pytest.approx(TRIGGER / 3, abs=6_000)
    assert record["usage"]["cache_read_tokens"] == used.hit_tokens
    assert used.miss_tokens < 1_000
    assert (work.report["ahead"], work.unused, work.summaries) == (None, [], [used])
    assert work.whole_in(work.restore(record).say()) == work.files


def test_at_the_trigger_a_summary_on_its_way_is_awaited_and_the_wait_recorded(rig):
    work = with_summary(rig, "preparing")
    work.send(work.reads_to(TRIGGER + 2_000))
    work.wait_for(state="compacting")
    replies = len(work.replies)
    time.sleep(0.5)
    assert len(work.replies) == replies
    rig.model.summarising.set()
    work.wait_until_idle()
    record, used = the_compaction(work)
    assert (record["ahead"], work.summaries) == (True, [used])
    assert record["waited_ms"] >= 500


def test_one_step_past_both_the_start_and_the_trigger_makes_one_summary(rig):
    work = Work.start(rig, TRIGGER)
    # In one turn: the look that follows a turn's end could fall among the last step's results, and start a draft.
    jump = small_reads(1, files=11).removeprefix("read=")
    request = work.say(f"{work.reads_to(START - 4_000)},{jump}")
    record, used = the_compaction(work)
    assert (record["ahead"], work.summaries) == (False, [used])
    assert work.whole_in(request)[-11:] == work.files[-11:]


def test_a_summary_that_would_leave_too_much_is_not_used(rig):
    work = with_summary(rig, "ready")
    rig.dsh.say(work.id, "Here is the log:", tokens=30_000)
    work.say()
    # Whether its replacement starts before the next step depends on the pause between the turns.
    assert work.summaries[1:] == [the_compaction(work)[1]]
    assert work.request.input_tokens < TRIGGER * 2 / 3
    check_dropped(work, "ready")


def test_none_starts_while_the_model_reads_a_paste_that_passed_the_trigger(rig):
    work = Work.start(rig, TRIGGER)
    work.grow_to(START - 4_000)

    def queue_a_paste(call):
        rig.model.answer_for = lambda _: time.sleep(1)  # outlasts the look that follows a turn
        rig.dsh.send(work.id, "Here is the log:", tokens=30_000)

    rig.model.answer_for = queue_a_paste
    work.say()
    work.say()
    assert (work.summaries, work.unused) == ([the_compaction(work)[1]], [])


def test_a_summary_that_leaves_just_under_two_thirds_is_used(rig):
    work = with_summary(rig, "ready")
    span = work.summaries[0].hit_tokens - work.replies[0].input_tokens
    rig.model.reported_total = TRIGGER * 2 // 3 + span - 1_500  # less than the room for the user's words
    assert rig.model.reported_total > TRIGGER
    work.say()
    rig.model.reported_total = None
    work.say()
    assert ([record["ahead"] for record in work.wait_for_records()], len(work.summaries)) == ([True], 1)


def test_what_the_user_says_meanwhile_is_there_once(rig):
    work = with_summary(rig, "ready")
    work.say("From now on, use tabs.")
    finish(work)
    assert work.request.text.count("From now on, use tabs.") == 1


@pytest.mark.parametrize("cause", ["manual", "guard"])
def test_compact_now_and_the_guard_use_a_ready_summary(rig, cause):
    work = with_summary(rig, "ready")
    work.grow_to(TRIGGER - 4_000)
    assert work.compact(cause=cause)["status"] == "done"
    work.say()
    record, used = the_compaction(work)
    assert (record["cause"], record["ahead"], work.summaries, work.unused) == (cause, True, [used], [])


@pytest.mark.parametrize("path", ["Compact now", "a lowered threshold"])
def test_a_ready_summary_is_not_used_where_it_would_take_the_tail(rig, path):
    edit_policy(rig, retain_tokens=12_000)  # as with DSH's defaults, a summary starts one whole tail early
    work = with_summary(rig, "ready")
    work.compact() if path == "Compact now" else work.set_threshold(tokens=45_000)
    work.say()
    assert the_compaction(work)[0]["kept_tokens"] >= 9_000


@pytest.mark.parametrize("body", [{"focus": "the exports"}, {"tail": False}], ids=["a focus", "no tail"])
def test_a_ready_summary_is_not_used_for_a_different_request(rig, body):
    work = with_summary(rig, "ready")
    work.compact(**body)
    work.say()
    record, used = the_compaction(work)
    assert (record["ahead"], used) == (False, work.summaries[1])
    check_dropped(work, "ready")


def test_switched_off_nothing_is_written_before_the_trigger(rig):
    edit_policy(rig, summary={"ahead": False})
    work = Work.start(rig, TRIGGER)
    work.grow_to(TRIGGER - 3_000)
    assert (work.summaries, work.report["ahead"]) == ([], None)
    assert finish(work)[0]["ahead"] is False


@pytest.mark.parametrize("answer", [Answer.error(400), Answer.refusal()], ids=["an error", "a refusal"])
def test_a_failure_ahead_costs_the_turn_nothing_and_is_tried_again_at_the_trigger(rig, answer):
    rig.model.next_summaries = [answer]
    work = Work.start(rig, TRIGGER)
    work.grow_to(START + 2_000)
    wait_for(lambda: work.summaries and work.summaries[0].answered, "the failure")
    work.wait_for(ahead=None)
    work.grow_to(TRIGGER - 3_000, files=1)
    assert (len(work.summaries), work.records, work.report["breaker"]) == (1, [], None)
    assert finish(work)[1] == work.summaries[1]


def test_a_failure_while_the_turn_waits_is_tried_again(rig):
    work = with_summary(rig, "preparing")
    work.send(work.reads_to(TRIGGER + 2_000))
    work.wait_for(state="compacting")
    rig.model.next_summaries = [Answer.error(400)]
    rig.model.summarising.set()
    work.wait_until_idle()
    assert the_compaction(work)[1] == work.summaries[1]


def test_a_summary_that_hangs_ahead_is_ended_at_the_deadline(rig):
    edit_policy(rig, guard={"compaction_timeout_ms": 3_000})
    rig.model.next_summaries = [Answer.endless_reasoning()]
    work = Work.start(rig, TRIGGER)
    work.grow_to(START + 2_000)
    wait_for(lambda: work.summaries and work.summaries[0].aborted, "the deadline")
    work.wait_for(ahead=None)
    assert finish(work)[1] == work.summaries[1]


def test_fallbacks_work_ahead_too(rig):
    edit_policy(rig, summary={"model": key_of("w500k"), "fallbacks": [key_of("w200k")]})
    rig.model.next_summaries = [Answer.refusal()]
    record, used = finish(with_summary(rig, "ready"))
    assert (record["ahead"], record["attempts"], used.model) == (True, 2, "w200k")


def test_at_most_two_run_at_once_and_they_hold_up_no_other_session(rig):
    release = threading.Event()
    first, second, third, fourth = (Work.start(rig, TRIGGER) for _ in range(4))

    def hold(call):
        if call.compaction and call.session_id != third.id:
            release.wait(120)

    rig.model.answer_for = hold
    try:
        for work in (first, second, third, fourth):
            work.grow_to(START + 2_000, files=6)
        assert [len(work.summaries) for work in (first, second, third, fourth)] == [1, 1, 0, 0]
        assert finish(third)[0]["ahead"] is False
    finally:
        release.set()
    first.wait_for(ahead="ready")
    fourth.say()
    fourth.wait_for(ahead="ready")
    for work in (first, second, fourth):
        assert (finish(work)[0]["ahead"], len(work.summaries)) == (True, 1)


@pytest.mark.parametrize("state", STATES)
def test_an_overflow_is_recovered_from(rig, state):
    work = with_summary(rig, state)
    overflows = [Answer.overflow()]
    rig.model.answer_for = lambda call: overflows.pop() if overflows and not call.compaction else None
    work.send()
    work.wait_for(state="compacting") if state == "preparing" else wait_for(lambda: work.records)
    rig.model.summarising.set()
    work.wait_until_idle()
    record, used = the_compaction(work)
    assert (record["cause"], work.report["ahead"]) == ("overflow", None)
    if used is not work.summaries[0]:
        check_dropped(work, state)
