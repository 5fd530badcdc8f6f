"""What a compaction leaves word for word, on every path."""

import re
from itertools import pairwise

import pytest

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
    edit_policy(rig, summary={"ahead": False})
    work = Work.start(rig)
    work.grow_to(70_000)
    work.set_threshold(tokens=60_000)
    report = work.report
    PATHS[path](work)
    (record,) = work.wait_for_records()
    kept = work.whole_in(work.say())
    assert is_newest(kept, work)
    assert report["retain_tokens"] - STEP <= record["kept_tokens"] <= report["tail_tokens"] < 25_000
    assert record["kept_tokens"] == pytest.approx(len(kept) * 1_600, rel=0.1)
    assert (record["method"], record["waited_ms"]) == ("summary", 0)
    work.check_nothing_lost()


def test_compact_now_frees_room_in_a_session_smaller_than_the_tail(rig):
    work = Work.start(rig)
    before = work.grow_to(45_000).input_tokens
    assert work.report["tail_tokens"] == pytest.approx(before / 3, rel=0.02)
    assert before / 3 - STEP <= work.compact()["record"]["kept_tokens"] <= before / 3 + 100
    assert is_newest(work.whole_in(work.say()), work)


def test_no_tail_gives_the_old_depth(rig):
    work = Work.start(rig)
    work.grow_to(45_000)
    work.compact(tail=False)
    request = work.say()
    assert (work.whole_in(request), request.input_tokens < 11_000) == ([], True)
    work.check_nothing_lost()


def test_a_huge_message_at_the_edge_of_the_tail_is_summarised(rig):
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


def test_a_trim_spares_the_tail_and_is_recorded(rig):
    work = Work.start(rig, 90_000)
    work.say("read=" + ",".join(["12000"] * 5 + ["5000"] * 4))
    ((before, after),) = work.shrinks()
    (record,) = work.wait_for_records()
    assert (record["method"], record["cause"], record["ok"], record["summariser"]) == ("trim", "threshold", True, None)
    assert work.summaries == []
    assert after.input_tokens <= 0.6 * 90_000
    whole = work.whole_in(after)
    assert work.files[5:] == whole[-4:]
    assert record["trimmed_nodes"] == len(work.files) - len(whole)
    assert record["before_tokens"] - record["trimmed_tokens"] == pytest.approx(after.input_tokens, rel=0.1)
    assert rig.bridge("GET", f"/v1/sessions/{work.id}/checkpoint?end_seq={record['end_seq']}") == {"text": None}
    assert work.whole_in(work.restore(record).say()) == work.files
    assert work.whole_in(before) == work.files[:-1]
    work.check_nothing_lost()


@pytest.mark.parametrize("ahead", [True, False])
def test_a_trim_that_is_not_enough_is_not_made(rig, ahead):
    edit_policy(rig, summary={"ahead": ahead})
    work = Work.start(rig, 60_000)
    work.say("read=9000")
    work.grow_to(64_000)
    (summary,) = work.summaries
    assert work.wait_for_records()[0]["method"] == "summary"
    assert work.files[0] in work.whole_in(summary)
    assert summary.miss_tokens < 1_000
    work.check_nothing_lost()


def stock_settings(rig, how):
    if how == "reset":
        rig.cli("reset")
    else:
        edit_policy(rig, safeguards=False, summary={"ahead": False})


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
    ahead, trim = Work.start(rig, 60_000), Work.start(rig, 60_000)
    ahead.grow_to(64_000)
    trim.say("read=12000,12000,12000,5000,5000,5000")
    summary, no_tail, digest, pieces = (Work.start(rig) for _ in range(4))
    for work, body in ((summary, {"focus": "exports"}), (no_tail, {"tail": False}), (digest, {"model": False})):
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
    sessions = [ahead, trim, summary, no_tail, digest, pieces]
    methods = [work.wait_for_records()[0]["method"] for work in sessions]
    assert (methods, ahead.records[0]["ahead"]) == (["summary", "trim", "summary", "summary", "digest", "pieces"], True)
    sessions += [queued, queued.restore(queued.wait_for_records()[0])]
    before = [work.say().text for work in sessions]

    rig.dsh.stop()
    installer.disconnect(rig.home)
    rig.dsh.start()
    for work, text in zip(sessions, before, strict=True):
        assert work.say().text.startswith(text)
        assert work.request.status == 200
        assert work.type_compact()["kind"] == "success"
