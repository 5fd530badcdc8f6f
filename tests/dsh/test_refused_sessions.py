"""A session that the provider refuses as too large goes on, whatever the refusal's words."""

import pytest

from tests.support.providers import ADAPTERS, COMPLETED, ending_of, large_reads, provider_rig, start_work
from tests.support.work import Work, edit_policy, small_reads
from tray.demo.harness import wait_for
from tray.demo.model import Answer, ToolCall, rules

BAD_REQUEST = Answer.error(400, "Bad Request")
TOO_LARGE = Answer.error(413, "Request Entity Too Large")
LIMITS = {
    "a 402": (60_000, "tokens", Answer.error(402, "Prompt tokens limit exceeded. Add credits to go on.")),
    "a plan": (60_000, "tokens", Answer.error(400, "Your plan does not include requests of this kind")),
    "a 500": (60_000, "tokens", Answer.error(500, "llama_decode failed")),
    "a quota": (60_000, "tokens", Answer.error(400, "Quota exceeded for input per request")),
    "a 429 about this request": (60_000, "tokens", Answer.error(429, "Request too large: limit 60000 a minute")),
    "an empty 400": (60_000, "tokens", Answer.error(400, "")),
    "a 413": (240_000, "bytes", TOO_LARGE),
    "bytes": (240_000, "bytes", Answer.error(400, "The body may have at most 240000 bytes")),
    "characters": (200_000, "characters", Answer.error(422, "String should have at most 200000 characters")),
    "items": (16, "items", Answer.error(400, "Invalid 'messages': expected an array of at most 16 elements")),
}


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    with provider_rig(
        tmp_path_factory.mktemp("dsh"), models={"w32k": (32_768, 4_096), "small": (65_536, 8_192)}
    ) as rig:
        yield rig


@pytest.fixture(autouse=True)
def _windows_are_enforced(rig):
    rig.model.windows = {"w32k": 32_768 - 4_096, "w64k-r8k": 65_536}


@pytest.mark.parametrize("adapter", ADAPTERS)
@pytest.mark.parametrize("limit", LIMITS)
def test_a_limit_inside_the_window_in_any_words(rig, adapter, limit):
    rig.model.rules = [rules.size_limit(*LIMITS[limit])]
    work = start_work(rig, adapter)
    assert ending_of(work, "read=" + ",".join(["7000"] * 9)) == COMPLETED
    assert [(record["cause"], record["ok"]) for record in work.wait_for_records()] == [("overflow", True)]
    answered = [call for call in work.replies if call.status == 200]
    assert {name for call in answered for name in work.whole_in(call)} == set(work.files)
    assert (len(work.files), work.summaries) == (9, [])


@pytest.mark.parametrize(
    ("refusal", "statuses"),
    [(Answer.overflow(), [400, 200]), (TOO_LARGE, [413, 200]), (BAD_REQUEST, [400, 200, 400, 200])],
    ids=["DSH's overflow code", "a 413", "other words"],
)
def test_only_a_refusal_that_could_mean_something_else_is_tried_first(rig, refusal, statuses):
    work = start_work(rig)
    work.say(large_reads(2, files=3))
    seen = len(work.replies)
    rig.model.rules = [rules.size_limit(60_000, "tokens", refusal)]
    assert ending_of(work) == COMPLETED
    assert [call.status for call in work.replies[seen:]] == statuses


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_a_step_of_six_chinese_files_that_is_refused_with_no_reason(rig, adapter):
    rig.model.rules = [rules.size_limit(60_000, "tokens", BAD_REQUEST)]
    work = start_work(rig, adapter)
    for _ in range(2):
        assert ending_of(work, "read-zh=" + "+".join(["9000"] * 6)) == COMPLETED
        assert all(name in work.request.text for name in work.files[-6:])
    assert ending_of(work) == COMPLETED


@pytest.mark.parametrize("refusal", [Answer.overflow(), TOO_LARGE, BAD_REQUEST], ids=["overflow", "413", "no reason"])
@pytest.mark.parametrize("filler", [" and" * 70_000, "和" * 120_000], ids=["English", "Chinese"])
def test_a_paste_that_can_never_fit_is_shortened_to_its_ends(rig, refusal, filler):
    rig.model.rules = [rules.size_limit(60_000, "tokens", refusal)]
    work = start_work(rig)
    work.say(large_reads(1))
    assert ending_of(work, f"The log starts.{filler} The log ends.") == COMPLETED
    assert ("The log starts." in work.request.text, "The log ends." in work.request.text) == (True, True)
    assert ending_of(work) == COMPLETED


def test_a_paste_of_five_megabytes(rig):
    rig.model.size_limits = {"deepseek-v4-pro": 200_000}
    work = Work.start(rig, model="deepseek-v4-pro")
    work.say(large_reads(1))
    assert ending_of(work, "log:" + " and" * 1_250_000) == COMPLETED
    assert (ending_of(work), work.summaries) == (COMPLETED, [])


def test_a_paste_over_the_declared_window_gets_the_room_that_the_provider_has(rig):
    rig.model.windows = {"small": 90_000}
    work = Work.start(rig, model="small")
    work.say(small_reads(3, files=5))
    paste = "log:" + " and" * 62_000
    request = work.say(paste)
    assert (request.status, paste in request.text) == (200, True)


def test_a_subagent_that_is_refused_goes_on(rig):
    rig.model.rules = [rules.size_limit(60_000, "tokens", BAD_REQUEST)]
    work = start_work(rig)
    earlier = {call.session_id for call in rig.model.calls} | {work.id, ""}
    rig.model.agent.assign(work.id, [[ToolCall("subagent", {"description": "Errand", "prompt": large_reads(7)})]])
    work.say()
    (subagent,) = wait_for(lambda: {call.session_id for call in rig.model.calls} - earlier, "the subagent")
    assert wait_for(lambda: rig.log.endings(subagent), "its turn to end") == [COMPLETED]
    assert (rig.log.shrinks(subagent), len(rig.model.agent.files[subagent])) == (["compaction/end"], 7)


def test_a_checkpoint_too_large_for_a_new_model_is_made_again(rig):
    work = Work.start(rig)
    for number in range(10):
        work.say(f"message {number}:" + " and" * 2_500)
    work.say(large_reads(2, files=8))
    work.compact(tail=False)
    assert work.say().input_tokens > rig.model.windows["w32k"]
    rig.dsh.select_model(work.id, "w32k")
    assert ending_of(work) == COMPLETED
    assert (work.records[-1]["cause"], work.records[-1]["ok"]) == ("threshold", True)
    assert "message 9:" in work.request.text


@pytest.mark.parametrize(("model", "whole"), [("w32k", False), ("w128k-r8k", True)])
def test_notes_take_at_most_a_quarter_of_the_models_budget(rig, model, whole):
    notes = "首" + "规则" * 9_900 + "尾"
    work = Work.start(rig, model=model)
    edit_policy(rig, notes={work.id: notes})
    work.grow_to(110_000 if whole else 30_000, files=6 if whole else 1)
    text = work.say().text
    assert (work.request.status, notes in text) == (200, whole)
    assert ("首规则" in text, "规则尾" in text) == (True, True)


def test_a_refusal_in_another_session_does_not_shorten_the_notes(rig):
    work = start_work(rig)
    work.say(large_reads(2, files=3))
    other = Work.start(rig, model=work.request.model)
    notes = "Start." + " and" * 4_500 + " End."
    edit_policy(rig, notes={work.id: notes})
    rig.model.answer_for = lambda call: TOO_LARGE if call.session_id == other.id else None
    assert other.say().status == 413
    work.compact()
    assert notes in work.checkpoint


def test_a_note_that_joins_a_refused_step_does_not_cost_its_results(rig):
    rig.model.rules = [rules.size_limit(45_000, "tokens", Answer.overflow())]
    work = start_work(rig)
    work.grow_to(38_000, files=6)
    rig.model.answer_for = lambda _: edit_policy(rig, notes={work.id: "Deploy on Fridays."})
    request = work.say(small_reads(1, files=6))
    assert [record["cause"] for record in work.records] == ["overflow"]
    assert (work.whole_in(request), "Deploy on Fridays." in request.text) == (work.files[-6:], True)


def test_a_message_sent_back_reaches_the_agent_though_its_request_is_refused(rig):
    work = start_work(rig)
    work.say("read=5000")
    work.say(small_reads(2))
    work.compact(tail=False)
    work.grow_to(40_000, files=6)
    rig.model.rules = [rules.size_limit(work.request.input_tokens + 2_000, "tokens", Answer.overflow())]
    route, middle = f"/v1/sessions/{work.id}/recall", f"middle-of-{work.files[0]}"
    hits = rig.bridge("POST", f"{route}/search", {"query": middle})["hits"]
    rig.bridge("POST", f"{route}/send", {"id": next(hit["id"] for hit in hits if middle in hit["excerpt"])})
    request = work.say()
    assert (work.records[-1]["cause"], request.status, middle in request.text) == ("overflow", 200, True)
