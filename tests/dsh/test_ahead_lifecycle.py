"""The bridge or DSH goes away while a summary is on its way or ready."""

import subprocess

import pytest

from tests.support.ahead import STATES, TRIGGER, check_dropped, finish, with_summary
from tests.support.bridge_swaps import reconnect, remove_bridge, upgrade_bridge
from tests.support.work import small_reads
from tray.demo.harness import runtime_path

in_each_state = pytest.mark.parametrize("state", STATES)


@in_each_state
def test_an_upgrade(rig, state):
    work = with_summary(rig, state)
    upgrade_bridge(rig)
    check_dropped(work, state)
    assert finish(work)[1] == work.summaries[1]


@in_each_state
def test_a_removal(rig, state):
    work = with_summary(rig, state)
    remove_bridge(rig)
    try:
        check_dropped(work, state)
        assert work.whole_in(work.grow_to(TRIGGER + 2_000)) == work.files
        assert (len(work.summaries), work.records) == (1, [])
    finally:
        reconnect(rig)


def test_a_removal_while_the_turn_waits_lets_it_go_on(rig):
    work = with_summary(rig, "preparing")
    work.send(work.reads_to(TRIGGER + 8_000))
    work.wait_for(state="compacting")
    remove_bridge(rig)
    try:
        rig.model.summarising.set()
        work.wait_until_idle()
    finally:
        reconnect(rig)
    work.check_nothing_lost()
    assert len([record for record in work.records if record["ok"]]) == len(work.shrinks())


def test_a_kill(rig):
    ready, preparing, waiting = (with_summary(rig, state) for state in ("ready", "preparing", "preparing"))
    waiting.send(waiting.reads_to(TRIGGER + 2_000))
    waiting.wait_for(state="compacting")
    rig.dsh.kill()
    rig.model.agent.drop_work()
    rig.model.summarising.set()
    rig.start()
    for work in (ready, preparing):
        assert work.whole_in(work.say()) == work.files
        finish(work)
    waiting.say(small_reads(2))
    waiting.check_requests()
    assert (len(waiting.shrinks()), waiting.wait_for_records()[0]["ok"]) == (1, True)


def test_a_summary_on_its_way_does_not_keep_headless_dsh_alive(rig):
    rig.dsh.stop()
    rig.home.policy_file.write_text(f'{{"version": 1, "threshold": {{"tokens": {TRIGGER}}}}}')
    rig.model.summarising.clear()
    calls, rig.model.delay = len(rig.model.calls), 0.1
    try:
        command = [runtime_path(), "headless", f"{small_reads(3, files=9)},100,100,100"]
        done = subprocess.run(
            command, cwd=rig.dsh.workspace, env=rig.dsh.environment(), capture_output=True, timeout=90, check=False
        )
    finally:
        rig.start()
    assert (done.returncode, done.stdout.strip()) == (0, b"Done."), done.stderr
    assert [call.aborted for call in rig.model.calls[calls:] if call.compaction] == [True]
