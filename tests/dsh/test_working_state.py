"""What code puts into a checkpoint, through three compactions and a restart. The summary mentions none of it."""

import json
import re
import threading
import uuid
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.rig import SHELL, plugin_row, running_rig
from tests.support.work import Work, edit_policy, small_reads
from tray.demo.harness import wait_for
from tray.demo.model import SUMMARY, Answer
from tray.demo.model.answers import ToolCall

CURRENT = "| the current work]"
PLAN = "# Move the export\n1. Page the rows.\n2. Add the route."
TODOS = ["Page the rows", "Add the route", "Round once", "Delete the job", "更新文档"]
SKILLS = {"deploy": 20, "review": 20, "audit": 2_400}
"""Each with the number of words on either side of its middle. A trim would cut the long one."""


class Script:
    """The steps that the model takes next in each session: a tool call, or a function that gives an answer."""

    def __init__(self, rig):
        self.rig, self.steps = rig, {}
        rig.model.answer_for = self.answer

    def answer(self, call):
        if call.compaction or not (steps := self.steps.get(call.session_id)):
            return None
        step = steps.pop(0)
        return step() if callable(step) else Answer("", (ToolCall(*step),))

    def say(self, work, text, *steps):
        self.steps[work.id] = list(steps)
        self.rig.dsh.say(work.id, text)

    def reads(self, work, count):
        return [lambda: Answer("", tuple(self.rig.model.agent.read(work.id, 1_500) for _ in range(3)))] * count


def checkpoint_in(call):
    found = re.search(r"<compacted-summary>\W*## (The|Where).*</compacted-summary>", call.text, re.DOTALL)
    return found[0] if found else ""


def compacted(work, **body):
    """The checkpoint as the model gets it."""
    work.say(small_reads(3, files=4))
    assert work.compact(tail=False, **body)["status"] == "done"
    return checkpoint_in(work.say())


def in_order(text, *parts):
    text = re.sub(r"(?<=[\[ ])id \d+", "id N", text)
    return [text.count(part) for part in parts] == [1] * len(parts) and sorted(parts, key=text.index) == list(parts)


def write_skills(workspace):
    for name, words in SKILLS.items():
        folder = workspace / "agents" / "skills" / name
        folder.mkdir(parents=True)
        body = f"{' and' * words} middle-of-{name} {' and' * words}"
        (folder / "SKILL.md").write_text(f"---\nname: {name}\ndescription: A skill.\n---\n{body}\n")


def do_everyday_work(script, work):
    dsh = work.rig.dsh
    for text in ("Use Postgres", "Use SQLite instead", "Use Postgres", "The password is hunter2"):
        dsh.say(work.id, text)
    assert dsh.command(work.id, "/withdraw hunter2")["result"]["kind"] == "success"
    for answer in ({"custom": "staging only"}, {"custom": "Keep the CSV columns"}, {"selected": ["Approve"]}):
        dsh.command(work.id, f"/answer {json.dumps(answer)}")
    script.say(work, "Deploy it", ("ask_user_question", {"questions": [{"id": "a", "question": "Which servers?"}]}))
    dsh.command(work.id, "/plan")
    script.say(work, "Plan it", ("exit_plan_mode", {"plan": "# Drop the columns"}), ("exit_plan_mode", {"plan": PLAN}))
    todos = [{"content": todo, "status": "pending"} for todo in TODOS]
    script.say(
        work,
        "/review the export",
        ("skill", {"name": "deploy"}),
        ("skill", {"name": "audit"}),
        ("todo_write", {"todos": [{"content": "Read the code", "status": "completed"}, *todos]}),
        ("write", {"file_path": "rows.py", "content": "pages = 1\n"}),
        ("edit", {"file_path": "missing.py", "old_string": "a", "new_string": "b"}),
        (SHELL, {"command": "ls no-such-folder", "description": "List"}),
        (SHELL, {"command": "rm -r no-such-data", "description": "Remove"}),
        ("subagent", {"description": "Count the invoices", "prompt": "Count slowly."}),
    )
    dsh.command(work.id, "/job Watch the build")
    dsh.say(work.id, "Match this design", images=1)


def steer(script, work):
    def send_stop():
        content = [{"type": "text", "text": "STOP: do not migrate"}]
        request = {"requestId": uuid.uuid4().hex, "sessionId": work.id, "mode": "steer", "content": content}
        work.rig.dsh.call("session/prompt", request=request)
        return script.reads(work, 1)[0]()

    script.say(work, "Look at the schema")
    script.say(work, "Migrate now", *script.reads(work, 1), send_stop, *script.reads(work, 16))


def pursue_a_goal(script, work):
    dsh = work.rig.dsh
    script.say(work, "Drop the staging tables")
    paused = threading.Event()

    def pause():
        dsh.command(work.id, "/goal pause")
        paused.set()

    script.steps[work.id] = [*script.reads(work, 16), pause]
    dsh.command(work.id, "/goal Port the parser")
    assert paused.wait(120)
    work.wait_until_idle()


def send_only_an_image(script, work):
    script.say(work, "Rename the module")
    script.steps[work.id] = script.reads(work, 16)
    work.rig.dsh.say(work.id, "", images=1)


def take_a_task_from_another_agent(script, work):
    script.say(work, "Drop the staging tables")
    script.steps[work.id] = script.reads(work, 16)
    work.rig.dsh.command(work.id, "/relay Port the parser")
    wait_for(lambda: len(work.replies) == 18, "the task to be done", 120)
    work.wait_until_idle()


PLAYS = (steer, pursue_a_goal, send_only_an_image, take_a_task_from_another_agent)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """`everyday` has two checkpoints, a restart, a third and one with no model. The others compact in a turn."""
    folder = tmp_path_factory.mktemp("dsh")
    with running_rig(folder, [plugin_row(folder, "user")]) as rig:
        write_skills(rig.dsh.workspace)
        script, release = Script(rig), threading.Event()
        works = {play.__name__: Work.start(rig, 36_000) for play in PLAYS}
        everyday = Work.start(rig)
        rig.model.summarise = lambda _: SUMMARY
        during = {}
        for play in PLAYS:
            play(script, work := works[play.__name__])
            during[play.__name__] = [checkpoint_in(after) for _, after in work.shrinks()]
            assert len(during[play.__name__]) >= 2
            work.set_threshold(enabled=False)

        def hold_the_subagent(call):
            if call.last_text.startswith("Count slowly."):
                release.wait(120)
            return script.answer(call)

        rig.model.answer_for = hold_the_subagent
        edit_policy(rig, summary={"keep_user_tokens": 3_000})
        do_everyday_work(script, everyday)
        checkpoints = [compacted(everyday), compacted(everyday)]
        assert rig.bridge("GET", "/v1/state")["process"]["faults"] == []
        rig.dsh.stop()
        release.set()
        rig.start()
        checkpoints += [compacted(everyday), compacted(everyday, model=False)]
        after = {name: compacted(work) for name, work in works.items()}
        works["everyday"] = everyday
        yield SimpleNamespace(rig=rig, script=script, everyday=checkpoints, during=during, after=after, works=works)


def test_a_goal_is_there_and_nothing_finished_is_called_current(run):
    order, goal = "| user | turn 1] Drop the staging tables", "| user | turn 2 | set as a goal"
    for text in run.during["pursue_a_goal"]:
        assert in_order(text, "The goal (active, id N):\n```\nPort the parser\n```", order, f"{goal} {CURRENT}")
    assert in_order(run.after["pursue_a_goal"], "The goal (paused, id N):\n```\nPort the parser\n```")
    work = run.works["pursue_a_goal"]
    run.rig.dsh.command(work.id, "/goal clear")
    text = compacted(work)
    assert "The goal" not in text
    assert in_order(text, order, f"{goal}] Port the parser")


def test_steering_follows_its_request(run):
    stop = "| user | sent while the agent worked] STOP: do not migrate"
    for text in run.during["steer"]:
        assert in_order(text, "| user | turn 1] Look at", f"| user | turn 2 {CURRENT} Migrate now", stop)
    assert in_order(run.after["steer"], "| user | turn 2] Migrate now", stop)
    assert CURRENT not in run.after["steer"]


def test_another_agents_task_is_the_current_work(run):
    task = f"| another agent, session-colleague | turn 2 {CURRENT} Port the parser"
    for text in run.during["take_a_task_from_another_agent"]:
        assert in_order(text, "| user | turn 1] Drop the staging tables", task)


def test_an_image_leaves_its_path(run):
    for text in run.during["send_only_an_image"]:
        assert in_order(text, "| user | turn 1] Rename the module", f"| user | turn 2 {CURRENT} [Attached")
    for text in (*run.during["send_only_an_image"], run.after["send_only_an_image"], *run.everyday):
        assert Path(re.search(r"\[Attached image, stored at (.*)\]", text)[1]).is_file()
    assert all("Match this design\n[Attached image" in text for text in run.everyday)


def test_a_repeated_message_keeps_each_of_its_places(run):
    said = ["turn 1] Use Postgres", "turn 2] Use SQLite instead", "turn 3] Use Postgres"]
    assert all(in_order(text, *said) for text in run.everyday)


def test_a_withdrawn_message_stays_away(run):
    assert not any("hunter2" in text for text in run.everyday)


def test_an_answer_keeps_its_question(run):
    assert all("Question: Which servers?\nAnswer: staging only" in text for text in run.everyday)


def test_the_approved_plan_and_the_feedback_are_kept(run):
    refused, feedback = "did not approve] # Drop the columns", "| user | feedback on the plan] Keep the CSV columns"
    assert all(in_order(text, PLAN, "## The outline", refused, feedback) for text in run.everyday)


def test_the_todos_are_listed_with_what_is_done(run):
    todos = "\n".join(["[completed] Read the code", *(f"[pending] {todo}" for todo in TODOS)])
    assert all(in_order(text, "The todos (1 of 6 completed", todos, "## The outline") for text in run.everyday)


def test_each_call_has_its_ending_and_a_refusal_is_the_users(run):
    for text in run.everyday:
        assert in_order(text, "| write | done] rows.py\n", "| edit | failed] missing.py\n```\nError:")
        # On a machine with no sandbox, DSH refuses the command.
        assert re.search(rf"\| {SHELL} \| failed(, exit code \d)?\] ls no-such-folder\n```\n.", text)
        assert f"| {SHELL} | refused by the user] rm -r no-such-data\n[" in text


def test_subagents_and_jobs_are_listed_while_they_run(run):
    for pattern in (r"subagent \S+: Count the invoices", r"job \S+: Watch the build"):
        assert [bool(re.search(pattern, text)) for text in run.everyday] == [True, True, False, False]


def test_a_skill_is_whole_or_named_with_its_id(run):
    for text in run.everyday:
        assert ("middle-of-deploy" in text, "middle-of-review" in text, "middle-of-audit" in text) == (
            True,
            True,
            False,
        )
        assert re.search(r'The skill "audit", loaded in turn 7, is left out \(id \d+\)', text)


def test_the_checkpoint_says_how_to_read_what_it_names(run):
    assert all(in_order(text, "## The outline", "## How to look things up") for text in run.everyday)
    work = run.works["everyday"]
    skill_id = int(re.search(r"is left out \(id (\d+)\)", run.everyday[-1])[1])
    run.script.say(work, "Audit it", ("recall_earlier", {"id": skill_id}))
    assert '<skill_content name="audit">' in work.request.text

    edit_policy(run.rig, recall=False)
    assert "recall_earlier" not in compacted(Work.start(run.rig))


def test_checkpoints_do_not_grow_though_the_summariser_copies_them(run):
    rig = run.rig
    work = Work.start(rig)
    rig.model.summarise = lambda call: re.sub("</?compacted-summary>", "", checkpoint_in(call)) or SUMMARY
    sizes = []
    for number in range(10):
        rig.dsh.say(work.id, f"remark-{number:02}", tokens=8_000)
        assert work.compact(tail=False, model=number % 5 != 4)["status"] == "done"
        sizes.append(len(work.checkpoint) // 4)
    assert max(sizes) <= sizes[2] + 600
    assert in_order(
        work.checkpoint, "## The summary", "scripted checkpoint", "## The outline", "remark-00", "remark-09"
    )
