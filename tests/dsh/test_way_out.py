"""When every safeguard says no, the turn still goes on, and the user can always take over."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.rig import ANTHROPIC_ROUTE, MODELS, key_of, plugin_row, running_rig
from tests.support.summaries import GOOD_SUMMARIES
from tests.support.work import Work, edit_policy, small_reads
from tray.demo.harness import wait_for
from tray.demo.model import SUMMARY, Answer

PROSE = GOOD_SUMMARIES["prose for a custom template"][1]
ELEVEN_FILES = "read=" + "+".join(["11000"] * 11)
PROVIDERS = {
    "chat": {
        "models": [
            {"id": "local", "contextWindow": 131_072, "maxTokens": 8_192},
            {"id": "tiny", "contextWindow": 32_768, "maxTokens": 4_096},
            {"id": "all-output", "contextWindow": 131_072, "maxTokens": 131_072},
        ]
    },
    "anthropic": ANTHROPIC_ROUTE,
}
# What a provider has refused is remembered for its model, so each test that is refused has a model of its own.
OWN_MODELS = {f"small-{number}": (65_536, 8_192) for number in range(6)}
OWN_MODELS |= {f"large-{number}": (131_072, 8_192) for number in range(5)}
OWN_MODELS |= {"all-output": (131_072, 131_072), "half-output": (131_072, 65_536)}


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dsh")
    patches = [plugin_row(folder, "other-trimmer")]
    with running_rig(folder, patches, models=MODELS | OWN_MODELS, providers=PROVIDERS) as rig:
        yield rig


def answer_summaries(rig, answer):
    rig.model.answer_for = lambda call: answer if call.compaction else None


def test_a_step_over_the_budget_is_trimmed_before_it_is_sent_and_no_further(rig):
    rig.model.size_limits = {"large-0": 125_000}
    work = Work.start(rig, model="large-0")
    request = work.say(ELEVEN_FILES)
    assert [call.status for call in work.replies] == [200, 200]
    assert len(work.whole_in(request)) == 8
    assert [(record["method"], record["trimmed_nodes"]) for record in work.wait_for_records()] == [("trim", 3)]


def test_pi_ai_is_left_room_to_answer(rig):
    work = Work.start(rig, model="local", provider="chat")
    request = work.say("read=" + "+".join(["10800"] * 10))
    assert (request.status, request.max_tokens) == (200, 8_192)


def test_room_is_made_for_a_paste_that_would_not_fit_below_the_trigger(rig):
    work = Work.start(rig, model="local", provider="chat")
    work.grow_to(70_000, files=20)
    request = work.say("log:" + " and" * 45_000)
    assert (request.status, request.max_tokens, len(work.records)) == (200, 8_192, 1)
    work.check_nothing_lost()


def test_room_is_made_for_a_long_note_before_it_is_sent(rig):
    work = Work.start(rig, model="tiny", provider="chat")
    work.say(small_reads(1))
    work.say("read=1500+1500+1500+1500+700")
    edit_policy(rig, notes={work.id: "Rules:" + " and" * 4_990})
    request = work.say()
    assert (request.max_tokens > 1_000, "Rules:" in request.text) == (True, True)


@pytest.mark.parametrize(
    ("model", "refusal"),
    [("large-1", Answer.error(413, "Request Entity Too Large")), ("large-2", Answer.error(400, "InvalidParameter"))],
    ids=["413", "words that nobody knows"],
)
def test_a_refusal_below_the_budget_is_recovered_from_in_any_words(rig, model, refusal):
    rig.model.answer_for = lambda call: refusal if call.input_tokens > 70_000 else None
    work = Work.start(rig, model=model)
    assert work.say("read=" + "+".join(["11000"] * 7)).status == 200
    assert work.say(small_reads(14)).status == 200
    assert {record["cause"] for record in work.records} == {"overflow"}


@pytest.mark.parametrize("threshold", [{}, {"enabled": False}], ids=["a small session", "the threshold off"])
def test_an_unexplained_refusal_compacts_nothing_where_dsh_would_not_have(rig, threshold):
    work = Work.start(rig, model="large-3")
    work.set_threshold(**threshold)
    work.grow_to(70_000 if threshold else 40_000, files=10)
    rig.model.answer_for = lambda _: Answer.error(400, "Content was blocked")
    assert work.say().status == 400
    assert (work.summaries, work.records) == ([], [])


def test_an_unexplained_refusal_below_a_size_that_was_accepted_is_not_one_of_size(rig):
    work = Work.start(rig, 40_000, "large-3")
    work.grow_to(44_000)
    rig.model.answer_for = lambda _: Answer.error(400, "Content was blocked")
    assert work.say().status == 400
    assert [record["cause"] for record in work.records] == ["threshold"]


@pytest.mark.parametrize(
    ("model", "answer"),
    [("small-0", Answer(PROSE)), ("small-1", Answer(SUMMARY, seconds=2))],
    ids=["no headings", "longer than the deadline"],
)
def test_the_only_models_summary_is_taken_once_the_session_is_stuck(rig, model, answer):
    edit_policy(rig, guard={"compaction_timeout_ms": 1_000})
    rig.model.windows = {model: 65_536}
    answer_summaries(rig, answer)
    work = Work.start(rig, model=model)
    request = work.say(small_reads(12))
    assert [call.status for call in work.replies] == [200] * 13
    assert (work.records[0]["ok"], work.records[-1]["ok"]) == (False, True)
    assert answer.text in request.text


@pytest.mark.parametrize("fault", ["silent past the deadline", "refuses"])
def test_last_of_all_dsh_summarises_as_it_does_alone(rig, fault):
    model = "small-2" if fault == "refuses" else "small-3"
    edit_policy(rig, guard={"compaction_timeout_ms": 500}, summary={"ahead": False})
    rig.model.windows = {model: 65_536}
    if fault == "refuses":
        answer_summaries(rig, Answer.refusal())
    else:
        rig.model.summary_delay = 1.5
    work = Work.start(rig, model=model)
    request = work.say(f"{small_reads(3, files=12)} Keep the CSV columns.")
    assert [call.status for call in work.replies] == [200, 200, 200, 400, 200]
    assert [record["cause"] for record in work.records if record["ok"]] == ["overflow"]
    assert "Keep the CSV columns." in request.text


def test_dsh_has_its_turn_before_pi_ai_leaves_no_room_to_answer(rig):
    edit_policy(rig, guard={"compaction_timeout_ms": 500}, summary={"ahead": False})
    rig.model.summary_delay = 1.5
    work = Work.start(rig, model="local", provider="chat")
    work.say(small_reads(4, files=18))
    assert [(call.status, call.max_tokens > 1_000) for call in work.replies] == [(200, True)] * 5
    assert [record["ok"] for record in work.records][-2:] == [False, True]


@pytest.mark.parametrize("model", [{"provider": "chat"}, {}], ids=["pi-ai", "DeepSeek"])
def test_a_model_whose_output_limit_is_its_whole_window_is_compacted_like_any_other(rig, model):
    work = Work.start(rig, model="all-output", **model)
    work.grow_to(30_000, files=6)
    outcome = work.compact()
    assert (outcome["status"], outcome["record"]["error"]) == ("done", None)
    assert outcome["record"]["kept_tokens"] > 3_000
    assert "## The user's own words" in work.checkpoint


def test_an_unexplained_refusal_that_lasts_costs_one_summary(rig):
    edit_policy(rig, summary={"model": key_of("w500k")})
    work = Work.start(rig)
    work.say("Keep these words:" + " and" * 6_000)
    work.grow_to(50_000, files=10)
    work.compact()
    work.say(small_reads(1, files=10))
    rig.dsh.select_model(work.id, "w200k")
    rig.model.answer_for = lambda call: Answer.error(400, "Unknown parameter") if call.model == "w200k" else None
    assert work.say().status == 400
    assert [record["cause"] for record in work.records] == ["manual", "overflow"]


def test_a_refused_summary_is_not_paid_for_at_each_step_while_the_provider_answers(rig):
    answer_summaries(rig, Answer.refusal())
    work = Work.start(rig, model="half-output")
    work.say(f"{small_reads(4, files=9)}{',1500' * 8}")
    assert {call.status for call in work.replies} == {200}
    assert 1 <= len(work.records) <= 3


def test_a_trim_gets_a_session_out_whose_summariser_never_ends(rig):
    edit_policy(rig, guard={"compaction_timeout_ms": 500})
    answer_summaries(rig, Answer.endless_text())
    work = Work.start(rig, model="large-4")
    work.say(f"{small_reads(2, files=6)},{ELEVEN_FILES.removeprefix('read=')}")
    assert [(record["error"], record["method"]) for record in work.wait_for_records(2)] == [
        ("TIMEOUT", "summary"),
        (None, "trim"),
    ]
    assert work.request.status == 200


@pytest.mark.parametrize("when", ["always", "once"])
def test_another_plugins_trims_block_nothing(rig, when):
    work = Work.start(rig, 40_000)
    work.say("read=5000,5000")
    rig.dsh.command(work.id, f"/trim {when}")
    if when == "once":
        assert work.wait_for_records()[0]["method"] == "trim"
        assert work.report["state"] == "idle"
        assert work.compact()["status"] == "done"
    else:
        work.say("read=" + ",".join(["1500+1500+4000"] * 8))
        assert max(call.input_tokens for call in work.replies) < 41_000
        assert [record["ahead"] for record in work.records if record["method"] == "summary"] == [True]


@pytest.mark.parametrize("way", ["cancel", "no model"])
def test_the_user_can_end_a_compaction_that_hangs_while_their_message_waits(rig, way):
    work = Work.start(rig)
    work.grow_to(30_000, files=6)
    rig.model.summarising.clear()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(work.compact)
        wait_for(lambda: work.summaries, "the summary call")
        assert not work.report["message_waiting"]
        work.send("the next question")
        work.wait_for(message_waiting=True)
        time.sleep(0.3)
        if way == "cancel":
            assert rig.bridge("DELETE", f"/v1/sessions/{work.id}/compact") == {"cancelled": True}
        else:
            assert work.compact(model=False)["record"]["method"] == "digest"
    wait_for(lambda: "the next question" in work.request.text, "the waiting message")
    (record,) = work.wait_for_records()
    assert (first.result()["status"], record["waited_ms"] >= 300) == ("cancelled" if way == "cancel" else "done", True)
    assert (len(work.shrinks()), work.summaries[0].aborted) == (int(way == "no model"), True)


def test_after_cancel_a_waiting_message_does_not_start_the_same_compaction_again(rig):
    work = Work.start(rig)
    work.grow_to(30_000, files=6)
    work.set_threshold(tokens=25_000)
    rig.model.summarising.clear()
    with ThreadPoolExecutor() as pool:
        pool.submit(work.compact)
        wait_for(lambda: work.summaries, "the summary call")
        work.send("the next question")
        work.wait_for(message_waiting=True)
        rig.bridge("DELETE", f"/v1/sessions/{work.id}/compact")
    wait_for(lambda: "the next question" in work.request.text, "the waiting message")
    assert (len(work.summaries), work.report["breaker"]["failures"]) == (1, 1)


def test_after_cancel_a_stuck_turn_asks_for_no_other_summary(rig):
    edit_policy(rig, summary={"ahead": False})
    rig.model.windows = {"small-5": 57_344}
    work = Work.start(rig, model="small-5")
    work.grow_to(35_000, files=6)
    rig.model.summarising.clear()
    work.send(small_reads(1, files=18))
    wait_for(lambda: work.summaries, "the summary call")
    rig.bridge("DELETE", f"/v1/sessions/{work.id}/compact")
    rig.model.summarising.set()
    work.wait_until_idle()
    assert len(work.summaries) == 1
    assert work.say().status == 200


def test_no_model_takes_over_from_the_triggers_job_inside_the_turn(rig):
    work = Work.start(rig, 40_000)
    rig.model.summarising.clear()
    work.send(work.reads_to(50_000))
    work.wait_for(state="compacting")
    assert work.compact(model=False)["status"] == "done"
    work.wait_until_idle()
    assert [(record["cause"], record["method"]) for record in work.records] == [("threshold", "digest")]


def test_no_model_gets_out_of_a_paste_of_five_megabytes(rig):
    rig.model.size_limits = {"deepseek-v4-pro": 200_000}
    work = Work.start(rig, model="deepseek-v4-pro")
    work.grow_to(20_000)
    assert work.say("log:" + " and" * 1_250_000).status == 413
    assert work.records == []
    assert work.compact(model=False)["record"]["after_tokens"] < 50_000
    assert (work.say().status, work.summaries) == (200, [])


def test_signed_thinking_is_left_out_once_the_provider_refuses_it(rig):
    rig.model.signs_thinking = {"signing"}
    work = Work.start(rig, 40_000, "signing", provider="anthropic")
    work.say(small_reads(14))
    work.say()
    refused = [call for call in work.replies if call.status != 200]
    assert len(refused) == len(work.records) >= 2
    assert all(record["ok"] for record in work.records)
    assert work.request.miss_tokens < 1_000
    work.check_nothing_lost()
    rig.cli("reset")
    assert work.say().status == 200


@pytest.mark.parametrize("answer", [Answer.endless_text(), Answer.oversized()], ids=["endless", "1 MB"])
def test_a_runaway_summariser_gives_way_to_the_next(rig, answer):
    edit_policy(rig, summary={"model": key_of("w500k")}, guard={"compaction_timeout_ms": 8_000})
    rig.model.answer_for = lambda call: answer if call.model == "w500k" else None
    work = Work.start(rig)
    work.grow_to(30_000, files=6)
    record = work.compact()["record"]
    assert (record["ok"], record["summariser"], record["attempts"]) == (True, key_of("deepseek-flash"), 2)
