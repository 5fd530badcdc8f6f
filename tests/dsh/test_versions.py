"""The bridge trusts what an engine is, not DSH's version number."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.cli import PROJECT
from tests.support.rig import Rig, key_of, plugin_row, running_rig
from tests.support.work import Work, small_reads
from tray.demo.harness import PROVIDER, wait_for
from tray.dsh import installer

OLD_DSH = PROJECT / ".venv" / "old-dsh"


def old_runtime():
    assert OLD_DSH.exists(), "`./dev test` installs DSH 0.1.5 there"
    script = "from deepseek_harness_runtime import bundled_runtime_path as path; print(path())"
    environment = os.environ | {"PYTHONPATH": str(OLD_DSH)}
    return subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip()


def start_old_dsh(rig):
    """Its web profile cannot make a session, and it cannot load the plugin that writes titles."""
    rows = [
        {"id": "session-title-llm", "disabled": True},
        {"id": "llm-deepseek", "config": {"models": [{"id": "small", "contextWindow": 65_536, "maxTokens": 8_192}]}},
        {"id": "agent-default-model", "config": {"provider": PROVIDER, "model": "small"}},
    ]
    rig.dsh.overlay.write_text(json.dumps(rows))
    command = [old_runtime(), "--profile", "headless", "--patch", rig.dsh.overlay, small_reads(14)]
    return subprocess.Popen(command, cwd=rig.dsh.workspace, env=rig.dsh.environment(), stdout=subprocess.DEVNULL)


def calls_of_old_dsh(folder, connected):
    rig = Rig(folder)
    rig.model.replying.clear()
    if connected:
        installer.connect(rig.home, page_pill=True)
        rig.cli("set", "20k")
        rig.cli("config", "summary.template", "terse")
    try:
        rig.dsh.process = start_old_dsh(rig)
        wait_for(lambda: rig.model.calls, "the first request")
        if connected:
            wait_for(rig.address, "the bridge to listen")
            printed = rig.cli("doctor", status=1).stdout
            assert "0.1.5" in printed
            assert "headroomTokens" in printed
            assert rig.cli.json("status")["state"] == "unsupported"
            rig.cli("now", status=3)
        rig.model.replying.set()
        assert rig.dsh.process.wait(120) == 0
    finally:
        rig.close()
    return [(call.compaction and call.last_text[-500:], call.text.count("middle-of-")) for call in rig.model.calls]


def test_dsh_0_1_5_is_named_and_compacts_just_as_it_does_alone(tmp_path):
    alone = calls_of_old_dsh(tmp_path / "alone", connected=False)
    assert any(instruction for instruction, _ in alone)
    assert calls_of_old_dsh(tmp_path / "with", connected=True) == alone


def test_any_version_works_if_its_engine_passes(tmp_path):
    version = "2.0.17"  # a Desktop build gives its own
    with running_rig(tmp_path, [plugin_row(tmp_path, "other-version", version=version)], connected=False) as rig:
        rig.cli("connect")
        wait_for(rig.address, "the bridge to listen")
        process = rig.bridge("GET", "/v1/state")["process"]
        assert (process["dsh_version"], process["engine_check"]) == (version, "passed")
        work = Work.start(rig, trigger=40_000)
        work.grow_to(46_000)
        assert [record["ok"] for record in work.wait_for_records()] == [True]


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dsh")
    to = {"provider": PROVIDER, "model": "w64k-r8k", "maxTokens": 8_192}
    with running_rig(folder, [plugin_row(folder, "model-switch", to=to)]) as rig:
        yield rig


@pytest.mark.parametrize("safeguards", [True, False])
def test_a_model_switch_compacts_at_the_new_models_trigger(rig, safeguards):
    rig.write_policy(models={key_of("w64k-r8k"): {"tokens": 30_000}}, safeguards=safeguards)
    work = Work.start(rig)
    work.grow_to(36_000)
    request = work.say("switch")
    assert (request.model, request.status, request.input_tokens < 30_000) == ("w64k-r8k", 200, True)
    assert len(work.summaries) == (0 if safeguards else 1)
    assert [(record["cause"], record["ok"]) for record in work.wait_for_records()] == [("threshold", True)]


@pytest.mark.parametrize(
    ("threshold", "calls"),
    [({"tokens": 40_000}, 0), ({"enabled": False, "tokens": 30_000}, 0), ({"tokens": 30_000}, 1)],
    ids=["below the trigger", "off", "DSH's summary fails"],
)
def test_a_model_switch_never_ends_the_turn(rig, threshold, calls):
    rig.write_policy(models={key_of("w64k-r8k"): threshold}, summary={"ahead": False}, safeguards=calls == 0)
    rig.model.summary_status = 400
    work = Work.start(rig)
    work.grow_to(36_000)
    request = work.say("switch")
    assert (request.model, request.status, len(work.summaries)) == ("w64k-r8k", 200, calls)
    assert work.whole_in(request) == work.files
