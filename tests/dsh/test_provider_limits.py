"""A summary's requests fit what the provider really allows."""

from itertools import pairwise

import pytest

from tests.support.rig import key_of, running_rig
from tests.support.work import Work, edit_policy, items_in, signature_of
from tray.demo.harness import PROVIDER
from tray.demo.model import Answer

TWO_RETRIES = {"mode": "normal", "maxRetries": 2, "retryableCodes": ["QUOTA"], "backoff": {"initialDelayMs": 20}}
PROVIDERS = {
    "per-model": {"models": [{"id": "limited", "contextWindow": 131_072, "maxTokens": 8_192}]},
    "two-retries": {"retryPolicy": TWO_RETRIES, "models": [{"id": "patient", "contextWindow": 131_072}]},
    "by-default": {"defaultMaxTokens": 8_192, "models": [{"id": "unstated", "contextWindow": 1_000_000}]},
}
LIMITED = [(PROVIDER, "w128k-r8k"), ("per-model", "limited"), ("by-default", "unstated")]


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    with running_rig(tmp_path_factory.mktemp("dsh"), providers=PROVIDERS) as rig:
        yield rig


def test_a_rate_limited_summary_is_sent_again_when_the_provider_says(rig):
    work = Work.start(rig)
    work.grow_to(30_000, files=6)
    rig.model.next_summaries = [Answer.rate_limit(retry_after=1)]
    record = work.compact()["record"]
    refused, retried = work.summaries
    assert (refused.status, retried.status, record["ok"], record["attempts"]) == (429, 200, True, 2)
    assert retried.started_at - refused.started_at >= 1


@pytest.mark.parametrize(
    ("error", "calls"),
    [(Answer.error(402, "Insufficient balance"), 3), (Answer.rate_limit(None), 1)],
    ids=["a code that it lists", "a code that only the default lists"],
)
def test_a_summary_is_retried_by_the_policy_that_dsh_has_for_its_provider(rig, error, calls):
    work = Work.start(rig, model="patient", provider="two-retries")
    work.grow_to(30_000, files=6)
    rig.model.answer_for = lambda call: error if call.compaction else None
    assert (work.compact()["record"]["ok"], len(work.summaries)) == (False, calls)


def test_a_gateway_that_wants_a_large_output_cap_gets_one(rig):
    too_small = Answer.error(400, "max_tokens must be greater than the thinking budget of 32768")
    rig.model.answer_for = lambda call: too_small if call.max_tokens <= 32_768 else None
    work = Work.start(rig, model="w128k-r64k")
    work.grow_to(30_000)
    assert work.type_compact()["kind"] == "success"
    assert [call.status for call in work.summaries] == [200]


def test_the_output_cap_leaves_room_for_the_input(rig):
    rig.model.windows, rig.model.counts_max_tokens = {"w128k-r64k": 131_072}, True
    edit_policy(rig, summary={"model": key_of("w128k-r64k")})
    work = Work.start(rig)
    work.grow_to(85_000, files=12)
    assert work.compact(tail=False)["status"] == "done"
    assert {(call.model, call.status) for call in work.summaries} == {("w128k-r64k", 200)}


@pytest.mark.parametrize(("provider", "model"), LIMITED)
@pytest.mark.parametrize("role", ["the session's model", "the chosen summariser"])
def test_a_summary_asks_for_no_more_than_the_output_limit(rig, provider, model, role):
    rig.model.output_limits = {model: 8_192}
    if role == "the chosen summariser":
        edit_policy(rig, summary={"model": f"{provider}/{model}"})
        work = Work.start(rig)
    else:
        work = Work.start(rig, model=model, provider=provider)
    work.grow_to(30_000)
    assert work.compact()["status"] == "done"
    assert [(call.model, call.status) for call in work.summaries] == [(model, 200)]
    assert 0 < work.summaries[0].max_tokens <= 8_192


@pytest.mark.parametrize("limit", ["a declared window", "a 413"])
def test_a_span_too_large_for_the_summariser_goes_in_pieces(rig, limit):
    summariser = "w128k-r8k" if limit == "a declared window" else "deepseek-v4-pro"
    rig.model.windows, rig.model.counts_max_tokens = {"w128k-r8k": 131_072}, True
    rig.model.size_limits = {"deepseek-v4-pro": 100_000}
    edit_policy(rig, summary={"model": key_of(summariser)})
    work = Work.start(rig)
    work.grow_to(300_000, files=20)
    record = work.compact()["record"]
    assert (record["ok"], record["method"], record["attempts"]) == (True, "pieces", len(work.summaries))
    assert {call.model for call in work.summaries} == {summariser}
    assert len(work.summaries) - len(work.written) <= (0 if limit == "a declared window" else 2)
    for earlier, later in pairwise(work.written):
        assert signature_of(earlier) in later.text
    assert record["usage"]["output_tokens"] == sum(call.output_tokens for call in work.written)
    request = work.say()
    assert request.input_tokens < 120_000
    summarised = {name for call in work.written for name in work.whole_in(call)}
    assert summarised | set(work.whole_in(request)) == set(work.files)
    work.check_nothing_lost()


def test_a_piece_may_split_one_message(rig):
    rig.model.windows = {"w64k-r8k": 65_536}
    edit_policy(rig, summary={"model": key_of("w64k-r8k")})
    work = Work.start(rig)
    facts = [f"fact-{number:03}" for number in range(100)]
    # Chinese, for which DSH's estimate is less than half of the truth.
    work.say("".join(f"{fact} {'这是一段很长的日志。' * 120}\n" for fact in facts))
    work.say()
    assert work.compact()["record"]["method"] == "pieces"
    given = "".join(call.text for call in work.written)
    assert [fact for fact in facts if fact not in given] == []
    assert {call.model for call in work.written} == {"w64k-r8k"}


def test_pieces_stop_halving_and_history_stays(rig):
    work = Work.start(rig)
    before = work.grow_to(60_000, files=6)
    rig.model.answer_for = lambda call: Answer.error(413, "Request Entity Too Large") if call.compaction else None
    record = work.compact()["record"]
    assert (record["ok"], record["error_status"]) == (False, 413)
    assert 2 <= len(work.summaries) <= 6
    assert items_in(before.text) < items_in(work.say().text)
