"""The tool and the notes on a DSH that a plugin makes behave as later versions are said to."""

import pytest

from tests.support.recall import TOOL, keeps_cache, recall, tools_of
from tests.support.rig import plugin_row, running_rig
from tests.support.work import Work, edit_policy, small_reads


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dsh")
    with running_rig(folder, [plugin_row(folder, "newer-tools")]) as rig:
        yield rig


def on_version(rig, version, trigger=None):
    """Its model is one for which any change of the tools loses the whole cache."""
    work = Work.start(rig, trigger, model="w200k")
    rig.dsh.command(work.id, f"/newer {version}")
    return work


def faults_of(rig):
    return rig.bridge("GET", "/v1/state")["process"]["faults"]


@pytest.mark.parametrize("version", ["0.2.2", "0.2.3"])
def test_the_tool_comes_with_the_first_checkpoint_and_costs_no_cache(rig, version):
    work = on_version(rig, version, 40_000)
    work.grow_to(50_000)
    [(before, after)] = work.shrinks()
    assert (TOOL in tools_of(before), TOOL in tools_of(after)) == (False, True)
    assert keeps_cache(after, work.say())
    assert f"middle-of-{work.files[0]}" in recall(work, {"query": f"middle-of-{work.files[0]}"})[0]

    asked = on_version(rig, version)
    asked.say(small_reads(2))
    asked.compact(tail=False)
    assert TOOL in tools_of(asked.say())
    assert faults_of(rig) == []


def test_after_a_refused_request_the_tool_comes_one_step_later(rig):
    work = on_version(rig, "0.2.3")
    work.grow_to(30_000)
    rig.model.windows["w200k"] = 33_000
    work.say(f"{small_reads(1)},100")
    assert [(call.status, TOOL in tools_of(call)) for call in work.replies[-3:]] == [
        (400, False),
        (200, False),
        (200, True),
    ]
    assert faults_of(rig) == []


def test_a_tool_and_notes_that_never_arrive_are_faults_and_are_not_promised(rig):
    work = on_version(rig, "deaf")
    work.say(small_reads(2))
    work.compact(tail=False)
    edit_policy(rig, notes={work.id: "Deploy on Fridays."})
    request = work.say(small_reads(2))
    assert (TOOL in tools_of(request), "Fridays" in request.text) == (False, False)
    assert not work.report["has_recall"]
    assert sorted(faults_of(rig)) == ["notes", "recall"]
    work.compact(tail=False)
    assert TOOL not in work.checkpoint

    rig.dsh.command(work.id, "/newer 0.2.2")
    assert "Fridays" in work.say().text
    assert (faults_of(rig), work.report["has_recall"]) == ([], True)
