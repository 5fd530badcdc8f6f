"""What the bridge reports of a session, and does with it, among queues, forks and changes of model."""

import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from httpx_sse import connect_sse

from tests.support.work import Work
from tray.demo.harness import wait_for


@contextmanager
def stream_of(rig):
    """Gives a function that waits for the bridge to push a report of its own accord."""
    address = rig.address()
    headers = {"authorization": f"Bearer {address['token']}"}
    with (
        httpx.Client(trust_env=False, timeout=30, headers=headers, verify=False) as client,
        connect_sse(client, "GET", f"http://127.0.0.1:{address['port']}/v1/events") as source,
    ):
        events = source.iter_sse()
        next(events)

        def pushed(session_id, **wanted):
            for _, event in zip(range(50), events, strict=False):
                assert event.event != "alive", f"nothing was pushed with {wanted}"
                reports = json.loads(event.data)["sessions"]
                if any(each["id"] == session_id and wanted.items() <= each.items() for each in reports):
                    return
            raise AssertionError(f"no report had {wanted}")

        yield pushed


def test_compact_now_runs_before_the_queued_turns(rig):
    work = Work.start(rig)
    work.grow_to(40_000)
    earlier = len(work.replies)
    with ThreadPoolExecutor() as pool:
        with rig.mid_turn(work.id, "steps=1"):
            for _ in range(4):
                work.send("queued")
            outcome = pool.submit(work.compact)
            work.wait_for(queued=True)
        assert (outcome.result()["status"], outcome.result()["record"]["cause"]) == ("done", "manual")
    kinds = [call.compaction for call in rig.model.calls if call.session_id == work.id]
    assert kinds[earlier:] == [False, False, True, False, False, False, False]
    work.check_nothing_lost()


def test_stop_during_a_queued_compaction_loses_no_queued_message(rig):
    work = Work.start(rig)
    work.grow_to(40_000)
    rig.model.summarising.clear()
    with ThreadPoolExecutor() as pool:
        with rig.mid_turn(work.id, "steps=1"):
            work.send("queued-first")
            work.send("queued-second")
            outcome = pool.submit(work.compact)
            work.wait_for(queued=True)
            rig.model.replying.set()
            wait_for(lambda: work.summaries, "the summary call")
            rig.dsh.stop_turn(work.id)
        assert outcome.result()["status"] == "cancelled"
    work.send("and this")
    wait_for(lambda: "and this" in work.request.text, "the last turn")
    assert re.findall("queued-[a-z]+", work.request.text) == ["queued-first", "queued-second"]


def test_a_restored_copy_runs_only_what_it_is_then_asked(rig):
    work = Work.start(rig)
    work.grow_to(40_000)
    with rig.mid_turn(work.id, "steps=1"):
        work.send("delete the build folder")
        work.set_threshold(tokens=30_000)
    copy = work.restore(work.wait_for_records()[0])
    copy.say("a new question")
    assert len(copy.replies) == 1
    assert "delete the build folder" not in copy.request.text
    assert work.whole_in(copy.request) == work.files


def test_a_fork_keeps_its_sources_own_threshold(rig):
    work = Work.start(rig)
    work.grow_to(40_000)
    rig.write_policy(threshold={"tokens": 30_000}, sessions={work.id: {"enabled": False}})
    fork = work.fork()
    fork.say()
    assert (fork.summaries, fork.report["blocked_by"], fork.report["source_id"]) == ([], "off", work.id)
    rig.cli("set", "on", "--session", fork.id, "--no-compact")
    assert (fork.report["trigger_tokens"], work.report["trigger_tokens"]) == (30_000, None)


def test_a_fork_of_a_fork_keeps_the_threshold_and_notes_of_a_closed_source(own_rig):
    rig = own_rig
    source = Work.start(rig)
    source.grow_to(40_000)
    rig.write_policy(
        threshold={"tokens": 30_000}, sessions={source.id: {"enabled": False}}, notes={source.id: "Spare the API"}
    )
    middle = source.fork()
    middle.say()
    last = middle.fork()
    last.say()
    rig.dsh.stop()
    rig.start()
    rig.dsh.open_session(last.id)
    last.say()
    assert (last.summaries, last.report["lineage"]) == ([], [last.id, middle.id, source.id])
    assert "Spare the API" in rig.cli("keep", "--session", last.id).stdout


def test_a_size_without_the_providers_count_is_marked_as_a_guess(rig):
    work = Work.start(rig)
    work.say("压缩" * 4_000)
    assert not work.report["estimated"]
    rig.dsh.select_model(work.id, "deepseek-flash", "low")
    with rig.mid_turn(work.id):
        assert work.report["estimated"]
    assert not work.report["estimated"]
    rig.model.reports_usage = False
    work.say()
    assert work.report["estimated"]
    assert "≈" in rig.cli("status").stdout


def test_the_breaker_judges_the_compaction_and_not_a_paste(rig):
    work = Work.start(rig)
    work.grow_to(52_000)
    work.set_threshold(tokens=50_000)
    rig.dsh.say(work.id, tokens=45_000)
    assert work.request.input_tokens > 50_000
    assert (len(work.wait_for_records()), work.report["breaker"]) == (1, None)


def test_a_session_with_no_turn_follows_the_default_model(rig):
    rig.dsh.set_default_model("deepseek-flash")
    session = rig.dsh.new_session()
    with stream_of(rig) as pushed:
        rig.dsh.set_default_model("w200k")
        pushed(session, model="w200k", window_tokens=200_000)
    rig.dsh.say(session)
    assert rig.model.replies(session)[0].model == "w200k"


def test_archiving_is_pushed(rig):
    session = rig.session(1_000, turns=1)
    with stream_of(rig) as pushed:
        rig.dsh.archive(session)
        pushed(session, archived=True)


def test_only_typing_moves_typed_at(rig):
    work = Work.start(rig)
    made = work.report["typed_at"]
    with rig.mid_turn(work.id, "steps=2"):
        typed = work.report["typed_at"]
    assert 0 < made < typed == work.report["typed_at"] < work.report["active_at"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_symlinked_policy_changes_the_screen_and_the_trigger_at_once(rig, tmp_path):
    target = tmp_path / "dotfiles.json"
    target.write_text('{"threshold": {"tokens": 60000}}')
    rig.home.policy_file.symlink_to(target)
    work = Work.start(rig)
    work.grow_to(46_000)
    assert work.report["trigger_tokens"] == 60_000
    with stream_of(rig) as pushed:
        target.write_text('{"threshold": {"tokens": 45000}}')
        pushed(work.id, trigger_tokens=45_000)
    assert work.say().input_tokens < 45_000


def test_the_last_good_policy_outlasts_a_gap_and_then_a_typo(rig):
    work = Work.start(rig)
    rig.write_policy(threshold={"percent": 30})
    rig.home.policy_file.unlink()
    assert work.report["trigger_tokens"] == 678_464
    rig.home.policy_file.write_text('{"threshold": {"percent": 30,}}')
    assert work.report["trigger_tokens"] == 300_000
    assert json.loads((rig.home.folder / "policy.last-good.json").read_bytes())["threshold"] == {"percent": 30}


def test_any_compactions_checkpoint_can_be_read_even_once_its_session_has_closed(own_rig):
    rig = own_rig
    work = Work.start(rig)
    texts = []
    for _ in range(2):
        work.grow_to(40_000)
        work.compact()
        texts.append(work.checkpoint)
    rig.restart()
    paths = [f"/v1/sessions/{work.id}/checkpoint?end_seq={record['end_seq']}" for record in work.records]
    assert [rig.bridge("GET", path)["text"] for path in paths] == texts
    assert (texts[0] != texts[1], work.report) == (True, None)
