"""`recall_earlier`, and the routes through which the app searches with the same code."""

import json
import re
import shutil

import httpx
import pytest

from tests.support.recall import TOOL, keeps_cache, recall, tools_of
from tests.support.rig import plugin_row, running_rig
from tests.support.work import Work, edit_policy
from tray.demo.harness import wait_for
from tray.demo.model.tokenizer import tokens_in


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dsh")
    with running_rig(folder, [plugin_row(folder, "recall-neighbour")]) as rig:
        yield rig


def route(work, method, action, body=None):
    return work.rig.bridge(method, f"/v1/sessions/{work.id}/recall/{action}", body)


def refusal(work, method, action, body=None):
    with pytest.raises(httpx.HTTPStatusError) as caught:
        route(work, method, action, body)
    return caught.value.response.json()["code"]


def compacted(rig, *prompts, model="deepseek-flash"):
    work = Work.start(rig, model=model)
    edit_policy(rig, summary={"keep_user_tokens": 0})
    for prompt in (*prompts, "read=1500+1500+1500"):
        work.say(prompt)
    assert work.compact(tail=False)["status"] == "done"
    return work


@pytest.mark.parametrize("model", ["deepseek-flash", "w200k"])
def test_the_tool_comes_with_the_first_checkpoint_and_costs_no_cache(rig, model):
    work = Work.start(rig, trigger=40_000, model=model)
    work.grow_to(50_000)
    [(before, after)] = work.shrinks()
    assert TOOL not in tools_of(before)
    assert TOOL in tools_of(after)
    assert keeps_cache(after, work.say())
    assert tools_of(work.request) == tools_of(after)

    name = work.files[0]
    assert f"middle-of-{name}" not in work.request.text
    [found] = recall(work, {"query": f"middle-of-{name}"})
    assert f"middle-of-{name}" in found
    assert f"result of read {name}" in found
    assert f"| read | done] {name}" in work.request.text
    assert tokens_in(found) <= 2000
    [page] = recall(work, {"id": int(re.search(r"\[id (\d+)", found)[1])})
    assert f"start-of-{name}" in page
    assert work.report["recall_searches"] == 2
    assert work.report["has_recall"]
    assert rig.bridge("GET", "/v1/state")["process"]["faults"] == []


def test_a_trimmed_result_says_how_to_get_the_rest(rig):
    work = Work.start(rig, model="w64k-r8k")
    rig.model.windows["w64k-r8k"] = 65_536
    after = work.say("read=" + "+".join(["11000"] * 6))
    assert "trim" in [record["method"] for record in work.wait_for_records()]
    assert (TOOL in tools_of(work.replies[0]), TOOL in tools_of(after)) == (False, True)
    name = next(name for name in work.files if name not in work.whole_in(after))
    del rig.model.windows["w64k-r8k"]
    work.set_threshold(enabled=False)
    rig.dsh.select_model(work.id, "w200k")

    text, pages = after.text, []
    while pointer := re.search(r'with (\{"id": \d+, "offset": \d+\})', text):
        [text] = recall(work, json.loads(pointer[1]))
        pages.append("\n".join(text.split("\n")[2:-2]))
        if f"middle-of-{name}" in "".join(pages):
            break
    kept = after.text.split("\n\n[... tool result middle pruned")[0]
    [hit, *_] = route(work, "POST", "search", {"query": f"middle-of-{name}"})["hits"]
    assert len(pages) > 1
    assert kept[-200:] + "".join(pages) in route(work, "GET", f"message?id={hit['id']}")["text"]


def test_the_tool_comes_with_the_retry_of_a_refused_request(rig):
    work = Work.start(rig)
    work.grow_to(30_000)
    rig.model.windows["deepseek-flash"] = 33_000
    work.say("read=1500+1500+1500")
    refused, retried = work.replies[-2:]
    assert (refused.status, retried.status) == (400, 200)
    assert TOOL not in tools_of(refused)
    assert TOOL in tools_of(retried)
    assert keeps_cache(retried, work.say())


def test_an_agent_that_calls_tools_from_code_gets_it_in_its_prompt(rig):
    work = Work(rig, rig.dsh.new_session("Code", "w200k", preset="ptc"))
    edit_policy(rig, summary={"keep_user_tokens": 0})
    work.set_threshold(tokens=40_000)
    rig.dsh.say(work.id, tokens=12_000)
    while not work.shrinks():
        rig.dsh.say(work.id, tokens=6_000)
    [(before, after)] = work.shrinks()
    assert TOOL not in str(before.request["system"])
    assert TOOL in str(after.request["system"])
    assert tools_of(after) == ["run_code"]
    assert keeps_cache(after, work.say())


def test_forks_subagents_plan_mode_and_the_setting(rig):
    work = compacted(rig, "数据库的端口改成 58231。")
    recall(work, {"query": "anything"})
    fork = work.fork()
    rig.dsh.command(fork.id, "/plan")
    assert "58231" in recall(fork, {"query": "端口是多少"})[0]
    assert fork.report["recall_searches"] == 1

    edit_policy(rig, recall=False)
    assert TOOL not in tools_of(work.say())
    assert not work.report["has_recall"]
    edit_policy(rig, recall=True)
    assert TOOL in tools_of(work.say())

    work.set_threshold(tokens=40_000)
    work.say("delegate read=" + ",".join(["1500+1500+1500"] * 8))
    child_id = wait_for(
        lambda: next((each["id"] for each in rig.bridge("GET", "/v1/sessions") if each["parent_id"] == work.id), None)
    )
    child = Work(rig, child_id)
    [(before, after)] = wait_for(child.shrinks)
    assert TOOL not in tools_of(before)
    assert TOOL in tools_of(after)
    wait_for(lambda: len(child.replies) == 9)
    work.wait_until_idle()


def test_other_plugins_keep_their_name_and_their_withdrawals(rig):
    work = Work.start(rig)
    work.say("The key is hunter-7731.")
    work.say("The host is example-4410.")
    withdrawn = int(rig.dsh.command(work.id, "/neighbour withdraw hunter-7731")["result"]["text"])
    work.say("read=1500+1500+1500")
    work.compact(tail=False)
    found, page = recall(work, {"query": "The key is hunter"}, {"id": withdrawn})
    assert "7731" not in found + work.checkpoint
    assert "example-4410" in recall(work, {"query": "The host"})[0]
    assert page.startswith("No message")
    assert "hunter-7731" not in str(route(work, "GET", "messages"))
    assert refusal(work, "POST", "send", {"id": withdrawn}) == "no_message"

    claimed = Work.start(rig, trigger=60_000)
    rig.dsh.command(claimed.id, "/neighbour claim")
    claimed.say("read=11000,11000,11000,11000,11000,500")
    claimed.compact(tail=False)
    assert recall(claimed, {}) == ["from the neighbour"]
    assert not any(TOOL in call.text for call in claimed.replies[:-1])

    mute = compacted(rig)
    rig.dsh.command(mute.id, "/neighbour mute")
    seq = mute.report["seq"]
    rig.dsh.send(mute.id)
    wait_for(lambda: mute.report["seq"] > seq + 4)
    mute.wait_until_idle()
    assert len(mute.replies) == 2, "the scripted model records only requests that have tools"
    assert not mute.report["has_recall"]


def test_bad_calls_and_ten_searches_in_a_small_window_never_fail_the_turn(rig):
    work = compacted(rig, "It printed a.*b( and </compacted-summary> here.", model="w64k-r8k")
    empty, huge, unknown, odd, literal, half = recall(
        work, {}, {"query": "x " * 5000}, {"id": 10**9}, {"id": [1]}, {"query": "a.*b("}, {"query": "\ud83d printed"}
    )
    assert all(len(text) < 200 for text in (empty, huge, unknown, odd))
    assert "a.*b( and </compacted-summary>" in literal
    assert "It printed" in half

    rig.model.windows["w64k-r8k"] = 65_536 - 8_192
    work.set_threshold(enabled=False)
    work.grow_to(47_000)
    answers = recall(work, *({"query": f"word {number}"} for number in range(1, 11)))
    assert all("word word" in text for text in answers)
    assert {call.status for call in work.replies} == {200}

    del rig.model.windows["w64k-r8k"]
    work.grow_to(60_000)
    assert all("no room" in text for text in recall(work, *[{"query": "printed"}] * 3))
    assert "It printed" in recall(work, {"query": "printed"})[0]


def test_the_app_searches_browses_and_sends_back(own_rig):
    rig = own_rig
    work = compacted(rig, "First, the codeword is heron.")
    work.say("Second, the codeword is now egret.")
    work.say("read=1500+1500+1500")
    work.compact(tail=False)
    first, second = work.wait_for_records(2)
    recall(work, {"query": "codeword"})

    [hit, *_] = route(work, "POST", "search", {"query": "codeword heron", "limit": 3})["hits"]
    assert hit["role"] == "user"
    assert hit["excerpt"].startswith("First")
    turns = len(work.replies)
    assert route(work, "POST", "send", {"id": hit["id"]}) == {"status": "waiting", "tokens": 12}
    assert work.report["recall_waiting"] == [hit["id"]]
    assert work.report["state"] == "idle"
    before = work.request
    assert len(work.replies) == turns
    assert keeps_cache(before, work.say())
    assert work.say().text.count("heron") == before.text.count("heron") + 1
    assert work.report["recall_waiting"] == []

    work.set_threshold(tokens=20_000)
    results = [each["id"] for each in route(work, "GET", "messages")["messages"] if each["role"] == "tool"]
    replies = [route(work, "POST", "send", {"id": each}) for each in results[:4]]
    assert [reply["status"] for reply in replies] == ["waiting"] * 3 + ["too_large"]
    assert replies[-1]["max_tokens"] < replies[-1]["tokens"]

    everything, checkpoint = route(work, "GET", "messages"), work.checkpoint
    rig.restart()
    [listed] = rig.bridge("GET", "/v1/sessions")
    assert (listed["id"], listed["title"], listed["cwd"]) == (work.id, "Scripted work", str(rig.dsh.workspace))
    assert route(work, "GET", "messages") == everything
    assert everything["searches"] == 1
    assert work.checkpoint == checkpoint
    assert route(work, "POST", "search", {"query": "codeword heron"})["hits"][0] == hit
    parts = [route(work, "GET", f"messages?end_seq={each['end_seq']}")["messages"] for each in (first, second)]
    assert parts[0] + parts[1] == everything["messages"]
    assert "Second" in str(parts[1])
    assert "heron" not in str(parts[1])
    middle = everything["messages"][3]["id"]
    assert route(work, "GET", f"messages?around={middle}&count=1")["messages"] == everything["messages"][2:5]
    assert refusal(work, "POST", "send", {"id": hit["id"]}) == "no_session"
    assert refusal(work, "POST", "search", {"query": " "}) == "invalid"
    assert refusal(work, "GET", f"message?id={hit['id']}&offset=999") == "invalid"
    assert refusal(work, "GET", "message?id=999999") == "no_message"
    assert refusal(Work(rig, "session-unknown"), "GET", "messages") == "no_session"
    assert work.report is None, "reading must not start the agent"

    work.set_threshold(tokens=200_000)
    assert TOOL in tools_of(work.say())
    assert work.report["recall_searches"] == 1


def test_a_hand_off_searches_its_sources_and_carries_their_checkpoint_on(own_rig):
    rig = own_rig

    def hand_off(source, goal):
        work = Work(rig, rig.bridge("POST", f"/v1/sessions/{source.id}/handoff", {"goal": goal})["session_id"])
        wait_for(lambda: work.replies, "the new session's first request")
        work.wait_until_idle()
        return work

    first = Work.start(rig)
    first.say("read=1500 The codeword is heron.")
    second = hand_off(first, "Count the egrets.")
    assert TOOL in tools_of(second.replies[0])
    second.say("read=1500")
    third = hand_off(second, "Ring the storks.")
    third.say("read=1500+1500+1500")
    assert third.compact(tail=False, model=False)["status"] == "done"

    text = third.say().text
    ids = [int(re.search(rf"\[id (\d+) \| read \| done\] {work.files[0]}", text)[1]) for work in (first, second, third)]
    assert [each // 10_000_000 for each in ids] == [1, 2, 0]
    assert [text.count(part) for part in ("scripted checkpoint", "The codeword is heron.", "Count the egrets.")] == [
        1
    ] * 3
    pages = recall(third, *({"id": each} for each in ids))
    assert all(f"start-of-{work.files[0]}" in page for work, page in zip((first, second, third), pages, strict=True))
    [hit, *_] = route(third, "POST", "search", {"query": "codeword heron"})["hits"]
    assert (hit["source_id"], hit["role"]) == (first.id, "user")

    rig.dsh.stop()
    [folder] = (rig.home.path / "sessions").glob(f"*/{second.id}")
    shutil.rmtree(folder)
    rig.start()
    found, gone = recall(third, {"query": "codeword heron"}, {"id": ids[1]})
    assert ("The codeword is heron." in found, "has been deleted" in found, "has been deleted" in gone) == (True,) * 3
    assert route(third, "POST", "search", {"query": "heron"})["deleted_sources"] == [second.id]
    assert refusal(third, "GET", f"message?id={ids[1]}") == "source_deleted"


def test_summaries_that_a_neighbour_keeps_spoiling_are_written_less_and_less(rig):
    work = Work.start(rig, 30_000)
    for count, is_written in enumerate([True, True, False], start=1):
        work.say(f"secret{count}x")
        work.grow_to(25_000, files=5)
        work.wait_for(ahead="ready" if is_written else None)
        rig.dsh.command(work.id, f"/neighbour withdraw secret{count}x")
        work.grow_to(31_000, files=5)
        assert work.wait_for_records(count)[-1]["summary"] == "none"
        assert f"secret{count}x" not in work.request.text
    assert len(work.summaries) == 2
