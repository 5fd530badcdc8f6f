"""The last release's bridge is replaced in a running DSH, and until then nothing is asked of it."""

import io
import json
import subprocess
import zipfile

import pytest

from tests.support.cli import PROJECT, finish, next_line
from tests.support.released import LAST
from tests.support.rig import running_rig
from tests.support.work import Work
from tray.demo.harness import wait_for
from tray.dsh import installer


@pytest.fixture
def old_rig(tmp_path):
    command = ["git", "archive", "--format=zip", f"{LAST.commit}:resources/bridge"]
    archived = subprocess.run(command, cwd=PROJECT, capture_output=True, check=False)
    if archived.returncode != 0:
        pytest.skip(f"this checkout's history lacks {LAST.commit}")
    with zipfile.ZipFile(io.BytesIO(archived.stdout)) as archive:
        files = {each.filename: archive.read(each) for each in archive.infolist() if not each.is_dir()}
    with running_rig(tmp_path, connected=False) as rig:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(installer, "_bundle", lambda: files)
            installer.connect(rig.home)
        wait_for(rig.address, "the old bridge")
        yield rig


def test_a_live_upgrade(old_rig):
    rig = old_rig
    rig.write_policy(threshold={"tokens": 60_000})
    work, edited = Work.start(rig), rig.session(30_000, title="Edited", turns=3)
    work.grow_to(40_000)
    assert rig.bridge("PUT", f"/v1/sessions/{edited}/draft", {"text": "My own summary."})["status"] == "ready"

    assert rig.cli.json("status")["state"] == "other_bridge"
    assert "dsh-compact connect" in rig.cli("now", status=3).stderr
    assert "from another version" in rig.cli("doctor", status=1).stdout
    assert "dsh-compact connect" in rig.cli("keep", "Keep the API stable.", "--session", work.id).stderr

    rig.model.summarising.clear()
    work.set_threshold(tokens=35_000)
    work.send()
    rig.wait_for_report(work.id, state="compacting")
    upgrade = rig.cli.start("connect")
    assert "Waiting for a compaction" in next_line(upgrade.stdout)
    rig.model.summarising.set()
    assert "Edited" in finish(upgrade).stderr
    wait_for(lambda: rig.cli.json("status")["state"] == "connected", "the new bridge")
    work.wait_until_idle()
    assert [(record["ok"], record["method"]) for record in work.records] == [(True, "summary")]

    rig.cli("config", "summary.ahead", "false")
    rig.cli("keep", "Keep the tests green.", "--session", work.id)
    work.grow_to(36_000)
    work.say()
    assert (work.records[-1]["method"], work.records[-1]["summary"]) == ("outline", "carried")
    assert "Keep the tests green." in json.dumps(rig.model.latest_request)
    assert rig.cli.json("status")["problems"] == []
