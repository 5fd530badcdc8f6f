"""A session that the provider refuses as too large always has a way back."""

import pytest

from tests.support.rig import MODELS, running_rig
from tests.support.work import Work, edit_policy, small_reads
from tray.demo.model import Answer

WINDOWS = {"w32k": 32_768 - 4_096, "w64k-r8k": 65_536}
# What a provider has refused is remembered for its model.
OWN_MODELS = {"w32k": (32_768, 4_096), "small": (65_536, 8_192)}
OWN_MODELS |= {f"large-{number}": (200_000, 32_000) for number in range(8)}


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    with running_rig(tmp_path_factory.mktemp("dsh"), models=MODELS | OWN_MODELS) as rig:
        yield rig


@pytest.fixture(autouse=True)
def _windows_are_enforced(rig):
    rig.model.windows = WINDOWS


def with_a_large_checkpoint(rig):
    """Its checkpoint holds 20K of the user's words, which a window of 32K has no room for."""
    work = Work.start(rig)
    for number in range(30):
        work.say(f"message {number}:" + " and" * 2_500)
    rig.cli("now", "--no-tail", "--session", work.id)
    assert work.say().input_tokens > WINDOWS["w32k"]
    return work


def test_a_checkpoint_too_large_for_a_new_model_is_made_again(rig):
    work = with_a_large_checkpoint(rig)
    rig.dsh.select_model(work.id, "w32k")
    assert work.say().status == 200
    assert (work.records[-1]["cause"], work.records[-1]["ok"]) == ("threshold", True)
    assert "message 0:" in work.request.text
    work.check_nothing_lost()


def test_a_digest_makes_such_a_checkpoint_again_too(rig):
    work = with_a_large_checkpoint(rig)
    rig.model.summary_status = 400
    rig.dsh.select_model(work.id, "w32k")
    assert work.say().status == 400
    rig.cli("now", "--no-model", "--session", work.id)
    assert work.say().status == 200


def test_a_small_checkpoint_is_not_summarised_again_for_a_paste(rig):
    work = Work.start(rig, model="w64k-r8k")
    work.grow_to(30_000)
    rig.model.summarise = lambda _: (
        "## Goal\n" + "".join(f"- finding number {n}\n" for n in range(400)) + "## Next\n- x"
    )
    work.compact(tail=False)
    work.say()
    assert work.say("log:" + " and" * 70_000).status == 400
    assert len(work.summaries) == 1


@pytest.mark.parametrize(("model", "whole"), [("w32k", False), ("w128k-r8k", True)])
def test_notes_take_at_most_a_quarter_of_the_models_budget(rig, model, whole):
    notes = "首" + "规则" * 9_900 + "尾"
    work = Work.start(rig, model=model)
    edit_policy(rig, notes={work.id: notes})
    work.grow_to(110_000 if whole else 30_000, files=3 if whole else 1)
    text = work.say().text
    assert (work.request.status, notes in text, "are left out" in text) == (200, whole, not whole)
    assert "首规则" in text
    assert "规则尾" in text


def test_a_digest_takes_a_paste_that_the_provider_has_refused(rig):
    work = Work.start(rig, model="w64k-r8k")
    work.grow_to(20_000)
    rig.model.summary_status = 402
    work.say("log:" + " and" * 70_000)
    assert work.say().status == 400
    rig.cli("now", "--no-model", "--session", work.id)
    assert work.say().status == 200


def test_after_a_switch_to_a_larger_model_a_refused_paste_is_kept_again(rig):
    work = Work.start(rig, model="w64k-r8k")
    work.grow_to(20_000)
    rig.model.summary_status = 400
    paste = "log:" + " and" * 70_000
    work.say(paste)
    assert work.say().status == 400
    rig.dsh.select_model(work.id, "deepseek-flash")
    rig.cli("now", "--no-model", "--session", work.id)
    assert paste in work.say().text


def test_a_paste_over_the_declared_window_gets_the_room_that_the_provider_has(rig):
    rig.model.windows = {"small": 90_000}
    work = Work.start(rig, model="small")
    work.say(small_reads(3, files=5))
    paste = "log:" + " and" * 62_000
    request = work.say(paste)
    assert (request.status, paste in request.text) == (200, True)


def test_a_paste_that_cannot_fit_is_not_summarised_in_its_own_turn(rig):
    rig.model.windows = {"deepseek-flash": 1_000_000}
    work = Work.start(rig)
    work.grow_to(20_000)
    assert work.say("log:" + " and" * 1_100_000).status == 400
    assert [call.input_tokens < 30_000 for call in work.summaries] == [True]


def test_a_digest_takes_a_paste_that_was_refused_in_unknown_words(rig):
    refusal = Answer.error(400, "InvalidParameter")
    rig.model.answer_for = lambda call: refusal if call.compaction or call.input_tokens > 70_000 else None
    work = Work.start(rig, model="large-0")
    work.grow_to(20_000)
    assert work.say("log:" + " and" * 70_000).status == 400
    work.compact(model=False)
    assert work.say().status == 200


def test_a_digest_takes_a_chinese_paste_that_the_meter_counts_low(rig):
    rig.model.size_limits, rig.model.summary_status = {"large-1": 85_000}, 402
    work = Work.start(rig, model="large-1")
    work.grow_to(62_000, files=12)
    assert work.say("log:" + "和" * 80_000).status == 413
    work.compact(model=False)
    assert work.say().status == 200


def test_a_refusal_in_another_session_does_not_shorten_the_notes(rig):
    work, other = Work.start(rig, model="large-2"), Work.start(rig, model="large-2")
    notes = "Start." + " and" * 4_500 + " End."
    edit_policy(rig, notes={work.id: notes})
    work.grow_to(60_000, files=12)
    rig.model.answer_for = lambda call: Answer.error(413, "Too large") if call.session_id == other.id else None
    assert other.say().status == 413
    work.compact()
    assert notes in work.checkpoint


def test_a_quota_that_speaks_of_a_token_limit_takes_no_history(rig):
    work = Work.start(rig, model="large-3")
    work.say("read=6000,6000,6000,6000")
    rig.model.answer_for = lambda _: Answer.error(429, "Quota exceeded: the token limit of this key has been reached")
    assert work.say().status == 429
    assert (work.summaries, work.records) == ([], [])


def test_a_paste_that_no_provider_would_take_costs_a_compacted_session_no_history(rig):
    rig.model.size_limits = {"large-4": 250_000}
    work = Work.start(rig, model="large-4")
    work.say(small_reads(2))
    work.compact()
    work.say("read=6000,6000")
    assert work.say("log:" + " and" * 300_000).status == 413
    assert [record["cause"] for record in work.records] == ["manual"]


def test_a_digest_keeps_the_tail_after_a_refusal_of_a_size_that_was_accepted(rig):
    work = Work.start(rig, model="large-5")
    work.grow_to(90_000, files=6)
    work.compact()
    rig.model.answer_for = lambda _: Answer.error(400, "Content was blocked")
    assert work.say().status == 400
    assert work.compact(model=False)["reason"] == "just_compacted"


def test_a_note_that_joins_a_refused_step_does_not_cost_its_results(rig):
    rig.model.windows = {"large-6": 45_000}
    work = Work.start(rig, model="large-6")
    work.grow_to(38_000, files=6)

    def set_a_note(call):
        if not call.compaction:
            edit_policy(rig, notes={work.id: "Deploy on Fridays."})

    rig.model.answer_for = set_a_note
    request = work.say(small_reads(1, files=6))
    assert [record["cause"] for record in work.records] == ["overflow"]
    assert (work.whole_in(request), "Deploy on Fridays." in request.text) == (work.files[-6:], True)


def test_a_message_sent_back_reaches_the_agent_though_its_request_is_refused(rig):
    work = Work.start(rig, model="large-7")
    work.say("read=5000")
    work.say(small_reads(2))
    work.compact(tail=False)
    work.grow_to(40_000, files=6)
    rig.model.windows = {"large-7": work.request.input_tokens + 2_000}
    route, middle = f"/v1/sessions/{work.id}/recall", f"middle-of-{work.files[0]}"
    hit = next(
        hit for hit in rig.bridge("POST", f"{route}/search", {"query": middle})["hits"] if middle in hit["excerpt"]
    )
    rig.bridge("POST", f"{route}/send", {"id": hit["id"]})
    request = work.say()
    assert (work.records[-1]["cause"], request.status, middle in request.text) == ("overflow", 200, True)
