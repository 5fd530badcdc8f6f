"""The check, retries, fallbacks, the deadline and the digest."""

import httpx
import pytest

from tests.support.rig import key_of
from tests.support.summaries import BAD_SUMMARIES, GOOD_SUMMARIES
from tests.support.work import Work, edit_policy, signature_of, small_reads
from tray.demo.harness import wait_for
from tray.demo.model import SUMMARY, Answer


def grown(rig, **options):
    work = Work.start(rig, **options)
    work.grow_to(30_000, files=4)
    return work


@pytest.mark.parametrize("kind", ["a refusal", "a sentence and a tool call"])
def test_a_bad_summary_leaves_history_and_says_why(rig, kind):
    answer, error = BAD_SUMMARIES[kind]
    work = grown(rig)
    rig.model.answer_for = lambda call: answer if call.compaction else None
    outcome = work.compact()
    assert (outcome["status"], outcome["record"]["error"]) == ("failed", error)
    assert [record["ok"] for record in work.wait_for_records()] == [False]
    assert (work.whole_in(work.say()), work.checkpoint) == (work.files, None)


@pytest.mark.parametrize("answer", [Answer.refusal(), Answer.tool_call()], ids=["a refusal", "a tool call"])
def test_a_bad_summary_at_the_trigger_goes_to_the_fallback(rig, answer):
    edit_policy(rig, summary={"fallbacks": [key_of("deepseek-v4-pro")]})
    rig.model.answer_for = lambda call: answer if call.compaction and call.model == "w500k" else None
    edit_policy(rig, summary={"model": key_of("w500k")})
    work = Work.start(rig, 60_000)
    request = work.grow_to(66_000)
    assert [call.model for call in work.summaries] == ["w500k", "deepseek-v4-pro"]
    (record,) = work.wait_for_records()
    assert (record["ok"], record["summariser"], record["attempts"]) == (True, key_of("deepseek-v4-pro"), 2)
    assert answer.text not in request.text
    work.check_nothing_lost()


@pytest.mark.parametrize("kind", ["Chinese", "terse", "prose for a custom template"])
def test_a_good_summary_is_accepted(rig, kind):
    settings, text = GOOD_SUMMARIES[kind]
    edit_policy(rig, summary=settings)
    work = grown(rig)
    rig.model.next_summaries = [Answer(text)]
    record = work.compact()["record"]
    assert (record["error"], record["attempts"]) == (None, 1)
    assert text.strip() in work.checkpoint


def test_fallbacks_are_tried_in_order_and_the_sessions_own_model_last(rig):
    fallbacks = [key_of("w200k"), "gone/model", key_of("deepseek-v4-pro")]
    edit_policy(rig, summary={"model": key_of("w500k"), "fallbacks": fallbacks})
    rig.model.answer_for = lambda call: None if call.model == "deepseek-flash" else Answer.error(400)
    work = grown(rig)
    assert work.report["summariser"]["missing_fallbacks"] == ["gone/model"]
    record = work.compact()["record"]
    assert [call.model for call in work.summaries] == ["w500k", "w200k", "deepseek-v4-pro", "deepseek-flash"]
    assert (record["ok"], record["summariser"], record["attempts"]) == (True, key_of("deepseek-flash"), 4)


def test_a_summariser_that_has_gone_gives_way_to_the_fallback(rig):
    edit_policy(rig, summary={"model": key_of("gone"), "fallbacks": [key_of("w200k")]})
    work = Work.start(rig)
    work.grow_to(40_000)
    work.compact()
    assert [call.model for call in work.summaries] == ["w200k"]
    assert rig.bridge("POST", "/v1/summariser/test", {"session_id": work.id})["model"] == key_of("w200k")


def test_a_transient_error_is_tried_three_times_before_the_next_model(rig):
    edit_policy(rig, summary={"model": key_of("w500k")})
    work = grown(rig)
    rig.model.next_summaries = [Answer.error(503), Answer.broken_stream(), Answer.rate_limit(None)]
    assert work.compact()["status"] == "done"
    assert [call.model for call in work.summaries] == ["w500k"] * 3 + ["deepseek-flash"]
    assert signature_of(work.summaries[-1]) in work.say().text


def test_a_cut_off_summary_is_tried_once_more_with_reasoning_off(rig):
    work = grown(rig, effort="max")
    rig.model.next_summaries = [Answer.cut_off()]
    record = work.compact()["record"]
    assert [call.effort for call in work.summaries] == ["max", "off"]
    assert record["usage"] == {
        "input_tokens": sum(call.miss_tokens for call in work.summaries),
        "cache_read_tokens": sum(call.hit_tokens for call in work.summaries),
        "output_tokens": sum(call.output_tokens for call in work.summaries),
    }
    assert work.say().effort == "max"
    work.check_nothing_lost()


def test_a_summary_cut_off_twice_fails(rig):
    work = grown(rig)
    rig.model.next_summaries = [Answer.cut_off()] * 5
    assert (work.compact()["record"]["error"], len(work.summaries)) == ("MAX_TOKENS", 2)


@pytest.mark.parametrize("ahead", [True, False])
def test_endless_reasoning_ends_at_the_deadline_and_the_turn_goes_on(rig, ahead):
    edit_policy(rig, summary={"ahead": ahead}, guard={"compaction_timeout_ms": 1_500})
    rig.model.answer_for = lambda call: Answer.endless_reasoning() if call.compaction else None
    work = Work.start(rig, 60_000)
    assert work.whole_in(work.grow_to(68_000)) == work.files
    assert [(record["ok"], record["error"]) for record in work.wait_for_records()] == [(False, "TIMEOUT")]
    wait_for(lambda: all(call.aborted for call in work.summaries), "the calls to be aborted")


@pytest.mark.parametrize("ahead", [True, False])
def test_a_summariser_that_always_answers_400_is_called_twice_at_most(rig, ahead):
    edit_policy(rig, summary={"ahead": ahead})
    rig.model.summary_status = 400
    work = Work.start(rig, 40_000, "w128k-r32k")
    work.say(small_reads(20, files=2))
    assert len(work.replies) == 21
    assert 1 <= len(work.summaries) <= 2
    assert work.report["breaker"]["reason"] == "failed"


@pytest.mark.parametrize(("cause", "calls"), [("threshold", 1), ("manual", 2)])
def test_a_failure_after_a_lowered_threshold_pauses_as_one_at_a_step_does(rig, cause, calls):
    edit_policy(rig, summary={"ahead": False})
    rig.model.summary_status = 400
    work = grown(rig)
    work.set_threshold(tokens=25_000)
    assert work.compact(cause=cause)["status"] == "failed"
    work.say()
    assert len(work.summaries) == calls
    assert work.report["breaker"]["failures"] == 1


def test_the_pause_ends_early_once_half_way_to_the_end_of_the_budget(rig):
    edit_policy(rig, summary={"ahead": False})
    rig.model.summary_status = 400
    work = Work.start(rig, 40_000, "w128k-r32k")  # the budget ends at 98,304
    work.grow_to(62_000)
    assert len(work.summaries) == 1
    work.grow_to(76_000)
    assert len(work.summaries) == 2
    work.grow_to(94_000)
    assert len(work.summaries) == 2


def test_an_automatic_compaction_can_be_cancelled(rig):
    edit_policy(rig, summary={"ahead": False})
    work = Work.start(rig, 40_000)
    rig.model.summarising.clear()
    work.send(work.reads_to(52_000))
    assert work.wait_for(state="compacting")["compacting_cause"] == "threshold"
    wait_for(lambda: work.summaries, "the summary call")
    assert rig.bridge("DELETE", f"/v1/sessions/{work.id}/compact") == {"cancelled": True}
    work.wait_until_idle()
    assert [call.aborted for call in work.summaries] == [True]
    assert work.whole_in(work.request) == work.files


def test_cancelling_at_the_start_of_a_turn_keeps_its_prompt(rig):
    work = grown(rig)
    work.set_threshold(tokens=30_000)
    rig.model.summarising.clear()
    work.send("the next question")
    work.wait_for(state="compacting", message_waiting=True)
    rig.bridge("DELETE", f"/v1/sessions/{work.id}/compact")
    work.wait_until_idle()
    assert (work.records[0]["error"], "the next question" in work.request.text) == ("CANCELLED", True)


def test_a_digest_needs_no_model(rig):
    work = Work.start(rig)
    work.say(f"{small_reads(5)} Never touch the billing tables.")
    work.compact()
    work.say(f"{small_reads(8)} Now look at the exports.")
    rig.model.summary_status = 400
    assert work.compact()["status"] == "failed"
    calls, before = len(work.summaries), work.request
    record = work.compact(model=False)["record"]
    assert (record["ok"], record["method"], record["summariser"], record["attempts"]) == (True, "digest", None, 0)
    request = work.say()
    assert len(work.summaries) == calls
    assert request.input_tokens < before.input_tokens - 20_000
    for words in (SUMMARY, "Never touch the billing tables.", "Now look at the exports."):
        assert request.text.count(words) == 1
    assert [name for name in work.whole_in(before) if name not in request.text] == []

    work.say(small_reads(8))
    work.compact(model=False)
    text = work.say().text
    assert (text.count(SUMMARY), text.count("Never touch the billing tables.")) == (1, 1)
    assert [name for name in work.whole_in(before) if name not in text] == []


def test_the_summariser_test_makes_one_small_call_and_touches_no_session(rig):
    work = grown(rig, model="w200k")
    seq, calls = work.report["seq"], len(rig.model.calls)
    verdict = rig.bridge("POST", "/v1/summariser/test", {"session_id": work.id})
    (call,) = rig.model.calls[calls:]
    assert (verdict["ok"], verdict["model"], call.model) == (True, key_of("w200k"), "w200k")
    assert verdict["usage"]["output_tokens"] == call.output_tokens
    assert call.input_tokens < 5_000
    assert (work.whole_in(call), work.report["seq"], work.records) == ([], seq, [])


@pytest.mark.parametrize(
    ("answer", "error", "status"),
    [(Answer.refusal(), "SUMMARY_TOO_SHORT", None), (Answer.error(401, "bad key"), "AUTH", 401)],
)
def test_the_summariser_test_gives_the_verdict_on_that_model_alone(rig, answer, error, status):
    edit_policy(rig, summary={"fallbacks": [key_of("w200k")]})
    rig.model.answer_for = lambda call: answer if call.model == "w500k" else None
    verdict = rig.bridge("POST", "/v1/summariser/test", {"model": key_of("w500k")})
    assert (verdict["ok"], verdict["error"], verdict["error_status"]) == (False, error, status)


def test_the_summariser_test_refuses_an_unknown_model(rig):
    with pytest.raises(httpx.HTTPStatusError) as refusal:
        rig.bridge("POST", "/v1/summariser/test", {"model": "gone/model"})
    assert (refusal.value.response.status_code, refusal.value.response.json()["code"]) == (400, "invalid")
