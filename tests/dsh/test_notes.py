"""A new or changed note reaches the agent at its next step."""

from tests.support.work import Work, edit_policy, small_reads
from tray.demo.harness import wait_for

NOTICE = "The user has set these standing notes"


def test_a_note_arrives_once_with_the_next_step_and_keeps_the_cache(rig):
    work = Work.start(rig)
    before = work.say(small_reads(2))
    assert not work.report["notes_waiting"]
    edit_policy(rig, notes={work.id: "Deploy on Thursdays."})
    edit_policy(rig, notes={work.id: "Deploy on Fridays. 周五 ```"})
    assert (work.report["notes_waiting"], work.report["state"], work.request) == (True, "idle", before)

    with rig.mid_turn(work.id, small_reads(2)):
        first = work.request
        assert not work.report["notes_waiting"]
        edit_policy(rig, notes={work.id: "Deploy on Mondays."})
    assert (first.text.count("Fridays. 周五 ```"), "Thursdays" in first.text) == (1, False)
    assert first.hit_tokens >= before.input_tokens - 64
    assert [call.text.count("Mondays") for call in work.replies[-3:]] == [0, 1, 1]

    steps = len(work.replies)
    with rig.mid_turn(work.id):
        edit_policy(rig, notes={work.id: ""})
    assert (len(work.replies), work.report["notes_waiting"]) == (steps + 1, True)
    assert [work.say().text.count("has removed their standing notes") for _ in range(2)] == [1, 1]


def test_checkpoints_carry_a_note_from_then_on(rig):
    work = Work.start(rig)
    work.say(small_reads(4, files=4))
    edit_policy(rig, notes={work.id: "Deploy on Fridays."})
    work.say()
    for tail in (True, False, False):
        assert work.compact(tail=tail)["status"] == "done"
        assert not work.report["notes_waiting"]
        text = work.say(small_reads(2)).text
        assert (text.count("Fridays"), NOTICE in text) == (1, tail)


def test_a_projects_note_reaches_its_sessions(rig):
    work = Work.start(rig)
    work.say()
    edit_policy(rig, project_notes={str(rig.dsh.workspace): "Use pnpm."}, notes={work.id: "Deploy on Fridays."})
    text = work.say().text
    assert (text.count("Use pnpm."), text.count("Fridays")) == (1, 1)


def test_a_note_outlasts_stop_and_a_restart(rig):
    work = Work.start(rig)
    rig.model.replying.clear()
    work.send(small_reads(2))
    wait_for(lambda: work.replies, "the turn to start")
    edit_policy(rig, notes={work.id: "Deploy on Fridays."})
    rig.dsh.stop_turn(work.id)
    rig.model.replying.set()
    work.wait_until_idle()
    assert work.say().text.count("Fridays") == 1

    edit_policy(rig, notes={work.id: "Deploy on Mondays."})
    for waiting in (True, False):
        rig.restart()
        rig.dsh.open_session(work.id)
        work.wait_for(notes_waiting=waiting)
        assert work.say().text.count("Mondays") == 1
