"""The pages behind the panel's rows: the largest results, the notes, and the hand-off."""

import json

from tests.support.page import INPUT_BOX, PILL, WORK, selector_of
from tray.demo.harness import wait_for
from tray.demo.model.agent import Read
from tray.demo.model.answers import Answer, ToolCall
from tray.demo.model.rules import content_filter
from tray.labels.numbers import short_count

ITEMS = "[...e.children].map(item => [...item.children].map(part => part.textContent))"


def stored_notes(rig):
    return json.loads(rig.home.policy_file.read_bytes()).get("notes", {})


def test_the_largest_results_can_be_put_away_and_taken_back(rig):
    session = rig.listed_session("Largest", "read=9000+700+6000,1200", "read=3000+2000+900")
    largest = rig.bridge("GET", f"/v1/sessions/{session}/context")["items"][:5]
    tab = rig.show(session)
    tab.open_page("results")
    assert tab.part("items", ITEMS) == [
        [each["label"], f"≈{short_count(each['tokens'])}", "Put away"] for each in largest
    ]

    for row in (1, 2):
        tab.press("put-away", within=f"{PILL} li:nth-child({row})")
    rig.wait_for_report(session, put_away_waiting=[largest[0]["id"], largest[1]["id"]])
    tab.press("take-back", within=f"{PILL} li:nth-child(2)")
    rig.wait_for_report(session, put_away_waiting=[largest[0]["id"]])
    freed = rig.bridge("GET", f"/v1/sessions/{session}/context")["waiting_freed_tokens"]
    assert freed > 8000
    tab.wait_for_words("about", f"The next step frees ≈{short_count(freed)}.")
    tab.press("back")
    tab.wait_for_words("row-results", "1 to put away")

    rig.dsh.say(session)
    tab.wait_for_words("result", "Results were put away just now: ")
    tab.press("row-results")
    assert wait_for(lambda: tab.part("items", ITEMS))[0][0] == largest[1]["label"]


def test_a_file_name_stays_text(rig):
    name = "<img src=x> $& {id}.txt"
    (rig.dsh.workspace / name).write_text("a line of the file\n" * 400)
    session = rig.listed_session("Odd name")
    rig.model.agent.assign(session, [[ToolCall("read", {"file_path": name})]])
    rig.dsh.say(session)
    tab = rig.show(session)
    tab.open_page("results")
    assert (name in tab.part("item"), tab.part("items", "e.querySelector('img')")) == (True, None)


def test_a_session_whose_turns_are_refused_is_offered_a_way_on(rig):
    session = rig.listed_session("Refused", "read=500")
    rig.model.rules.append(content_filter("a forbidden phrase", Answer("Content Exists Risk", status=400)))
    rig.model.agent.assign(session, [[Read(3000, middle=" a forbidden phrase")]])
    tab = rig.show(session)
    tab.open_panel()
    rig.dsh.say(session)
    rig.dsh.say(session)
    tab.wait_for_words("note", "The provider has refused the last 2 turns")
    assert tab.part("status") == "The provider refuses"
    tab.press("last-step")
    tab.wait_for_words("note", "Send the session a message to go on.")
    rig.dsh.say(session)
    wait_for(lambda: tab.part("note") is None, "the offer to go")
    assert rig.report(session)["refused_turns"] == 0


def test_notes_reach_the_agent_and_none_is_lost_to_another_writer(rig):
    session = rig.listed_session("Noted", "read=500")
    tab = rig.show(session)
    tab.open_page("notes")
    tab.type_into("notes", "Keep <b>the API</b>")
    tab.key("Enter")
    tab.type("不要改")
    rig.write_policy(notes={session: "From the command line"})
    tab.press("save")
    tab.wait_for_words("about", "the notes were changed elsewhere")
    merged = "Keep <b>the API</b>\n不要改\nFrom the command line"
    assert (tab.part("notes", "e.value"), stored_notes(rig)) == (merged, {session: "From the command line"})
    tab.press("save")
    tab.wait_for_part("about", "The notes are saved.")
    assert stored_notes(rig) == {session: merged}
    assert tab.query(f"{INPUT_BOX} [contenteditable]", "e.textContent") == ""
    tab.press("back")
    tab.wait_for_part("row-notes", "NotesKeep <b>the API</b>")
    rig.dsh.say(session)
    assert "Keep <b>the API</b>" in json.dumps(rig.model.replies(session)[-1].request)

    fork = rig.dsh.fork(session)
    tab.open(rig.dsh.page_url, fork)
    tab.open_page("notes")
    assert tab.part("notes", "e.value") == merged
    tab.part("notes", "e.select()")
    tab.type(" ")
    tab.press("save")
    tab.wait_for_part("about", "The notes are saved.")
    assert (tab.part("notes", "e.value"), stored_notes(rig)) == ("", {session: merged, fork: ""})


def test_work_continues_in_a_new_session(rig):
    session = rig.listed_session("Handed over", *WORK)
    tab = rig.show(session)
    tab.open_page("handoff")
    assert tab.part("goal", "e.placeholder") == "Carry on with the work"
    tab.type_into("goal", "Finish the <migration>")
    with rig.mid_turn(session):
        tab.press("hand-off")
        tab.wait_for_part("status", "Handing over…")
        tab.press("hand-off")
        tab.wait_for_part("hand-off", "Start the new session")
        assert tab.part("goal", "e.value") == "Finish the <migration>"
        rig.model.summary_status = 400
        tab.press("hand-off")
        tab.wait_for_part("hand-off", "Cancel")
    tab.wait_for_part("status", "The new session is ready")
    made = rig.report(session)["handoff"]
    assert made["title"] in tab.part("about")
    assert "outline" in tab.part("note")
    assert "Finish the <migration>" in json.dumps(wait_for(lambda: rig.model.replies(made["session_id"]))[0].request)

    tab.press("hand-off")
    wait_for(lambda: made["title"] in tab.evaluate("document.title"), "the new session on screen")
    wait_for(lambda: rig.report(made["session_id"])["viewed_at"], "its pill")
    assert tab.query(selector_of("panel"), "true") is None
