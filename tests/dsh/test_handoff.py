"""Continuing a session's work in a new session, with the real DSH."""

import shutil
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cli import finish
from tests.support.rig import SHELL, preset_row, running_rig
from tests.support.work import Work, edit_policy
from tray.demo.harness import wait_for
from tray.demo.model import Answer
from tray.demo.model.answers import ToolCall
from tray.demo.model.calls import strings_in
from tray.demo.page import new_listed_session, prepare_page


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    with running_rig(tmp_path_factory.mktemp("dsh"), [preset_row("small")]) as rig:
        yield rig


def started(rig, **options):
    work = Work.start(rig, **options)
    work.say("read=3000,6000+300")
    return work


def first_turn_of(rig, session_id):
    work = Work(rig, session_id)
    wait_for(lambda: work.replies, "the new session's first request")
    work.wait_until_idle()
    return work


def hand_off(source, *goal, **options):
    done = source.rig.cli("handoff", *goal, "--session", source.id, **options)
    return first_turn_of(source.rig, done.stdout.splitlines()[-1])


def request_handoff(source, **body):
    return source.rig.bridge("POST", f"/v1/sessions/{source.id}/handoff", body)


def listed(rig):
    return {each["id"]: each for each in rig.bridge("GET", "/v1/sessions")}


def recalled(work, query):
    work.rig.model.agent.assign(work.id, [[ToolCall("recall_earlier", {"query": query})]])
    return "\n".join(strings_in(work.say().request["messages"][-1]))


def projections(rig, session_id):
    rows = rig.dsh.call("session/list", _request={})["items"]
    return next(row["projections"]["values"] for row in rows if row["sessionId"] == session_id)


def test_the_new_session_has_the_sources_work_model_settings_and_notes(rig):
    source = started(rig, trigger=90_000, model="deepseek-v4-pro", effort="max")
    source.say("Never charge a customer twice")
    edit_policy(rig, notes={source.id: "Keep the public API."})
    rig.dsh.set_default_model("w200k")
    before = source.report
    work = hand_off(source, "Now", "write the tests")

    (request,) = work.replies
    assert (request.model, request.effort) == ("deepseek-v4-pro", source.request.effort)
    assert "Never charge a customer twice" in request.text
    assert source.files[0] in request.text
    assert f"middle-of-{source.files[1]}" not in request.text
    assert request.text.count("Keep the public API.") == 1
    assert request.text.index("Never charge") < request.text.rindex("Now write the tests")
    assert "recall_earlier" in [tool["name"] for tool in request.request["tools"]]
    assert "Now write the tests" in source.summaries[-1].last_text
    assert (work.report["trigger_tokens"], work.report["cwd"]) == (90_000, source.report["cwd"])
    assert listed(rig)[work.id]["title"] == "Continued: Scripted work"
    assert work.report["seq"] < before["seq"]
    for key in ("nodes", "used_tokens", "turns", "last"):
        assert source.report[key] == before[key]
    assert rig.wait_for_report(rig.session(model=None))["model"] == "w200k", "the default model must stay"


def test_the_new_session_may_do_no_more_than_its_source(rig):
    source = started(rig)
    rig.dsh.command(source.id, "/permission read-only")
    rig.dsh.command(source.id, "/plan")
    before, after = projections(rig, source.id), projections(rig, hand_off(source).id)
    assert (before["permissions"]["currentValue"], before["plan"]["active"]) == ("read-only", True)
    assert (after["permissions"], after["plan"]) == (before["permissions"], before["plan"])


def test_without_a_summary_the_outline_is_used_and_the_user_is_told(rig):
    source = started(rig)
    rig.model.answer_for = lambda call: Answer.error(401) if call.compaction else None
    done = rig.cli("handoff", "--session", source.id, env={"LANGUAGE": "zh"})
    work = first_turn_of(rig, done.stdout.splitlines()[-1])
    assert "未能生成新的摘要" in done.stderr
    assert source.files[0] in work.request.text
    assert "继续之前的工作" in work.request.text
    assert listed(rig)[work.id]["title"] == "[续] Scripted work"


def test_it_waits_for_the_turn_and_two_presses_make_one_session(rig):
    source = started(rig)
    before = listed(rig).keys()
    with ThreadPoolExecutor() as pool:
        with rig.mid_turn(source.id, "read=200 as the last thing"):
            presses = [pool.submit(request_handoff, source) for _ in range(2)]
            source.wait_for(handoff={"state": "waiting"})
            assert (listed(rig).keys(), source.summaries) == (before, [])
        replies = [*(press.result() for press in presses), request_handoff(source)]
    (made,) = listed(rig).keys() - before
    assert sorted((reply["session_id"], reply["reused"]) for reply in replies) == [(made, False), *[(made, True)] * 2]
    assert source.files[-1] in first_turn_of(rig, made).request.text
    source.say()
    assert source.report["handoff"] is None
    assert hand_off(source).id != made


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_a_cancelled_hand_off_makes_no_session(rig):
    source = started(rig)
    before = listed(rig).keys()
    with rig.mid_turn(source.id):
        command = rig.cli.start("handoff", "--session", source.id)
        source.wait_for(handoff={"state": "waiting"})
        command.send_signal(signal.SIGINT)
        finish(command, status=1)
        source.wait_for(handoff=None)
    rig.model.summarising.clear()
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(request_handoff, source)
        wait_for(lambda: source.summaries, "the summary to start")
        assert rig.bridge("DELETE", f"/v1/sessions/{source.id}/handoff") == {"cancelled": True}
        assert reply.result() == {"status": "cancelled"}
    rig.model.summarising.set()
    source.say()
    assert listed(rig).keys() == before


def test_an_empty_session_a_subagent_and_an_endless_goal_are_refused(rig):
    work = Work.start(rig)
    assert "no work to hand over" in rig.cli("handoff", "--session", work.id, status=1).stderr
    assert "too long" in rig.cli("handoff", "x" * 100_000, "--session", work.id, status=2).stderr
    released = threading.Event()

    def hold_the_subagent(call):
        if call.session_id != work.id:
            released.wait(60)

    rig.model.answer_for = hold_the_subagent
    work.send("delegate an errand")
    child = wait_for(lambda: [key for key, row in listed(rig).items() if row["parent_id"] == work.id], "the subagent")[
        0
    ]
    assert "A subagent cannot" in rig.cli("handoff", "--session", child, status=1).stderr
    released.set()
    work.wait_until_idle()


def test_a_chain_is_searched_after_a_restart_and_a_deleted_source_is_named(rig):
    workspace = prepare_page(rig.dsh, "Shop")
    first = Work(rig, new_listed_session(rig.dsh, workspace, "Payments", "deepseek-flash"))
    first.say("read=3000")
    edit_policy(rig, notes={first.id: "Keep the public API."})
    second = hand_off(first)
    second.say("read=3000")
    third = hand_off(second)
    assert rig.dsh.call("workspace/create", request={"path": str(rig.dsh.workspace)})["workspace"]["sessionIds"].count(
        third.id
    )

    rig.restart()
    assert listed(rig)[third.id]["title"] == "Continued: (2) Payments"
    for source in (first, second):
        assert f"middle-of-{source.files[0]}\n" in recalled(third, f"middle-of-{source.files[0]}")
        assert source.report is None, "searching must not open a source"
    assert third.request.text.count("Keep the public API.") == 1

    rig.dsh.stop()
    (stored,) = (rig.home.path / "sessions").rglob(f"{second.id}*")
    shutil.rmtree(stored)
    rig.start()
    answer = recalled(third, f"end-of-{first.files[0]}")
    assert f": end-of-{first.files[0]}" in answer
    assert "deleted" in answer


def test_the_preset_is_the_sources(rig):
    source = Work(rig, rig.dsh.new_session("Small", preset="small"))
    source.say("steps=2")
    tools = [tool["name"] for tool in hand_off(source).request.request["tools"]]
    assert set(tools) == {"recall_earlier", *(tool["name"] for tool in source.request.request["tools"])}
    assert SHELL not in tools
