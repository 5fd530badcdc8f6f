"""The sizes that decide a compaction, and that are shown, are those that the provider then counts."""

import pytest

from tests.support.work import Work, edit_policy, small_reads
from tray.demo.harness import wait_for
from tray.demo.model import Answer, ToolCall


@pytest.fixture
def long_instructions(rig):
    file = rig.dsh.workspace / "AGENTS.md"
    file.write_text("Always run the tests before you commit.\n" * 1_475)
    yield
    file.unlink()


@pytest.mark.usefixtures("long_instructions")
def test_what_dsh_injects_again_is_counted(rig):
    work = Work.start(rig, model="w64k-r8k")
    work.say(small_reads(26, files=1))
    shrinks = work.shrinks()
    assert len(shrinks) == len(work.records) >= 2
    for record, (_, after) in zip(work.records, shrinks, strict=True):
        assert record["after_tokens"] == pytest.approx(after.input_tokens, rel=0.1)
        assert record["before_tokens"] - after.input_tokens > 5_000
    assert work.unused == []


def test_small_images_count_as_the_meter_prices_them(rig):
    work = Work.start(rig)
    work.grow_to(50_000, files=9)
    for _ in range(6):
        rig.dsh.say(work.id, images=20)
    record = work.compact()["record"]
    after = work.say().input_tokens
    assert record["after_tokens"] == pytest.approx(after, rel=0.1)
    assert record["kept_tokens"] == pytest.approx(after - work.replies[0].input_tokens, rel=0.15)


def test_a_second_request_keeps_the_first_ones_tail_even_with_a_focus(rig):
    work = Work.start(rig)
    work.grow_to(50_000, files=9)
    work.compact()
    assert work.compact(focus="the exports") == {"status": "nothing", "reason": "just_compacted"}
    assert len(work.summaries) == 1


def test_notes_as_long_as_the_span_are_known_before_paying(rig):
    work = Work.start(rig)
    work.grow_to(15_000, files=1)
    edit_policy(rig, notes={work.id: "Keep every port number. " * 800})
    assert work.compact() == {"status": "nothing", "reason": "not_smaller"}
    assert work.summaries == []


def test_steps_that_jump_past_the_trigger_start_no_draft_in_vain(rig):
    work = Work.start(rig, 24_000)
    for _ in range(3):
        work.say(small_reads(2, files=6))
    assert len(work.records) >= 4
    assert work.unused == []


def test_forks_of_a_nearly_full_parent_start_no_drafts(rig):
    work = Work.start(rig, 60_000)
    work.grow_to(50_000, files=9)
    work.wait_for(ahead="ready")
    errand = {"description": "Scripted errand", "prompt": "read=300"}
    forks = [Answer(tool_calls=tuple(ToolCall("subagent_fork", errand) for _ in range(4)))]
    rig.model.answer_for = lambda call: forks.pop() if forks and call.session_id == work.id else None
    start = len(rig.model.calls)
    work.say()

    def children_calls():
        return [call for call in rig.model.calls[start:] if call.session_id != work.id]

    wait_for(lambda: len([call for call in children_calls() if not call.compaction]) == 8, "the four errands")
    work.wait_until_idle()
    assert min(call.input_tokens for call in children_calls()) > 48_000
    assert [call for call in children_calls() if call.compaction] == []


def test_a_history_rebuilt_from_the_log_has_the_real_sizes_and_says_that_they_are_estimates(own_rig):
    rig = own_rig
    work = Work.start(rig)
    work.grow_to(130_000, files=20)
    real = [work.compact()["record"], work.compact(tail=False)["record"]]
    work.say()
    rig.dsh.stop()
    (rig.home.folder / "history.jsonl").unlink()
    rig.start()
    rig.dsh.open_session(work.id)
    for rebuilt, record in zip(work.wait_for_records(2), real, strict=True):
        assert rebuilt["estimated"]
        for size in ("before_tokens", "after_tokens"):
            assert rebuilt[size] == pytest.approx(record[size], rel=0.15)
