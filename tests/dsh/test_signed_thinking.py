"""On a route whose thinking signatures cover all that came before, a session works with the bridge and after it."""

import pytest

from tests.support.providers import COMPLETED, ending_of, provider_rig
from tests.support.work import Work, edit_policy, small_reads
from tray.demo.harness import wait_for
from tray.demo.model import Answer, rules
from tray.demo.model.agent import Read


def signing_work(rig, trigger=None):
    work = Work.start(rig, trigger, "signing", provider="anthropic")
    assert ending_of(work, small_reads(3, files=4)) == COMPLETED
    return work


def compacted_by_request(rig):
    work = signing_work(rig)
    assert work.compact()["status"] == "done"
    assert "recall_earlier" not in work.checkpoint
    return work


def with_a_turn_after_its_compaction(rig):
    work = compacted_by_request(rig)
    assert ending_of(work, small_reads(2)) == COMPLETED
    return work


def compacted_inside_a_turn(rig):
    work = signing_work(rig, 40_000)
    edit_policy(rig, notes={work.id: "Deploy on Fridays."})
    assert ending_of(work, small_reads(10)) == COMPLETED
    assert len(work.records) >= 2
    assert {name for call in work.replies for name in work.whole_in(call)} == set(work.files)
    assert work.report["keeps_tail"] is False
    return work


def refused_as_too_large(rig):
    work = signing_work(rig)
    rig.model.rules = [rules.size_limit(45_000, "tokens", Answer.error(402, "Upgrade your plan"))]
    assert ending_of(work, "read=9000,9000+9000+9000+9000+9000,500") == COMPLETED
    rig.model.rules = []
    return work


def with_a_correction_that_came_too_late(rig):
    work = with_a_turn_after_its_compaction(rig)
    reply = rig.bridge("PUT", f"/v1/sessions/{work.id}/summary", {"text": "We chose SQLite."})
    assert (reply["status"], reply["reason"]) == ("nothing", "signed")
    return work


def compacted_while_another_model_was_chosen(rig):
    work = signing_work(rig)
    work.say()
    rig.dsh.select_model(work.id, "w200k")
    work.say()
    assert work.compact()["status"] == "done"
    rig.dsh.select_model(work.id, "signing", provider="anthropic")
    assert ending_of(work) == COMPLETED
    return work


def with_a_refused_result_put_away(rig):
    work = signing_work(rig)
    put_away = f"/v1/sessions/{work.id}/put-away"
    assert rig.bridge("POST", put_away, {"last_step": True})["status"] == "refused"
    phrase = f"forbidden-{work.id}"
    rig.model.rules = [rules.content_filter(phrase, Answer.error(422, "Content Exists Risk"))]
    rig.model.agent.assign(work.id, [[Read(500, middle=phrase)]])
    assert ending_of(work) != COMPLETED
    assert rig.bridge("POST", put_away, {"last_step": True})["status"] == "waiting"
    assert ending_of(work) == COMPLETED
    assert "recall_earlier" not in work.request.text
    rig.model.rules = []
    return work


HISTORIES = [
    compacted_by_request,
    with_a_turn_after_its_compaction,
    compacted_inside_a_turn,
    refused_as_too_large,
    with_a_correction_that_came_too_late,
    compacted_while_another_model_was_chosen,
    with_a_refused_result_put_away,
]


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    """After Disconnect: for each history, a session that was open then, and one that was closed."""
    with provider_rig(tmp_path_factory.mktemp("dsh")) as rig:
        rig.model.signs_thinking = {"signing"}
        closed = {("closed", history): history(rig) for history in HISTORIES}
        rig.restart()
        opened = {("open", history): history(rig) for history in HISTORIES}
        rig.cli("disconnect")
        wait_for(lambda: not rig.address(), "the bridge to unload")
        yield closed | opened


@pytest.mark.parametrize("history", HISTORIES)
@pytest.mark.parametrize("state", ["open", "closed"])
def test_a_session_that_worked_before_disconnect_works_after_it(sessions, state, history):
    work = sessions[state, history]
    assert [ending_of(work, small_reads(2)), ending_of(work)] == [COMPLETED] * 2
    assert 400 not in [call.status for call in work.replies]
    assert work.type_compact()["kind"] == "success"
