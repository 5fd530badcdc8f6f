"""Forks on a DSH that no longer records their source. A plugin makes the real DSH behave so."""

import json

import pytest

from tests.support.bridge_swaps import upgrade_bridge
from tests.support.rig import plugin_row, running_rig


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dsh")
    # This DSH refuses to reopen a fork with no parent whose log holds its source's receipts for uploaded logs.
    patches = [plugin_row(folder, "independent-forks"), {"id": "session-log-deepseek", "disabled": True}]
    with running_rig(folder, patches) as rig:
        yield rig


def parents_in_dsh(rig):
    return {
        each["sessionId"]: each.get("parentSessionId") for each in rig.dsh.call("session/list", _request={})["items"]
    }


def test_a_fork_keeps_its_sources_threshold_and_notes(rig):
    source = rig.session(6_000, turns=2)
    rig.cli("set", "30%", "--session", source)
    rig.cli("keep", "Never touch the billing tables.", "--session", source)
    fork = rig.dsh.fork(source)
    upgrade_bridge(rig)
    second = rig.dsh.fork(fork)
    assert (parents_in_dsh(rig)[fork], parents_in_dsh(rig)[second]) == (None, None)

    rig.restart()
    rig.dsh.say(second, tokens=20_000)
    report = rig.report(second)
    assert (report["source_id"], report["lineage"]) == (fork, [second, fork, source])
    assert report["trigger_tokens"] == 300_000
    assert "Never touch the billing tables." in json.dumps(rig.model.latest_request)


def test_a_second_restore_finds_the_first_ones_copy(rig):
    source = rig.session(40_000, turns=4)
    rig.cli("now", "--session", source)
    before = parents_in_dsh(rig).keys()
    for _ in range(2):
        rig.cli("undo", "--session", source)
    (copy,) = parents_in_dsh(rig).keys() - before
    assert (parents_in_dsh(rig)[copy], rig.report(copy)["source_id"]) == (None, source)
