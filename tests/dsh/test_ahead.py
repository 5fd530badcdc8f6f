"""The summary is written in the background, and nobody waits for it."""

import threading

import pytest

from tests.support.ahead import START, TRIGGER, check_dropped, finish, the_compaction, with_summary
from tests.support.rig import key_of
from tests.support.work import Work, edit_policy, signature_of, small_reads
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


def test_the_agent_works_on_while_it_is_written(rig):
    work = with_summary(rig, "preparing")
    work.grow_to(TRIGGER - 3_000)
    assert (work.report["state"], work.report["ahead"], work.shrinks()) == ("idle", "preparing", [])
    rig.model.summarising.set()
    work.wait_for(ahead="ready")
    rig.model.summarising.clear()  # a turn that needed another summary would hang
    work.grow_to(TRIGGER + 2_000)
    record, used = the_compaction(work)
    assert (record["summary"], record["edited"], record["summary_error"]) == ("new", False, None)
    assert (record["cause"], record["method"], record["ahead"], record["attempts"]) == ("threshold", "summary", True, 1)
    assert record["kept_tokens"] == pytest.approx(TRIGGER / 10, abs=2_500)
    assert record["usage"]["cache_read_tokens"] == used.hit_tokens
    assert used.miss_tokens < 1_000
    assert (work.report["ahead"], work.unused, work.summaries) == (None, [], [used])
    assert work.whole_in(work.restore(record).say()) == work.files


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


def test_fallbacks_work_ahead_too(rig):
    edit_policy(rig, summary={"model": key_of("w500k"), "fallbacks": [key_of("w200k")]})
    rig.model.next_summaries = [Answer.refusal()]
    record, used = finish(with_summary(rig, "ready"))
    assert (record["ahead"], record["attempts"], used.model) == (True, 2, "w200k")


def test_a_late_summary_is_cancelled_and_the_turn_goes_on(rig):
    work = with_summary(rig, "preparing")
    work.grow_to(TRIGGER + 2_000)
    (record,) = work.wait_for_records()
    assert (record["ok"], record["method"], record["summary"], record["summary_error"]) == (
        True,
        "outline",
        "none",
        "LATE",
    )
    check_dropped(work, "preparing")
    assert (work.report["summary_problem"]["error"], work.report["breaker"], len(work.unused)) == ("LATE", None, 1)
    work.check_nothing_lost()


def test_with_no_new_summary_the_previous_one_is_carried_on(rig):
    work = with_summary(rig, "ready")
    used = finish(work)[1]
    edit_policy(rig, summary={"ahead": False})
    work.grow_to(TRIGGER + 2_000)
    record = work.wait_for_records(2)[1]
    assert (record["method"], record["summary"], record["attempts"], work.summaries) == (
        "outline",
        "carried",
        0,
        [used],
    )
    assert work.request.text.count(signature_of(used)) == 1


def test_a_summary_is_used_however_much_has_come_since(rig):
    work = with_summary(rig, "ready")
    work.say("read=9000+9000+9000,100")
    assert [the_compaction(work)[1]] == work.summaries


def test_a_focus_needs_a_summary_of_its_own(rig):
    work = with_summary(rig, "ready")
    work.compact(focus="the exports")
    work.say()
    record, used = the_compaction(work)
    assert (record["ahead"], used) == (False, work.summaries[1])
    check_dropped(work, "ready")


def test_switched_off_no_automatic_compaction_calls_a_model(rig):
    edit_policy(rig, summary={"ahead": False})
    work = Work.start(rig, TRIGGER)
    work.grow_to(TRIGGER + 20_000)
    assert work.compact(cause="guard")["status"] == "done"
    assert [(each["method"], each["summary_error"]) for each in work.records] == [("outline", None)] * 2
    assert (work.summaries, work.report["summary_problem"]) == ([], None)


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (Answer.error(400), "INVALID_REQUEST"),
        (Answer.refusal(), "SUMMARY_TOO_SHORT"),
        (Answer.endless_reasoning(), "TIMEOUT"),
    ],
    ids=["an error", "a refusal", "no end"],
)
def test_a_failure_is_a_note_that_pauses_nothing_and_goes_with_the_next_summary(rig, answer, error):
    edit_policy(rig, guard={"compaction_timeout_ms": 1_500 if error == "TIMEOUT" else 60_000})
    rig.model.next_summaries = [answer]
    work = Work.start(rig, TRIGGER)
    work.grow_to(START + 2_000)
    assert wait_for(lambda: work.report["summary_problem"], "the note")["error"] == error
    work.grow_to(TRIGGER + 2_000)
    (record,) = work.wait_for_records()
    assert (record["ok"], record["summary_error"], len(work.summaries), work.report["breaker"]) == (
        True,
        error,
        1,
        None,
    )
    edit_policy(rig, guard={"compaction_timeout_ms": 60_000})
    work.grow_to(START + 2_000)
    work.wait_for(ahead="ready", summary_problem=None)


def test_a_summariser_that_keeps_failing_is_asked_less_and_less(rig):
    rig.model.summary_status = 400
    work = Work.start(rig, 30_000)
    for count in range(1, 8):
        work.grow_to(25_000, files=5)
        work.wait_for(ahead=None)
        work.grow_to(31_000, files=5)
        assert work.wait_for_records(count)[-1]["ok"]
    assert len(work.summaries) == 3


def test_steps_that_outrun_every_summary_wait_for_none_and_lose_nothing(rig):
    rig.model.summarising.clear()
    work = Work.start(rig, 22_000)
    for _ in range(4):
        work.say(small_reads(2, files=6))
    work.check_nothing_lost()
    records = work.wait_for_records(7)
    assert {(record["ok"], record["method"]) for record in records} == {(True, "outline")}
    assert records[-1]["summary_error"] == "LATE"


def test_a_turn_that_follows_at_once_leaves_no_pause_to_start_a_summary_in(rig):
    release, paste = threading.Event(), "log:" + " and" * 12_000
    work, other = (Work.start(rig, TRIGGER) for _ in range(2))
    for each in (work, other):
        each.grow_to(START - 8_000, files=9)

    def hold_the_paste(call):
        if call.session_id == work.id and paste in call.text:
            release.wait(120)

    rig.model.answer_for = hold_the_paste
    try:
        rig.model.replying.clear()
        work.send()
        work.send(paste)
        rig.model.replying.set()
        wait_for(lambda: paste in work.request.text, "the second turn")
        other.say(paste)
        other.wait_for(ahead="ready")
        assert work.summaries == []
    finally:
        release.set()
    work.wait_for(ahead="ready")


def test_at_most_two_run_at_once_and_they_hold_up_no_other_session(rig):
    release = threading.Event()
    first, second, third, fourth = (Work.start(rig, TRIGGER) for _ in range(4))

    def hold(call):
        if call.compaction:
            release.wait(120)

    rig.model.answer_for = hold
    try:
        for work in (first, second, third, fourth):
            work.grow_to(START + 2_000, files=9)
        third.grow_to(TRIGGER + 2_000, files=9)
        assert [len(work.summaries) for work in (first, second, third, fourth)] == [1, 1, 0, 0]
        assert third.wait_for_records()[0]["method"] == "outline"
    finally:
        release.set()
    fourth.wait_for(ahead="ready")


def test_an_overflow_takes_the_summary_that_is_ready(rig):
    work = with_summary(rig, "ready")
    overflows = [Answer.overflow()]
    rig.model.answer_for = lambda call: overflows.pop() if overflows and not call.compaction else None
    work.say()
    (record,) = work.wait_for_records()
    assert (record["cause"], record["summary"], len(work.summaries)) == ("overflow", "new", 1)
