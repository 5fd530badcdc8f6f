"""The check, retries, fallbacks, the deadline and the outline alone."""

import httpx
import pytest

from tests.support.rig import key_of
from tests.support.summaries import BAD_SUMMARIES, GOOD_SUMMARIES
from tests.support.work import Work, edit_policy, signature_of, small_reads
from tray.demo.model import SUMMARY, Answer, summary_with


@pytest.fixture
def rig(shared_rig):
    return shared_rig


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


def test_a_transient_error_is_tried_as_often_as_dsh_tries_before_the_next_model(rig):
    edit_policy(rig, summary={"model": key_of("w500k")})
    work = grown(rig)
    rig.model.answer_for = lambda call: Answer.error(503) if call.model == "w500k" else None
    assert work.compact()["status"] == "done"
    assert [call.model for call in work.summaries] == ["w500k"] * 6 + ["deepseek-flash"]
    assert signature_of(work.summaries[-1]) in work.say().text


@pytest.mark.parametrize(
    "answer", [Answer.rate_limit(20), Answer.endless_text(), Answer.oversized()], ids=["limited", "endless", "1 MB"]
)
def test_a_summariser_that_will_not_do_gives_way_to_the_next_after_one_call(rig, answer):
    edit_policy(rig, summary={"model": key_of("w500k")}, guard={"compaction_timeout_ms": 6_000})
    rig.model.answer_for = lambda call: answer if call.model == "w500k" else None
    record = grown(rig).compact()["record"]
    assert (record["ok"], record["summariser"], record["attempts"]) == (True, key_of("deepseek-flash"), 2)


def test_a_summary_of_something_else_is_refused(rig):
    work = grown(rig)
    names = " ".join(f"payroll/ledger_{number}.py" for number in range(55))
    rig.model.next_summaries = [Answer(summary_with(f"- {names}"))]
    assert work.compact()["record"]["error"] == "SUMMARY_OFF_TOPIC"


def test_a_summariser_with_a_small_window_gets_pieces(rig):
    edit_policy(rig, summary={"model": key_of("w64k-r8k")})
    rig.model.windows = {"w64k-r8k": 65_536}
    work = Work.start(rig)
    work.grow_to(90_000, files=12)
    assert work.compact()["record"]["method"] == "pieces"
    assert {name for call in work.written for name in work.whole_in(call)} == set(work.files)


@pytest.mark.parametrize(("cause", "status"), [("manual", "failed"), ("threshold", "failed"), ("guard", "done")])
def test_only_the_guard_goes_on_without_a_summary_that_failed(rig, cause, status):
    rig.model.summary_status = 400
    work = grown(rig)
    outcome = work.compact(cause=cause)
    assert (outcome["status"], outcome["record"]["attempts"], work.unused) == (status, 1, [])
    assert "INVALID_REQUEST" in (outcome["record"]["error"], outcome["record"]["summary_error"])
    assert (work.whole_in(work.say()) == work.files) == (status == "failed")


def test_the_outline_alone_needs_no_model(rig):
    work = Work.start(rig)
    work.say(f"{small_reads(5)} Never touch the billing tables.")
    work.compact()
    work.say(f"{small_reads(8)} Now look at the exports.")
    record = work.compact(model=False)["record"]
    assert (record["ok"], record["method"], record["summariser"], record["attempts"]) == (True, "outline", None, 0)
    text = work.say().text
    assert len(work.summaries) == 1
    for words in (SUMMARY, "Never touch the billing tables.", "Now look at the exports."):
        assert text.count(words) == 1
    work.check_nothing_lost()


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
