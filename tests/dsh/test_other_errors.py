"""An error that is not about the request's size costs no context, whatever its words."""

import math

import pytest

from tests.support.providers import (
    ADAPTERS,
    COMPLETED,
    RESERVE,
    WINDOW,
    ending_of,
    large_reads,
    provider_rig,
    start_work,
)
from tests.support.work import Work, edit_policy
from tray.demo.harness import wait_for
from tray.demo.model import Answer, rules
from tray.demo.model.agent import Read

FILTERED = Answer.error(400, "Content Exists Risk")
ERRORS = {
    "no reason": Answer.error(400, "Bad Request"),
    "no body": Answer.error(400, ""),
    "a bad parameter": Answer.error(400, "Invalid value for 'top_p': the maximum is 1"),
    "took too long": Answer.error(400, "The request took too long and exceeded the time limit"),
    "no credit": Answer.error(402, "Insufficient Balance"),
    "an outage": Answer.error(500, "Internal error while reading the input tokens"),
}


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    always = {
        "retryPolicy": {"mode": "always", "backoff": {"initialDelayMs": 10, "maxDelayMs": 40}},
        "models": [{"id": "patient", "contextWindow": WINDOW, "maxTokens": RESERVE}],
    }
    with provider_rig(tmp_path_factory.mktemp("dsh"), {"patient": (WINDOW, RESERVE)}, (), {"always": always}) as rig:
        yield rig


def compacted_once(rig, adapter="DeepSeek"):
    """At about 70K, far below its trigger."""
    work = start_work(rig, adapter)
    work.say(large_reads(1, files=3))
    assert work.compact()["status"] == "done"
    work.say(large_reads(2, files=3))
    return work


class Unchanged:
    """Checks that the session has lost nothing since this was made."""

    def __init__(self, work):
        self.work, self.before = work, work.request
        self.shrinks, self.summaries = work.rig.log.shrinks(work.id), len(work.summaries)

    def check(self):
        work = self.work
        work.rig.model.rules = []
        assert ending_of(work) == COMPLETED
        assert work.rig.log.shrinks(work.id) == self.shrinks
        assert work.request.hit_tokens >= self.before.input_tokens
        assert (len(work.summaries), work.report["refused_at_tokens"]) == (self.summaries, None)
        assert work.rig.bridge("GET", "/v1/state")["process"]["faults"] == []


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_a_content_filter_that_refuses_the_prompt(rig, adapter):
    work = compacted_once(rig, adapter)
    unchanged = Unchanged(work)
    rig.model.rules = [rules.content_filter("forbidden", FILTERED)]
    assert FILTERED.text in ending_of(work, "Say something forbidden.")
    assert FILTERED.text in ending_of(work)
    work.wait_for(refused_turns=2)
    unchanged.check()
    work.wait_for(refused_turns=0)


@pytest.mark.parametrize("place", ["a paste", "one result", "one of many results"])
def test_a_content_filter_that_refuses_the_middle_of_a_long_text(rig, place):
    """A smaller request that leaves the middle out is accepted, although the size was never the cause."""
    work = start_work(rig)
    work.say(large_reads(1))
    unchanged = Unchanged(work)
    rig.model.rules = [rules.content_filter("forbidden", FILTERED)]
    if place == "a paste":
        prompt = "log:" + " and" * 25_000 + " forbidden" + " and" * 25_000
    else:
        prompt, others = "go on", [Read(10_000)] * (0 if place == "one result" else 5)
        rig.model.agent.assign(work.id, [[Read(11_000, middle=" forbidden"), *others]])
    assert FILTERED.text in ending_of(work, prompt)
    assert FILTERED.text in ending_of(work)
    unchanged.check()


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_an_error_that_comes_once_or_lasts(rig, adapter):
    work = compacted_once(rig, adapter)
    for name, error in ERRORS.items():
        unchanged, files = Unchanged(work), len(work.files)
        rig.model.rules = [rules.stray(error, after=1)]
        assert ending_of(work, "read=200,200") == COMPLETED, name
        assert work.whole_in(work.request)[-2:] == work.files[files:], name
        rig.model.rules = [rules.stray(error, math.inf)]
        assert ending_of(work) != COMPLETED, name
        unchanged.check()


@pytest.mark.parametrize("status", [429, 503])
def test_a_throttle_that_pi_ai_takes_for_an_overflow(rig, status):
    work = compacted_once(rig, "pi-ai")
    unchanged = Unchanged(work)
    rig.model.rules = [rules.throttle(3, Answer.error(status, "Too many tokens, please wait before trying again."))]
    work.say()
    unchanged.check()


@pytest.mark.parametrize("adapter", ADAPTERS)
@pytest.mark.parametrize(
    "error",
    [
        Answer.error(429, "Token limit exceeded: 20000 tokens are left in this minute"),
        Answer.error(401, "The maximum context length of this key cannot be looked up"),
        Answer.error(403, "The input is too long for this model in your region"),
    ],
    ids=["429", "401", "403"],
)
def test_a_status_that_never_means_the_size_gets_no_trial(rig, adapter, error):
    work = compacted_once(rig, adapter)
    unchanged, seen = Unchanged(work), len(work.replies)
    rig.model.rules = [rules.size_limit(40_000, "tokens", error)]
    assert ending_of(work) != COMPLETED
    assert len({call.input_tokens for call in work.replies[seen:]}) == 1
    unchanged.check()


def test_trying_a_model_that_answers_400_and_switching_back(rig):
    work = Work.start(rig)
    work.say(large_reads(1, files=3))
    work.compact()
    work.say(large_reads(2, files=6))
    unchanged, seen = Unchanged(work), len(rig.model.calls)
    rig.model.answer_for = lambda call: Answer.error(400, "Unknown model") if call.model == "w500k" else None
    rig.dsh.select_model(work.id, "w500k")
    assert "Unknown model" in ending_of(work)
    assert len(rig.model.calls) - seen <= 3
    rig.dsh.select_model(work.id, "deepseek-flash")
    assert ending_of(work) == COMPLETED
    assert rig.log.shrinks(work.id) == unchanged.shrinks
    assert work.whole_in(work.request)[-12:] == work.files[-12:]


def test_a_session_that_no_compaction_would_shrink_much_gets_no_trial(rig):
    work = start_work(rig)
    work.say("read=300")
    rig.model.rules = [rules.stray(ERRORS["no reason"], math.inf)]
    work.say()
    assert [call.status for call in work.replies] == [200, 200, 400]


def test_a_trial_has_the_parameters_of_the_request_and_stops_at_the_first_token(rig):
    work = compacted_once(rig)
    seen = len(work.replies)
    answers = [ERRORS["no reason"], Answer.endless_reasoning()]
    rig.model.answer_for = lambda _: answers.pop(0) if answers else None
    assert ending_of(work) == COMPLETED
    refused, trial, again = work.replies[seen:]
    differences = {key for key in refused.request | trial.request if refused.request.get(key) != trial.request.get(key)}
    assert differences <= {"messages", "dsh_session_log"}
    assert (trial.aborted, trial.input_tokens < refused.input_tokens / 2) == (True, True)
    assert again.prefix is refused.prefix


def test_stop_during_a_trial_ends_it_and_changes_nothing(rig):
    work = compacted_once(rig)
    unchanged, seen = Unchanged(work), len(work.replies)
    rig.model.rules = [rules.size_limit(50_000, "tokens", ERRORS["no reason"])]
    rig.model.replying.clear()
    work.send()
    (trial,) = wait_for(lambda: work.replies[seen + 1 :], "the trial")
    rig.dsh.stop_turn(work.id)
    wait_for(lambda: trial.aborted, "the trial to be broken off")
    work.wait_until_idle()
    rig.model.replying.set()
    unchanged.check()


def test_with_safeguards_off_there_is_no_trial(rig):
    work = compacted_once(rig)
    edit_policy(rig, safeguards=False)
    seen = len(work.replies)
    rig.model.rules = [rules.size_limit(50_000, "tokens", ERRORS["no reason"])]
    work.say()
    assert [call.status for call in work.replies[seen:]] == [400]


def test_an_answer_that_always_breaks_off_gets_no_trial(rig):
    work = compacted_once(rig)
    unchanged, seen = Unchanged(work), len(work.replies)
    rig.model.rules = [rules.stray(Answer.broken_stream(), math.inf)]
    assert ending_of(work) != COMPLETED
    assert len({call.input_tokens for call in work.replies[seen:]}) == 1
    unchanged.check()


def test_trying_a_model_that_refuses_another_models_calls(rig):
    """The smallest request has no call in it, and so passes."""
    work = Work.start(rig)
    work.say(f"{large_reads(2, files=3)},200,200")
    rig.model.demands_thinking = {"w500k"}
    rig.dsh.select_model(work.id, "w500k", "high")
    assert "thinking" in ending_of(work)
    rig.dsh.select_model(work.id, "deepseek-flash")
    assert (ending_of(work), work.records) == (COMPLETED, [])


def test_a_413_that_no_size_cures_costs_one_compaction(rig):
    work = compacted_once(rig)
    rig.model.rules = [rules.stray(Answer.error(413, ""), math.inf)]
    assert ending_of(work) != COMPLETED
    assert [record["cause"] for record in work.records] == ["manual", "overflow"]


def in_order(*answers):
    """The first requests get these answers, where None leaves one to the other rules."""
    left = list(answers)
    return lambda _: left.pop(0) if left else None


def test_a_trial_that_meets_a_throttle_is_sent_again(rig):
    work = compacted_once(rig)
    throttled = Answer.error(429, "Slow down")
    rig.model.rules = [in_order(None, throttled, throttled), rules.size_limit(50_000, "tokens", ERRORS["no reason"])]
    assert ending_of(work) == COMPLETED


def test_another_error_for_the_scrambled_request_does_not_prove_a_limit(rig):
    work = start_work(rig)
    work.say(large_reads(1, files=2))
    unchanged = Unchanged(work)
    rig.model.rules = [in_order(None, None, None, ERRORS["no credit"]), rules.content_filter("forbidden", FILTERED)]
    assert FILTERED.text in ending_of(work, "log:" + " and" * 25_000 + " forbidden" + " and" * 25_000)
    assert [call.status for call in work.replies[-4:]] == [400, 400, 200, 402]
    unchanged.check()


def test_a_place_that_another_session_takes_after_the_trial_is_no_limit(rig):
    work, other = compacted_once(rig), start_work(rig)
    unchanged, taken = Unchanged(work), Answer.error(400, "The slot is taken")
    rig.model.answer_for = lambda call: Answer.endless_reasoning() if call.session_id == other.id else None
    other.send()
    wait_for(lambda: other.replies, "the other session's request")
    rig.model.rules = [in_order(taken, None, taken, taken, taken)]
    assert taken.text in ending_of(work)
    rig.dsh.stop_turn(other.id)
    other.wait_until_idle()
    unchanged.check()


@pytest.mark.parametrize(
    ("errors", "limit", "shrinks"),
    [
        ([ERRORS["an outage"]] * 12, math.inf, []),
        ([ERRORS["an outage"]] * 12, 50_000, ["compaction/end"]),
        ([*[Answer.error(429, "Slow down")] * 10, ERRORS["an outage"], None, ERRORS["an outage"]], math.inf, []),
    ],
    ids=["an outage", "an outage that hides a limit", "a throttle, then a stray error"],
)
def test_on_a_route_that_retries_for_ever_only_a_limit_shrinks(rig, errors, limit, shrinks):
    work = Work.start(rig, None, "patient", provider="always")
    work.say(large_reads(1, files=7))
    rig.model.rules = [in_order(*errors), rules.size_limit(limit, "tokens", ERRORS["an outage"])]
    assert (ending_of(work), rig.log.shrinks(work.id)) == (COMPLETED, shrinks)
