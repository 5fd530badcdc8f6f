"""Advice is proved by doing: predict from one run, then really run the same work at the other threshold."""

import json
import random
import re
from collections import namedtuple
from itertools import pairwise

import pytest

from tests.support.ahead import let_summaries_finish
from tests.support.rig import key_of
from tray.demo.harness import wait_for
from tray.demo.model import Answer, summary_with
from tray.folders import AppFolders

Run = namedtuple("Run", "session cost shrinks")
MODEL = "w200k"
HIT, MISS, OUTPUT = 0.04, 2, 8
# Reads by their size in tokens. Stock DSH trims those above 2,000.
SIZES = {"small": [400, 900, 1500, 1800, 1800, 5000], "large": [600, 4000, 7000, 9000, 11_000]}
SAID = "The export rounds each total once, so I will check the refund path next. " * 60


def summarise(call):
    """Far from the size that advice assumes, and never twice the same, since the cache would notice."""
    facts = "".join(f"- fact {number} of {call.input_tokens}, still needed\n" for number in range(400))
    return Answer(f"Written for {call.session_id}.\n\n{summary_with(facts)}") if call.compaction else None


def work_of(sizes, seed=1):
    """Turns that add up to about 100,000 tokens. Each step reads one file or two."""
    rng, turns, total = random.Random(seed), [], 0
    while total < 90_000:
        steps = [rng.choices(sizes, k=1 if max(sizes) > 10_000 else 2) for _ in range(3)]
        turns.append(f"read={','.join('+'.join(map(str, step)) for step in steps)} and go on with part {len(turns)}")
        total += sum(map(sum, steps))
    return turns


@pytest.fixture
def prices(rig):
    file = AppFolders.of_user().config / "prices.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    price = {"date": "2026-12", "currency": "CNY", "cache_hit": HIT, "cache_miss": MISS, "output": OUTPUT}
    file.write_text(json.dumps({"models": {key_of(MODEL): price}}))
    return file


def advice_for(rig, session):
    return json.loads(rig.cli("advise", "--session", session, "--json").stdout)


def run(rig, turns, percent, **policy):
    """A new session, with what the provider billed for it and how often a request was rewritten."""
    rig.model.answer_for = summarise
    let_summaries_finish(rig)  # advice assumes that they are ready in time
    rig.write_policy(threshold={"percent": percent}, **policy)
    session = rig.dsh.new_session("Work", MODEL)
    for turn in turns:
        rig.dsh.say(session, turn)
    # A summary that is due begins before this short turn, and so not after the bill has been added up.
    reply, rig.model.reply = rig.model.reply, "Done."
    rig.dsh.say(session)
    rig.model.reply = reply
    replies = rig.model.replies(session)
    calls = [*replies, *rig.summaries(session)]
    cost = sum(each.hit_tokens * HIT + each.miss_tokens * MISS + each.output_tokens * OUTPUT for each in calls) / 10**6
    return Run(session, cost, sum(after.hit_tokens < before.input_tokens for before, after in pairwise(replies)))


def assert_came_true(advice, source, percent, target):
    (option,) = (each for each in advice["options"] if each["percent"] == percent)
    assert advice["spent"]["cost"] == pytest.approx(source.cost, abs=1e-6)
    assert abs(option["compactions"] - target.shrinks) <= 1
    assert option["cost_ratio"] * source.cost == pytest.approx(target.cost, rel=0.1)


@pytest.mark.parametrize(
    ("kind", "reply", "lower", "policy"),
    [
        ("small", SAID, 20, {}),
        ("large", "Done.", 30, {"retain_tokens": 15_000, "summary": {"ahead": False}}),
        ("large", "Done.", 20, {"safeguards": False}),
    ],
    ids=["talking", "no summaries", "as DSH"],
)
def test_a_prediction_is_within_one_compaction_and_a_tenth_of_the_cost(rig, prices, kind, reply, lower, policy):
    run(rig, [f"read={','.join(['1800+1800'] * 10)}"], 20)  # another session, which shows the size of a summary
    turns, rig.model.reply = work_of(SIZES[kind]), reply
    high = run(rig, turns, 80, **policy)
    advice = advice_for(rig, high.session)
    assert [each["percent"] for each in advice["options"]] == [20, 30, 40, 50, 60, 70, 80]
    low = run(rig, turns, lower, **policy)
    assert low.shrinks >= high.shrinks + 2
    assert_came_true(advice, high, lower, low)
    hindsight = advice_for(rig, low.session)
    assert (hindsight["spent"]["trims"] > 0) == ("safeguards" in policy)
    assert_came_true(hindsight, low, 80, high)
    assert_came_true(hindsight, low, lower, low)


def test_a_short_session_gets_no_advice(rig):
    session = rig.session(12_000, turns=3)
    assert "too short to tell" in rig.cli("advise", "--session", session).stdout
    assert advice_for(rig, session)["options"] == []


def test_a_model_with_no_price_gets_tokens_and_a_bad_file_is_named(rig, prices):
    session = rig.dsh.new_session("Work", MODEL)
    rig.dsh.say(session, f"read={','.join(['4000'] * 12)}")
    prices.write_text('{"models": {')
    assert f"{prices} is not valid JSON" in rig.cli("advise", "--session", session, status=1).stderr
    prices.unlink()
    advice, replies = advice_for(rig, session), rig.model.replies(session)
    assert {each["cost_ratio"] for each in advice["options"]} == {None}
    assert advice["spent"]["cache_hit_tokens"] == sum(each.hit_tokens for each in replies)
    text = rig.cli("advise", "--session", session).stdout
    assert f"There is no price for {key_of(MODEL)}" in text
    assert re.search(r"\d+% (fewer|more) tokens", text)
    assert "has no price here" in text


def test_a_copy_pays_for_nothing_that_it_inherited_and_a_parent_shows_its_subagents(rig, prices):
    session = rig.dsh.new_session("Work", MODEL)
    rig.dsh.say(session, "read=4000,4000")
    seen = len(rig.model.calls)
    rig.dsh.say(session, "delegate read the mapping")
    theirs = wait_for(lambda: [each for each in rig.model.calls[seen:] if each.session_id != session], "the subagent")
    wait_for(lambda: all(each["state"] == "idle" for each in rig.bridge("GET", "/v1/state")["sessions"]))
    copy = rig.dsh.fork(session)
    rig.wait_for_report(copy)
    assert (advice_for(rig, copy)["spent"]["cost"] or 0, advice_for(rig, copy)["spent"]["output_tokens"]) == (0, 0)

    calls, ledger = rig.model.replies(theirs[0].session_id), rig.bridge("GET", f"/v1/sessions/{session}/ledger")
    cost = sum(each.hit_tokens * HIT + each.miss_tokens * MISS + each.output_tokens * OUTPUT for each in calls) / 10**6
    rig.restart()
    closed = rig.bridge("GET", f"/v1/sessions/{session}/ledger")
    assert (len(closed["calls"]), closed["fixed_tokens"]) == (len(ledger["calls"]), ledger["fixed_tokens"])
    assert ledger["fixed_tokens"] == pytest.approx(rig.model.replies(session)[0].input_tokens, rel=0.2)
    rig.dsh.open_session(session)
    subagents = advice_for(rig, session)["subagents"]
    assert (subagents["count"], subagents["cost"]) == (1, pytest.approx(cost, abs=1e-6))
    text = rig.cli("advise", "--session", session).stdout
    assert "Its subagent comes on top: ¥" in text
