"""Compacting from the command line: `now`, `keep`, `test-summariser` and `undo`, in both languages."""

import pytest

from tests.support.cli import finish
from tests.support.rig import key_of
from tray.demo.harness import wait_for
from tray.demo.model import Answer, summary_with
from tray.i18n import Translator
from tray.text import short_id

NOTES = "- 不要改动 migrations $& <b>"
both_languages = pytest.mark.parametrize("language", ["en", "zh"])


@pytest.fixture
def rig(shared_rig):
    return shared_rig


def worked_on(rig, title=None):
    session = rig.dsh.new_session(title, "w200k")
    for work in ("read=9000,2000", "read=500+11000,7000", "read=10000,9000,2000"):
        rig.dsh.say(session, work)
    return session


def next_request(rig, session):
    rig.dsh.say(session)
    return rig.model.replies(session)[-1].text


@pytest.mark.parametrize(("flags", "keeps_tail"), [([], True), (["--no-tail"], False)])
def test_now_keeps_the_latest_read_unless_told_not_to(rig, flags, keeps_tail):
    session = worked_on(rig)
    assert "→" in rig.cli("now", *flags).stdout
    assert (f"middle-of-{rig.model.agent.files[session][-1]}" in next_request(rig, session)) == keeps_tail


def test_a_focus_reaches_the_summariser_once_and_notes_stay(rig):
    session = worked_on(rig, "Notes")
    assert 'The agent of "Notes" gets these notes' in rig.cli("keep", NOTES).stdout
    rig.cli("now", "--focus", "- the failing 测试 $1")
    assert "- the failing 测试 $1" in rig.summaries(session)[-1].last_text
    assert next_request(rig, session).count(NOTES) == 1
    assert (rig.cli.session(session)["kept_notes"], rig.cli("keep").stdout) == (NOTES, f"{NOTES}\n")
    rig.cli("keep", "")
    rig.dsh.say(session, "read=9000,9000,9000")
    rig.cli("now", "--no-tail")
    assert "the failing 测试" not in rig.summaries(session)[-1].last_text
    assert NOTES not in rig.cli("checkpoint").stdout


def test_a_fork_has_its_sources_notes_until_they_are_cleared_in_it(rig):
    source = worked_on(rig)
    rig.cli("keep", NOTES)
    fork = rig.dsh.fork(source)
    rig.dsh.say(fork)
    assert rig.cli("keep").stdout == f"{NOTES}\n"
    rig.cli("keep", "")
    assert [rig.cli.session(each)["kept_notes"] for each in (source, fork)] == [NOTES, ""]


@both_languages
def test_a_refused_summary_is_explained_and_the_outline_needs_no_model(rig, language):
    rig.cli("config", "language", language)
    session = worked_on(rig)
    rig.model.summary = Answer.refusal().text
    failure = rig.cli("now", status=1).stderr
    assert ("now --no-model" in failure, {"en": "too short", "zh": "短"}[language] in failure) == (True, True)
    assert f"now --no-model --session {short_id(session)}" in rig.cli("status").stdout
    calls, method = len(rig.summaries(session)), Translator(language)("history.method.none")
    done = rig.cli("now", "--no-model").stdout
    assert ("→ ≈" in done, method in done, method in rig.cli("history").stdout.splitlines()[-1]) == (True, True, True)
    record = rig.cli.json("history")[-1]
    assert (len(rig.summaries(session)), record["method"], record["summary"]) == (calls, "outline", "none")


def test_a_background_summary_that_fails_is_a_quiet_note(rig):
    session = rig.dsh.new_session(None, "w200k")
    rig.cli("set", "60k", "--session", session)
    rig.model.summary_status, rig.model.summary_error = 400, "no such parameter"
    for _ in range(6):
        rig.dsh.say(session, tokens=7_000)
    wait_for(lambda: rig.report(session)["summary_problem"], "the summary to fail")
    [note] = [line for line in rig.cli("status", "--session", session).stdout.splitlines() if "No new summary" in line]
    assert (note.startswith("- "), "no such parameter" in note) == (True, True)


@both_languages
def test_test_summariser(rig, language):
    rig.cli("config", "language", language)
    pro, seen = key_of("deepseek-v4-pro"), len(rig.model.calls)
    passed = rig.cli("test-summariser", pro).stdout
    [call] = rig.model.calls[seen:]
    assert (call.model, f"{call.input_tokens:,}" in passed) == ("deepseek-v4-pro", True)
    assert {"en": "a good summary", "zh": "通过检查"}[language] in passed
    rig.model.summary_status, rig.model.summary_error = 400, "no \x1b[31mcredit\x1b]0;title\x07 left"
    assert "no credit left" in rig.cli("test-summariser", status=1).stderr
    assert pro in rig.cli("test-summariser", "nobody/nothing", status=2).stderr


def test_escape_codes_and_half_an_emoji_reach_the_terminal_as_plain_text(rig):
    session = worked_on(rig)
    rig.model.summary_status, rig.model.summary_error = 400, "\x1b[2Jcut \ud83d\x1b]52;c;aGk=\x07 short"
    printed = [rig.cli("now", status=1).stderr, rig.cli("status").stdout, rig.cli("history").stdout]
    assert [("cut \ufffd short" in each, "\x1b" in each) for each in printed] == [(True, False)] * 3
    rig.model.summary_status, rig.model.summary = 200, summary_with("\x1b]0;title\x07in \x1b[31mred\x9b0m\x08")
    rig.cli("now", "--session", session)
    assert "\nin red\n" in rig.cli("checkpoint").stdout


def test_restoring_three_times_makes_one_copy_and_leaves_the_current_session(rig):
    session = worked_on(rig)
    rig.cli("now")
    presses = [rig.cli.start("undo") for _ in range(3)]
    [copy] = {finish(press).stdout.splitlines()[-1] for press in presses}
    assert rig.cli.session(session)["current"]
    rig.dsh.say(copy)
    assert rig.cli("undo", "--session", session).stdout.splitlines()[-1] != copy
