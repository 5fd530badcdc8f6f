"""What a compaction leaves word for word, on every path."""

import re
from itertools import pairwise

import pytest

from tests.support.ahead import with_summary
from tests.support.cli import finish
from tests.support.rig import key_of
from tests.support.work import Work, edit_policy, small_reads
from tray.demo.model import Answer
from tray.dsh import installer

PATHS = {
    "Compact now": lambda work: work.compact(),
    "/compact": lambda work: work.type_compact(),
    "a lowered threshold": lambda work: work.compact(cause="threshold"),
    "the guard": lambda work: work.compact(cause="guard", wait=False),
}
STEP = 5_000
PORT = re.compile(r"127\.0\.0\.1:\d+")  # DSH tells the model where its page is


def is_newest(names, work):
    return bool(names) and names == work.files[-len(names) :]


@pytest.mark.parametrize("path", PATHS)
def test_the_tail_is_kept_between_turns(rig, path):
    work = Work.start(rig)
    work.grow_to(70_000, files=2)
    work.set_threshold(tokens=60_000)
    report = work.report
    PATHS[path](work)
    (record,) = work.wait_for_records()
    kept = work.whole_in(work.say())
    assert is_newest(kept, work)
    assert report["retain_tokens"] - STEP <= record["kept_tokens"] <= report["tail_tokens"] == 7_500
    assert record["kept_tokens"] == pytest.approx(len(kept) * 1_600, rel=0.1)
    assert (record["method"], record["waited_ms"]) == ("summary", 0)
    work.check_nothing_lost()


def test_no_tail_keeps_only_the_last_step(rig):
    work = Work.start(rig)
    work.grow_to(45_000)
    work.compact(tail=False)
    request = work.say()
    assert (work.whole_in(request), request.input_tokens < 15_000) == ([], True)
    work.check_nothing_lost()


def test_a_huge_message_at_the_edge_of_the_tail_is_put_away(rig):
    work = Work.start(rig)
    work.grow_to(20_000)
    rig.dsh.say(work.id, "Here is the log:", tokens=60_000)
    work.say(small_reads(1))
    work.compact()
    request = work.say()
    assert request.input_tokens < 40_000
    assert work.whole_in(request) == work.files[-3:]
    assert " and" * 60_000 in work.summaries[0].text


@pytest.mark.parametrize("reads", ["9000+9000+9000+9000", "9000,9000,9000,9000"], ids=["one step", "four steps"])
def test_large_reads_past_the_trigger_arrive_whole_and_every_shrink_can_be_undone(rig, reads):
    work = Work.start(rig, 40_000)
    work.say("read=7000,7000,7000")
    assert work.request.input_tokens == pytest.approx(31_000, abs=1_000)
    work.say(f"read={reads}")
    work.say()
    work.check_nothing_lost()
    replies = work.replies
    broken = [later for earlier, later in pairwise(replies) if earlier.text not in later.text]
    assert broken
    for record, request in zip(work.wait_for_records(len(broken)), broken, strict=True):
        earlier = replies[replies.index(request) - 1]
        assert record["ok"]
        assert earlier.text in work.restore(record).say().text


def test_no_result_is_trimmed_at_the_trigger(rig):
    work = Work.start(rig, 90_000)
    work.say("read=" + ",".join(["12000"] * 5 + ["5000"] * 5))
    (record,) = work.wait_for_records()
    assert (record["trimmed_nodes"], record["after_tokens"] < 40_000) == (0, True)
    work.check_nothing_lost()


def test_a_step_that_cannot_fit_is_trimmed_and_that_is_recorded(rig):
    work = Work.start(rig, model="w64k-r8k")
    request = work.say("read=" + "+".join(["9000"] * 7))
    (record,) = work.wait_for_records()
    assert (record["method"], record["trimmed_nodes"]) == ("trim", 7 - len(work.whole_in(request)))
    assert 40_000 < request.input_tokens < 57_344
    assert rig.bridge("GET", f"/v1/sessions/{work.id}/checkpoint?end_seq={record['end_seq']}") == {"text": None}


def stock_settings(rig, how):
    if how == "reset":
        rig.cli("reset")
    else:
        edit_policy(rig, safeguards=False)


@pytest.mark.parametrize("how", ["safeguards off", "reset"])
def test_dshs_own_handling_has_no_tail_no_check_and_no_retry(rig, how):
    stock_settings(rig, how)
    work = Work.start(rig)
    work.grow_to(30_000)
    rig.model.next_summaries = [Answer.rate_limit(0), Answer.refusal()]
    assert (work.compact()["status"], len(work.summaries)) == ("failed", 1)
    assert work.compact()["status"] == "done"
    request = work.say()
    assert (work.whole_in(request), Answer.refusal().text in request.text) == ([], True)


def test_with_safeguards_off_dsh_trims_the_newest_read(rig):
    stock_settings(rig, "safeguards off")
    work = Work.start(rig, 40_000)
    request = work.say("read=9000,9000,9000,9000")
    assert (work.whole_in(request), work.summaries) == ([], [])


def test_after_reset_a_compaction_is_the_same_as_without_the_bridge(own_rig):
    rig = own_rig
    rig.cli("reset")
    source = Work.start(rig, model="w128k-r8k", effort="off")
    source.say(f"{small_reads(3)} 请读这些文件")
    rig.model.summarise = lambda _: rig.model.summary
    bridged, stock = source.fork(), source.fork()
    bridged.type_compact()
    rig.dsh.say(bridged.id)
    rig.dsh.stop()
    installer.disconnect(rig.home)
    rig.dsh.start()
    stock.type_compact()
    rig.dsh.say(stock.id)
    for ours, theirs in ((bridged.summaries[0], stock.summaries[0]), (bridged.request, stock.request)):
        assert (ours.max_tokens, ours.effort) == (theirs.max_tokens, theirs.effort)
        assert PORT.sub("", ours.text) == PORT.sub("", theirs.text)


def test_dsh_without_the_bridge_opens_every_kind_of_checkpoint(own_rig):
    rig = own_rig
    ahead, trim = with_summary(rig, "ready"), Work.start(rig, model="w64k-r8k")
    ahead.grow_to(64_000)
    trim.say("read=" + "+".join(["9000"] * 7))
    trim.set_threshold(enabled=False)
    summary, no_tail, outline, pieces = (Work.start(rig) for _ in range(4))
    for work, body in ((summary, {"focus": "exports"}), (no_tail, {"tail": False}), (outline, {"model": False})):
        work.grow_to(30_000, files=4)
        work.compact(**body)
    queued = Work.start(rig)
    queued.grow_to(30_000)
    with rig.mid_turn(queued.id):
        queued.send("the next turn")
        request = rig.cli.start("now", "--session", queued.id)
        queued.wait_for(queued=True)
    finish(request)
    edit_policy(rig, summary={"model": key_of("w64k-r8k")})
    pieces.grow_to(120_000, files=12)
    pieces.compact()
    sessions = [ahead, trim, summary, no_tail, outline, pieces]
    methods = [work.wait_for_records()[0]["method"] for work in sessions]
    assert (methods, ahead.records[0]["ahead"]) == (
        ["summary", "trim", "summary", "summary", "outline", "pieces"],
        True,
    )
    assert rig.bridge("PUT", f"/v1/sessions/{summary.id}/summary", {"text": "Corrected. " * 500})["status"] == "done"
    sessions += [queued, queued.restore(queued.wait_for_records()[0])]
    before = [work.say().text for work in sessions]

    rig.dsh.stop()
    installer.disconnect(rig.home)
    rig.dsh.start()
    for work, text in zip(sessions, before, strict=True):
        assert work.say().text.startswith(text)
        assert work.request.status == 200
        assert work.type_compact()["kind"] == "success"
