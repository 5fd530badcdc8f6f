"""The sizes that decide a compaction, and that are shown, are those that the provider then counts."""

import re

import pytest

from tests.support.ahead import let_summaries_finish
from tests.support.providers import ADAPTERS, COMPLETED, WINDOW, ending_of, large_reads, provider_rig, start_work
from tests.support.work import Work, edit_policy, small_reads
from tray.demo.harness import wait_for
from tray.demo.model import Answer, ToolCall, rules
from tray.demo.model.tokenizer import tokens_in


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    with provider_rig(tmp_path_factory.mktemp("dsh")) as rig:
        yield rig


@pytest.fixture
def long_instructions(rig):
    file = rig.dsh.workspace / "AGENTS.md"
    file.write_text("Always run the tests before you commit.\n" * 1_475)
    yield
    file.unlink()


@pytest.mark.usefixtures("long_instructions")
def test_what_dsh_injects_again_is_counted(rig):
    let_summaries_finish(rig)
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
    tail = after - work.replies[0].input_tokens - tokens_in(work.checkpoint)
    assert record["kept_tokens"] == pytest.approx(tail, rel=0.15)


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
    assert (work.compact()["status"], work.summaries) == ("nothing", []), work.records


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


@pytest.mark.parametrize("prompt", ["read-zh=" + "+".join(["9000"] * 6), "和" * 90_000], ids=["files", "a paste"])
def test_chinese_that_the_provider_has_not_counted_is_shown_at_its_size_as_an_estimate(rig, prompt):
    work = start_work(rig)
    work.say(large_reads(1))
    assert work.report["estimated"] is False
    rig.model.rules = [rules.size_limit(50_000, "tokens", Answer.error(401, "Authentication Fails"))]
    refused = work.say(prompt)
    report = work.wait_for(state="idle", estimated=True)
    assert report["used_tokens"] == pytest.approx(refused.input_tokens, rel=0.08)
    rig.model.rules = []
    counted = work.say()
    assert work.wait_for(estimated=False)["used_tokens"] == counted.input_tokens + counted.output_tokens


@pytest.mark.parametrize("adapter", ADAPTERS)
@pytest.mark.parametrize("read", ["read", "read-zh"], ids=["English", "Chinese"])
def test_with_no_usage_at_all_the_trigger_goes_by_the_estimate(rig, adapter, read):
    rig.model.reports_usage = False
    work = start_work(rig, adapter, 60_000)
    work.say(f"{read}=" + ",".join(["4000"] * 16))
    assert (len(work.records), work.report["estimated"]) == (1, True)
    assert 50_000 < max(call.input_tokens for call in work.replies) < 63_000


@pytest.mark.parametrize("adapter", ADAPTERS)
@pytest.mark.parametrize("reply", [0, 2], ids=["of a step", "of the turn's last reply"])
def test_one_usage_figure_that_cannot_be_true_fires_nothing(rig, adapter, reply):
    work = start_work(rig, adapter)
    work.say(large_reads(2, files=2))
    seen = len(work.replies)

    def misreport_once(_):
        rig.model.reported_total = WINDOW * 3 if len(work.replies) == seen + reply + 1 else None

    rig.model.answer_for = misreport_once
    assert ending_of(work, "read=500,500") == COMPLETED
    assert work.wait_for(state="idle")["used_tokens"] == pytest.approx(work.request.input_tokens, rel=0.1)
    assert (ending_of(work), rig.log.shrinks(work.id), work.summaries) == (COMPLETED, [], [])


@pytest.mark.parametrize("counts_max_tokens", [False, True])
def test_a_window_smaller_than_declared_is_reported_for_its_model(rig, counts_max_tokens):
    work = start_work(rig)
    model = work.grow_to(50_000, files=9).model
    rig.model.windows, rig.model.counts_max_tokens = {model: 65_536 + 32_000 * counts_max_tokens}, counts_max_tokens
    assert work.report["refused_at_tokens"] is None
    work.grow_to(80_000)
    (refused,) = [call for call in work.replies if call.status != 200]
    assert [(record["cause"], record["ok"]) for record in work.wait_for_records()] == [("overflow", True)]
    assert work.report["refused_at_tokens"] == pytest.approx(refused.input_tokens, rel=0.1)
    assert Work.start(rig, model=model).report["refused_at_tokens"] == work.report["refused_at_tokens"]
    assert Work.start(rig).report["refused_at_tokens"] is None


@pytest.mark.parametrize(
    ("adapter", "limit"),
    [
        ("DeepSeek", (240_000, "bytes", Answer.error(413, "Request Entity Too Large"))),
        ("pi-ai", (240_000, "bytes", Answer.error(413, "The body is over 240 kB", "request_too_large"))),
        ("DeepSeek", (12, "items", Answer.error(400, "Too many messages"))),
        ("pi-ai", (12, "items", Answer.error(400, "The number of messages exceeds the limit of 12"))),
    ],
    ids=["bytes", "bytes that pi-ai calls an overflow", "items", "items that pi-ai calls an overflow"],
)
def test_a_limit_on_something_else_is_not_stored_as_one_on_tokens(rig, adapter, limit):
    rig.model.rules = [rules.size_limit(*limit)]
    work = start_work(rig, adapter)
    assert ending_of(work, large_reads(7)) == COMPLETED
    assert (len(work.records), work.report["refused_at_tokens"]) == (1, None)


def test_a_413_for_images_says_nothing_about_the_window(rig):
    rig.model.rules = [rules.size_limit(50, "images", Answer.error(413, "Request Entity Too Large"))]
    work = Work.start(rig)
    work.say(large_reads(1, files=2))
    for _ in range(3):
        rig.dsh.say(work.id, images=20)
    assert (413 in [call.status for call in work.replies], rig.log.endings(work.id)) == (True, [COMPLETED] * 4)
    assert work.report["refused_at_tokens"] is None


def test_a_history_rebuilt_from_the_log_has_the_real_sizes_and_says_that_they_are_estimates(rig):
    work = Work.start(rig)
    work.grow_to(130_000, files=20)
    real = [work.compact()["record"]]
    work.say(large_reads(2))
    real.append(work.compact(tail=False)["record"])
    work.say()
    rig.dsh.stop()
    (rig.home.folder / "history.jsonl").unlink()
    rig.start()
    rig.dsh.open_session(work.id)
    for rebuilt, record in zip(work.wait_for_records(2), real, strict=True):
        assert rebuilt["estimated"]
        for size in ("before_tokens", "after_tokens"):
            assert rebuilt[size] == pytest.approx(record[size], rel=0.15)


def test_the_parts_in_status_add_up_to_the_usage_for_chinese_text(rig):
    work = start_work(rig)
    work.say("read-zh=9000+9000+9000+9000")
    parts = re.search("Made of.*", rig.cli("status", "--session", work.id).stdout)[0]
    total = sum(float(size) * 1000 for size in re.findall(r"([\d.]+)K", parts))
    assert total == pytest.approx(work.request.input_tokens, rel=0.03)
