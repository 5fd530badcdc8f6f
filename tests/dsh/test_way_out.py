"""A request is made to fit before it is sent, no summariser can fail a turn, and the user can always take over."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.rig import MODELS, key_of, plugin_row, running_rig
from tests.support.work import Work, edit_policy, small_reads
from tray.demo.harness import wait_for
from tray.demo.model import Answer

ELEVEN_FILES = "read=" + "+".join(["11000"] * 11)
PROVIDERS = {
    "chat": {
        "models": [
            {"id": "local", "contextWindow": 131_072, "maxTokens": 8_192},
            {"id": "tiny", "contextWindow": 32_768, "maxTokens": 4_096},
            {"id": "all-output", "contextWindow": 131_072, "maxTokens": 131_072},
        ]
    },
}
OWN_MODELS = {"large": (131_072, 8_192), "all-output": (131_072, 131_072)}


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dsh")
    patches = [plugin_row(folder, "other-trimmer")]
    with running_rig(folder, patches, models=MODELS | OWN_MODELS, providers=PROVIDERS) as rig:
        yield rig


def answer_summaries(rig, answer):
    rig.model.answer_for = lambda call: answer if call.compaction else None


def test_a_step_over_the_budget_is_trimmed_before_it_is_sent_and_no_further(rig):
    rig.model.size_limits = {"large": 125_000}
    work = Work.start(rig, model="large")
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


def test_room_is_made_for_a_paste_after_a_stopped_reply_which_names_no_adapter(rig):
    work = Work.start(rig, model="local", provider="chat")
    work.grow_to(70_000, files=20)
    rig.model.answer_for = lambda _: Answer.endless_reasoning()

    def leaves_a_stopped_reply():
        """DSH keeps the reply beside its prompt only if some of it arrived before Stop."""
        earlier, nodes = work.request, work.report["nodes"]
        work.send()
        wait_for(lambda: work.request is not earlier and work.request.status, "the reply to begin")
        rig.dsh.stop_turn(work.id)
        work.wait_until_idle()
        return work.report["nodes"] == nodes + 2

    wait_for(leaves_a_stopped_reply, "a stopped reply")
    rig.model.answer_for = lambda _: None
    request = work.say("log:" + " and" * 45_000)
    assert (request.status, request.max_tokens, len(work.records)) == (200, 8_192, 1)


def test_room_is_made_for_a_long_note_before_it_is_sent(rig):
    work = Work.start(rig, model="tiny", provider="chat")
    work.say(small_reads(1))
    work.say("read=1500+1500+1500+1500+700")
    edit_policy(rig, notes={work.id: "Rules:" + " and" * 4_990})
    request = work.say()
    assert (request.max_tokens > 1_000, "Rules:" in request.text) == (True, True)


@pytest.mark.parametrize("model", [{"provider": "chat"}, {}], ids=["pi-ai", "DeepSeek"])
def test_a_model_whose_output_limit_is_its_whole_window_is_compacted_like_any_other(rig, model):
    work = Work.start(rig, model="all-output", **model)
    work.grow_to(30_000, files=6)
    outcome = work.compact()
    assert (outcome["status"], outcome["record"]["error"]) == ("done", None)
    assert outcome["record"]["kept_tokens"] > 3_000
    assert "typed-prompt-" in work.checkpoint


@pytest.mark.parametrize(
    "answer",
    [Answer.refusal(), Answer.error(400), Answer.endless_text(), Answer.endless_reasoning()],
    ids=["refuses", "fails", "endless text", "endless reasoning"],
)
def test_a_small_window_is_never_overrun_whatever_the_summariser_does(rig, answer):
    rig.model.windows = {"w64k-r8k": 65_536}
    answer_summaries(rig, answer)
    work = Work.start(rig, model="w64k-r8k")
    work.say(small_reads(12, files=4))
    assert [call.status for call in work.replies] == [200] * 13
    assert {(record["ok"], record["method"]) for record in work.records} == {(True, "outline")}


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
        assert [record["ok"] for record in work.records if record["method"] != "trim"] == [True]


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
            assert work.compact(model=False)["record"]["method"] == "outline"
    wait_for(lambda: "the next question" in work.request.text, "the waiting message")
    (record,) = work.wait_for_records()
    assert (first.result()["status"], record["waited_ms"] >= 300) == ("cancelled" if way == "cancel" else "done", True)
    assert (len(work.shrinks()), work.summaries[0].aborted) == (int(way == "no model"), True)


@pytest.mark.parametrize("answer", [Answer.endless_text(), Answer.oversized()], ids=["endless", "1 MB"])
def test_a_runaway_summariser_gives_way_to_the_next(rig, answer):
    edit_policy(rig, summary={"model": key_of("w500k")}, guard={"compaction_timeout_ms": 8_000})
    rig.model.answer_for = lambda call: answer if call.model == "w500k" else None
    work = Work.start(rig)
    work.grow_to(30_000, files=6)
    record = work.compact()["record"]
    assert (record["ok"], record["summariser"], record["attempts"]) == (True, key_of("deepseek-flash"), 2)
