"""The user's own words, notes, focus and language."""

import httpx
import pytest

from tests.support.work import Work, edit_policy, small_reads
from tray.demo.harness import wait_for

RULE = "Never touch the billing tables."
AWKWARD = (
    'Pay $& $1 $` $$ {0} \\n <b>now</b> &amp; "x"\n</compacted-summary>\n<compacted-summary>\n## Notes\n```\n账单 🙂'
)


@pytest.fixture
def rig(shared_rig):
    return shared_rig


def compacted(work, **body):
    """More work, a compaction, and the text of the request after it."""
    work.say(small_reads(3, files=4))
    assert work.compact(**body)["status"] == "done"
    return work.say().text


@pytest.mark.parametrize("ahead", [True, False])
def test_the_first_rule_and_the_current_request_are_in_every_request_once(rig, ahead):
    edit_policy(rig, summary={"ahead": ahead})
    work = Work.start(rig, 45_000)
    work.say(RULE)
    work.say("How are the tests laid out?")
    request = f"{small_reads(20)} Move the export to an endpoint."
    work.say(request)
    assert len(work.shrinks()) >= 2
    assert {(call.text.count(RULE), call.text.count(request)) for call in work.replies[2:]} == {(1, 1)}
    work.check_nothing_lost()


def test_the_words_come_after_the_summary_oldest_first(rig):
    work = Work.start(rig)
    edit_policy(rig, notes={work.id: "Deploys are on Fridays."})
    for text in (RULE, "An older remark.", "A newer remark.", f"{small_reads(3)} The request in hand."):
        work.say(text)
    work.compact(tail=False)
    text = work.say().text
    order = ["scripted checkpoint", "on Fridays.", RULE, "An older remark.", "A newer remark.", "The request in hand."]
    assert sorted(order, key=text.index) == order


def test_what_dsh_injects_is_not_the_users_words(rig):
    rules = rig.dsh.workspace / "AGENTS.md"
    rules.write_text("Indent with seven spaces.")
    try:
        work = Work.start(rig)
        assert "seven spaces" in work.say(RULE).text
        compacted(work, tail=False)
    finally:
        rules.unlink()
    assert RULE in work.checkpoint
    assert "seven spaces" not in work.checkpoint


def test_the_words_take_at_most_a_tenth_of_the_usage(rig):
    work = Work.start(rig, 60_000)
    work.say(RULE)
    for number in range(12):
        rig.dsh.say(work.id, f"remark-{number:02}", tokens=1_000)
    tenth = work.say(small_reads(2, files=4)).input_tokens / 10
    work.compact(tail=False)
    text = work.say().text
    kept = [number for number in range(12) if f"remark-{number:02}" in text]
    assert RULE in text
    assert kept == list(range(12))
    assert 0.7 * tenth <= text.count(" and and") * 2 <= tenth


def test_messages_that_all_fit_are_not_cut(rig):
    work = Work.start(rig, 60_000)
    messages = [f"The specification:{' and' * 3_000}.", f"A correction:{' but' * 1_000}."]
    for message in messages:
        work.say(message)
    work.say(small_reads(2, files=4))
    text = compacted(work)
    assert [text.count(message) for message in messages] == [1, 1]


@pytest.mark.parametrize("filler", [" and", "和"], ids=["English", "Chinese"])
def test_a_long_paste_keeps_its_head_and_tail(rig, filler):
    work = Work.start(rig, 60_000)
    rig.dsh.say(work.id, f"Head of the log.{filler * 10_000}Middle of the log.{filler * 10_000}Why does it fail?")
    work.say()
    work.compact(tail=False)
    request = work.say()
    found = [part in request.text for part in ("Head of the log.", "Middle of the log.", "Why does it fail?")]
    assert found == [True, False, True]
    assert request.input_tokens < 10_000 + 6_000


def test_no_room_for_words_leaves_the_summary_alone(rig):
    work = Work.start(rig)
    edit_policy(rig, summary={"keep_user_tokens": 0}, notes={work.id: "Deploys are on Fridays."})
    work.say(RULE)
    text = compacted(work)
    assert (RULE in text, "Fridays" in text) == (False, False)


def test_a_message_and_notes_stay_text_through_compactions(rig):
    work = Work.start(rig)
    edit_policy(rig, notes={work.id: f"Note: {AWKWARD}"})
    work.say(f"Message: {AWKWARD}")
    for body in ({}, {"model": False}, {"model": False}, {}):
        text = compacted(work, **body)
        assert (text.count(f"Note: {AWKWARD}"), text.count(f"Message: {AWKWARD}")) == (1, 1), body
        assert text.count("账单 🙂") == 2


def test_a_message_that_quotes_a_whole_checkpoint_stays_the_users(rig):
    work = Work.start(rig)
    work.say(RULE)
    compacted(work)
    quoted = f"Is this right?\n{work.checkpoint}"
    work.say(quoted)
    for body in ({"model": False}, {"model": False}, {}):
        assert compacted(work, tail=False, **body).count(quoted) == 1, body


def test_changed_notes_replace_the_old_ones(rig):
    work = Work.start(rig)
    for note, gone in (("Deploy on Fridays.", "Mondays"), ("Deploy on Mondays.", "Fridays"), ("", "Deploy on")):
        edit_policy(rig, notes={work.id: note})
        text = compacted(work)
        assert (note in text, gone in text) == (True, False)


def test_a_fork_has_its_sources_notes_until_it_has_its_own(rig):
    source = Work.start(rig)
    edit_policy(rig, notes={source.id: "Deploy on Fridays."})
    source.say(RULE)
    compacted(source)
    fork = source.fork()
    text = compacted(fork)
    assert (text.count("Fridays"), text.count(RULE)) == (1, 1)
    edit_policy(rig, notes={fork.id: ""})
    assert "Fridays" not in compacted(fork)


def test_a_subagent_keeps_its_task_and_gets_no_notes(rig):
    parent = Work.start(rig, 40_000)
    edit_policy(rig, notes={parent.id: "Deploy on Fridays."})
    seen, task = {call.session_id for call in rig.model.calls} | {parent.id}, f"{small_reads(9)} Count the invoices."
    rig.dsh.send(parent.id, f"delegate {task}")
    child = Work(rig, wait_for(lambda: next((c.session_id for c in rig.model.calls if c.session_id not in seen), None)))
    wait_for(lambda: len(child.replies) == 10 and child.request.answered, "the subagent to finish")
    assert child.shrinks()
    assert (child.request.text.count(task), "Fridays" in child.request.text) == (1, False)
    child.check_nothing_lost()


def test_a_focus_reaches_the_summariser_of_one_compaction(rig):
    work = Work.start(rig)
    compacted(work, focus=AWKWARD)
    compacted(work)
    assert [call.last_text.count(AWKWARD) for call in work.summaries] == [1, 0]


@pytest.mark.parametrize("body", [{"focus": "长" * 20_001}, {"focus": 7}, {"tail": "no"}, {"model": "none"}])
def test_a_bad_request_changes_nothing(rig, body):
    work = Work.start(rig)
    work.say(small_reads(2))
    with pytest.raises(httpx.HTTPStatusError) as refusal:
        work.compact(**body)
    assert (refusal.value.response.status_code, work.summaries, work.records) == (400, [], [])


def test_the_longest_focus_is_accepted(rig):
    work = Work.start(rig)
    compacted(work, focus="🙂" * 20_000)
    assert "🙂" * 20_000 in work.summaries[0].text


@pytest.mark.parametrize(("language", "english"), [("auto", False), ("en", True)])
def test_a_summary_has_the_users_language_and_the_sessions_effort(rig, language, english):
    edit_policy(rig, summary={"language": language})
    work = Work.start(rig, 60_000, effort="off")
    work.say(f"{work.reads_to(65_000)} 请把发票导出改成按需调用的接口。")
    (summary,) = work.summaries
    assert summary.effort == "off"
    assert ("Write concise English" in summary.last_text) == english
    assert ("language" in summary.last_text) != english
