"""The bridge or DSH goes away while a summary is on its way or ready."""

import subprocess
import sys

from tests.support.ahead import TRIGGER, check_dropped, finish, with_summary
from tests.support.bridge_swaps import reconnect, remove_bridge, upgrade_bridge
from tests.support.work import small_reads
from tray.demo.harness import runtime_path

OWN = "We chose SQLite, not Postgres."


def test_an_upgrade(rig):
    work = with_summary(rig, "preparing")
    upgrade_bridge(rig)
    check_dropped(work, "preparing")
    assert finish(work)[1] == work.summaries[1]


def test_a_removal(rig):
    work = with_summary(rig, "ready")
    remove_bridge(rig)
    try:
        check_dropped(work, "ready")
        assert work.whole_in(work.grow_to(TRIGGER + 2_000)) == work.files
        assert (len(work.summaries), work.records) == (1, [])
    finally:
        reconnect(rig)


def test_an_edited_summary_outlasts_an_upgrade_a_removal_and_a_kill(rig):
    work, other = with_summary(rig, "ready"), with_summary(rig, "preparing")
    rig.bridge("PUT", f"/v1/sessions/{work.id}/draft", {"text": OWN})
    (file,) = (rig.home.folder / "drafts").iterdir()
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0
    upgrade_bridge(rig)
    remove_bridge(rig)
    reconnect(rig)
    rig.dsh.kill()
    rig.model.summarising.set()
    rig.start()
    assert other.whole_in(other.say()) == other.files
    finish(other)
    assert OWN in work.grow_to(TRIGGER + 2_000).text
    assert (work.wait_for_records()[0]["edited"], file.exists()) == (True, False)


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
