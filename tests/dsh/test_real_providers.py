"""Summaries through providers as they really behave."""

import pytest

from tests.support.rig import key_of, running_rig
from tests.support.work import Work, edit_policy
from tray.demo.model import SUMMARY, Answer

PROVIDERS = {
    "chat": {"models": [{"id": "local", "contextWindow": 131_072, "maxTokens": 8_192}, {"id": "ollama"}]},
}
LOCAL = {"model": "local", "provider": "chat"}


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    with running_rig(tmp_path_factory.mktemp("dsh"), providers=PROVIDERS) as rig:
        yield rig


def grown(rig, tokens=25_000, **options):
    work = Work.start(rig, **options)
    work.grow_to(tokens, files=20 if tokens > 50_000 else 4)
    return work


def test_pieces_through_pi_ai_have_room_to_answer_and_a_cut_off_halves_one(rig):
    edit_policy(rig, summary={"model": "chat/local"})
    work = grown(rig, 200_000)
    rig.model.next_summaries = [Answer.cut_off()]
    record = work.compact(tail=False)["record"]
    assert (record["method"], record["summariser"]) == ("pieces", "chat/local")
    assert {call.max_tokens for call in work.summaries} == {8_192}
    assert work.summaries[1].input_tokens == pytest.approx(work.summaries[0].input_tokens / 2, rel=0.05)


def test_a_summariser_that_reads_only_part_gets_pieces_of_that_size_and_the_user_is_told(rig):
    edit_policy(rig, summary={"model": "chat/ollama"})
    rig.model.read_limits = {"ollama": 4_096}
    work = grown(rig, 30_000)
    record = work.compact(tail=False)["record"]
    whole, *pieces = work.summaries
    assert (record["method"], record["summariser"], whole.read_tokens) == ("pieces", "chat/ollama", 4_096)
    assert max(call.input_tokens for call in pieces) < 4_096
    assert work.report["short_read"] == {"model": "chat/ollama", "tokens": 4_096}
    work.say()
    work.check_nothing_lost()


@pytest.mark.parametrize(
    ("options", "answers"),
    [
        ({}, [Answer.error(503, "upstream is busy")]),
        (LOCAL, [Answer.rate_limit(None)] * 3),
        ({}, [Answer.tool_call()]),
        ({}, [Answer.tool_call("")]),
        ({}, [Answer(" ")]),
    ],
    ids=["a 5xx", "a lasting 429 through pi-ai", "a tool call", "a bare call", "no text"],
)
def test_the_only_summariser_is_asked_again(rig, options, answers):
    work = grown(rig, **options)
    rig.model.next_summaries = list(answers)
    record = work.compact()["record"]
    assert (record["ok"], record["attempts"]) == (True, len(answers) + 1)
    assert work.summaries[-1].miss_tokens < 1_000


def test_a_whole_summary_beside_a_stray_call_is_kept(rig):
    work = grown(rig)
    rig.model.next_summaries = [Answer.tool_call(SUMMARY)]
    assert work.compact()["record"]["attempts"] == 1
    assert SUMMARY in work.say().text


def test_after_a_model_switch_the_summary_has_the_effort_that_is_cached(rig):
    work = grown(rig, effort="low")
    rig.dsh.select_model(work.id, "deepseek-v4-pro", "max")
    work.compact()
    (call,) = work.summaries
    assert (call.model, call.effort, call.miss_tokens < 1_000) == ("deepseek-flash", "low", True)


def test_pieces_on_flash_carry_no_empty_list_of_tools(rig):
    rig.model.refuses_empty_tools = True
    work = grown(rig)
    rig.model.next_summaries = [Answer.overflow()]
    record = work.compact()["record"]
    assert (record["ok"], record["method"], record["summariser"]) == (True, "pieces", key_of("deepseek-flash"))


@pytest.mark.parametrize("role", ["the chosen summariser", "a fallback"])
def test_deepseek_can_summarise_another_models_tool_turns(rig, role):
    rig.model.demands_thinking = {"deepseek-flash"}
    work = grown(rig, **LOCAL)
    if role == "the chosen summariser":
        edit_policy(rig, summary={"model": key_of("deepseek-flash")})
    else:
        rig.model.answer_for = lambda call: Answer.error(400, "No such model") if call.model == "local" else None
        edit_policy(rig, summary={"fallbacks": [key_of("deepseek-flash")]})
    record = work.compact(tail=False)["record"]
    assert (record["ok"], record["summariser"]) == (True, key_of("deepseek-flash"))
    (call,) = [call for call in work.summaries if call.model == "deepseek-flash"]
    assert work.whole_in(call) == work.files


@pytest.mark.parametrize("words", ["Connection aborted", "The upstream cancelled the request"])
def test_a_providers_error_in_a_compaction_that_is_only_watched_is_not_the_users_cancel(rig, words):
    edit_policy(rig, safeguards=False)
    work = grown(rig)
    rig.model.next_summaries = [Answer.error(502, words)]
    assert work.type_compact()["kind"] == "error"
    (record,) = work.wait_for_records()
    assert (record["ok"], record["error"] == "CANCELLED") == (False, False)
