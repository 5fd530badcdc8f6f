"""What fills a context, and putting results away, with the real DSH and two MCP servers."""

import httpx
import pytest

from tests.support.facts import MARKUP
from tests.support.mcp_server import TOKENS_A_TOOL, mcp_row
from tests.support.rig import SHELL, running_rig
from tests.support.work import Work, edit_policy
from tray.demo.harness import wait_for
from tray.demo.model import Answer
from tray.demo.model.agent import Read
from tray.demo.model.answers import ToolCall
from tray.demo.model.rules import content_filter

MARK = "[Put away by the user:"
SERVERS = {"issue-tracker": 30, "wiki": 5}


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    servers = [mcp_row(name, tools) for name, tools in SERVERS.items()]
    with running_rig(tmp_path_factory.mktemp("dsh"), servers) as rig:
        (rig.dsh.workspace / "AGENTS.md").write_text("Keep the public API as it is.\n" * 200)
        yield rig


def started(rig, prompt="read=1000,6000+300,3000", **options):
    work = Work.start(rig, **options)
    work.say(prompt)
    return work


def view_of(work):
    return work.rig.bridge("GET", f"/v1/sessions/{work.id}/context")


def item_for(work, file):
    (item,) = (each for each in view_of(work)["items"] if file in each["label"])
    return item


def put_away(work, *args, status=0, **options):
    return work.rig.cli("put-away", *args, "--session", work.id, status=status, **options)


def holds(call, file):
    return f"middle-of-{file}" in call.text


def test_the_groups_add_up_to_the_usage_and_name_their_sources(rig):
    work = started(rig)
    command = {"command": f"# {MARKUP}\necho '{'word ' * 300}'", "description": "Print"}
    rig.model.agent.assign(work.id, [[ToolCall(SHELL, command)]])
    work.say()
    found = rig.cli.json("context", "--session", work.id)
    sizes = {(group["kind"], group["name"]): group["tokens"] for group in found["groups"]}
    assert found.keys() == {"used_tokens", "groups", "items"}
    assert sum(sizes.values()) == found["used_tokens"] == work.report["used_tokens"]
    for name, tools in SERVERS.items():
        assert sizes["mcp", name] == pytest.approx(tools * TOKENS_A_TOOL, rel=0.2)
    assert sizes["results", "read"] == pytest.approx(10_300, rel=0.2)
    assert {("system", ""), ("instructions", "AGENTS.md"), ("user", ""), ("replies", ""), ("results", SHELL)} < set(
        sizes
    )
    for rows in (found["groups"], found["items"]):
        assert [row["tokens"] for row in rows] == sorted((row["tokens"] for row in rows), reverse=True)
    assert [item["label"] for item in found["items"][:2]] == [f"read {work.files[1]}", f"read {work.files[3]}"]
    assert f"{SHELL} # {MARKUP}" in rig.cli("context", "--session", work.id).stdout
    assert "MCP 服务器" in rig.cli("context", "--session", work.id, env={"LANGUAGE": "zh"}).stdout


def test_the_forecast_is_what_a_compaction_leaves_and_the_checkpoint_is_a_group(rig):
    work = started(rig, f"read={','.join(['4000+1500'] * 20)}", trigger=300_000)
    before = view_of(work)
    assert work.compact()["status"] == "done"
    left = work.say().input_tokens
    after = view_of(work)
    assert before["left_tokens"] == pytest.approx(left, rel=0.08)
    assert before["left_tokens"] - before["fixed_tokens"] < (before["used_tokens"] - before["fixed_tokens"]) * 0.6
    assert after["fixed_tokens"] == pytest.approx(before["fixed_tokens"], rel=0.1)
    assert "checkpoint" in [group["kind"] for group in after["groups"]]
    assert sum(group["tokens"] for group in after["groups"]) == after["used_tokens"]


def test_a_session_with_no_turn_has_an_empty_view(rig):
    work = Work.start(rig)
    assert rig.cli.json("context", "--session", work.id) == {"used_tokens": 0, "groups": [], "items": []}
    assert "no tool result" in put_away(work, "--last-step", status=1).stderr


def test_the_largest_server_is_named_when_the_first_request_is_above_the_trigger(rig):
    work = started(rig, "hello", trigger=30_000)
    assert len(work.replies) == 1
    assert work.request.input_tokens > 30_000
    part = wait_for(lambda: work.report["fixed_part"], "the fixed part")
    assert [group["name"] for group in part["groups"][:2]] == list(SERVERS)
    for command in (("context", "--session", work.id), ("status",)):
        done = rig.cli(*command)
        assert "Largest: the MCP server issue-tracker (2" in done.stdout + done.stderr
    work.set_threshold(tokens=100_000)
    work.wait_for(fixed_part=None)


def test_a_result_waits_for_the_next_step_and_is_found_again(rig):
    work = started(rig, effort="max")  # no other session shares the cache of this effort
    small, large, tiny, last = work.files
    item, seq, before = item_for(work, large), work.report["seq"], work.request.input_tokens
    preview = rig.bridge("POST", f"/v1/sessions/{work.id}/put-away", {"ids": [item["id"]], "dry_run": True})
    assert work.report["put_away_waiting"] == []
    assert "The lost cache costs about ¥" in put_away(work, f"#{item['id']}").stdout
    assert (work.report["put_away_waiting"], work.report["seq"]) == ([item["id"]], seq)

    request = work.say()
    assert [holds(request, file) for file in (small, large, tiny, last)] == [True, False, True, True]
    assert f'{MARK} the result of "read {large}"' in request.text
    assert before - request.input_tokens == pytest.approx(preview["freed_tokens"], abs=900)
    assert preview["uncached_tokens"] == pytest.approx(request.miss_tokens, rel=0.05), (
        "the tool's arrival costs the cache"
    )
    (record,) = work.wait_for_records()
    assert (record["method"], record["ok"], record["trimmed_nodes"]) == ("put_away", True, 1)
    assert work.report["put_away_waiting"] == []
    assert item["id"] not in [each["id"] for each in view_of(work)["items"]]

    second = rig.bridge("POST", f"/v1/sessions/{work.id}/put-away", {"ids": [item_for(work, tiny)["id"]]})
    assert second["uncached_tokens"] == pytest.approx(work.say().miss_tokens, abs=500)
    assert second["uncached_tokens"] < preview["uncached_tokens"] / 5

    assert f"middle-of-{large}" in rig.cli("recall", "--id", item["id"], "--session", work.id).stdout
    rig.model.agent.assign(work.id, [[ToolCall("recall_earlier", {"id": item["id"]})]])
    assert f"start-of-{large}" in work.say().text


def test_a_bad_id_changes_nothing_and_says_why(rig):
    work = started(rig)
    gone, waiting, good = (item["id"] for item in view_of(work)["items"][:3])
    put_away(work, gone)
    work.say()
    put_away(work, waiting)
    for bad, words in (
        (999_999, "has nothing with the id 999999"),
        (good - 1, "is not the id of a tool result"),
        (gone, "has already left the context"),
        (waiting, "is already waiting"),
        ("-3", "is not an id"),
        ("app.py", "is not an id"),
    ):
        assert words in put_away(work, good, bad, status=2).stderr
    assert "Give the ids" in put_away(work, status=2).stderr
    assert "Give the ids" in put_away(work, good, "--last-step", status=2).stderr
    for body in ({}, {"ids": []}, {"ids": ["1"]}, {"ids": [1.5]}, {"ids": [good], "last_step": True}):
        with pytest.raises(httpx.HTTPStatusError, match="400"):
            rig.bridge("POST", f"/v1/sessions/{work.id}/put-away", body)
    assert work.report["put_away_waiting"] == [waiting]
    edit_policy(rig, safeguards=False)
    assert "safeguards" in put_away(work, good, status=1).stderr


def test_what_is_taken_back_stays(rig):
    work = started(rig)
    first, second = (item_for(work, file)["id"] for file in work.files[:2])
    put_away(work, f"{first}，{second}")
    assert "1 result stays" in put_away(work, "--take-back", first).stdout
    assert work.report["put_away_waiting"] == [second]
    put_away(work, "--take-back")
    assert "Nothing was taken back" in put_away(work, "--take-back", status=1).stderr
    assert MARK not in work.say().text


def refused_for_a_result(rig):
    """The offending result is shorter than the line that takes its place."""
    work = started(rig)
    phrase = f"forbidden-{work.id}"
    rig.model.rules.append(content_filter(phrase, Answer.error(400, "Content Exists Risk")))
    rig.model.agent.assign(work.id, [[Read(0, middle=phrase), Read(500)]])
    for _ in range(2):
        assert work.say().status == 400
    work.wait_for(refused_turns=2)
    return work


def test_a_session_that_a_content_filter_refuses_goes_on_without_the_last_steps_results(rig):
    work = refused_for_a_result(rig)
    done = rig.cli("status")
    assert "has refused the last 2 turns" in done.stdout + done.stderr
    assert "The last step's 2 results will be put away" in put_away(work, "--last-step").stdout
    request = work.say()
    assert (request.status, request.text.count(MARK), holds(request, work.files[1])) == (200, 2, True)
    work.wait_for(refused_turns=0)
    work.say("read=6000,6000")
    assert work.compact(tail=False)["status"] == "done"
    assert work.say().status == 200, "the outline must not bring the text back"


def between_turns(rig):
    work = started(rig)
    put_away(work, *(item_for(work, file)["id"] for file in work.files[1:]))
    work.say()
    return work


def during_a_turn(rig):
    work = started(rig)
    with rig.mid_turn(work.id, "read=200,200"):
        put_away(work, item_for(work, work.files[1])["id"])
    assert not holds(work.request, work.files[1])
    return work


def during_the_last_reply(rig):
    work = started(rig)
    with rig.mid_turn(work.id):
        put_away(work, item_for(work, work.files[1])["id"])
    assert work.report["put_away_waiting"]
    return work


def in_a_turn_that_is_stopped(rig):
    work = started(rig)
    put_away(work, item_for(work, work.files[1])["id"])
    with rig.mid_turn(work.id):
        rig.dsh.stop_turn(work.id)
    return work


def in_a_fork(rig):
    source = started(rig)
    work = source.fork()
    work.files.extend(source.files)
    put_away(work, item_for(work, work.files[1])["id"])
    work.say()
    assert holds(source.say(), source.files[1])
    return work


def in_the_step_that_compacts(rig):
    work = started(rig, "read=1000,6000,9000,9000,9000,9000")
    put_away(work, item_for(work, work.files[1])["id"])
    work.set_threshold(tokens=65_000)
    work.say()
    assert work.wait_for_records(2)[0]["method"] == "put_away"
    return work


def before_a_manual_compaction(rig):
    work = started(rig)
    put_away(work, item_for(work, work.files[1])["id"])
    assert work.compact(tail=False)["status"] == "done"
    assert work.report["put_away_waiting"] == []
    return work


def after_refusals(rig):
    work = refused_for_a_result(rig)
    put_away(work, "--last-step")
    put_away(work, item_for(work, work.files[1])["id"])
    work.say()
    return work


def test_every_way_of_putting_away_survives_a_restart(rig):
    ways = (
        between_turns,
        during_a_turn,
        during_the_last_reply,
        in_a_turn_that_is_stopped,
        in_a_fork,
        in_the_step_that_compacts,
        before_a_manual_compaction,
        after_refusals,
    )
    works = {way.__name__: way(rig) for way in ways}
    for _ in range(2):  # what still waited is put away only after the first restart
        rig.restart()
        for name, work in works.items():
            request = work.say()
            assert (name, request.status, holds(request, work.files[1])) == (name, 200, False)
            assert work.report["put_away_waiting"] == []
    assert {file.stem for file in (rig.home.folder / "put-away").iterdir()}.isdisjoint(
        each.id for each in works.values()
    )
    assert rig.bridge("GET", "/v1/state")["process"]["faults"] == []
