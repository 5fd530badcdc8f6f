"""`draft` and `cancel`, and what `now` says when it does nothing."""

import os
import signal
import subprocess

import pytest

from tests.support.cli import PROJECT, finish
from tray.demo.harness import wait_for
from tray.demo.model import Answer, summary_with

OWN = "# 决定\nWe chose Postgres.\n\n- keep the schema"


@pytest.fixture
def rig(shared_rig):
    return shared_rig


def draft_of(rig, session):
    return rig.bridge("GET", f"/v1/sessions/{session}/draft").get("draft")


def test_a_draft_is_printed_replaced_from_any_saved_file_and_used(rig, tmp_path):
    session, file = rig.session(60_000), tmp_path / "摘要.md"
    printed = rig.cli("draft", "--session", session, "--focus", "the schema")
    assert printed.stdout.strip() == draft_of(rig, session)["text"].strip()
    assert " now → about " in printed.stderr
    assert "the schema" in rig.summaries(session)[-1].text

    for encoding in ("utf-8-sig", "utf-16"):
        file.write_bytes(f"{OWN}\n".replace("\n", "\r\n").encode(encoding))
        replaced = rig.cli("draft", "--session", session, "--replace", file)
        assert draft_of(rig, session)["text"] == OWN
        assert ("had been edited" in replaced.stderr) == (encoding == "utf-16")

    refusals = {
        b"\r\n": "cannot be empty. It may have up to",
        b"word " * 100_000: "too large to shrink",
        b"\xb5": "UTF-8",
    }
    for content, words in refusals.items():
        file.write_bytes(content)
        assert words in rig.cli("draft", "--session", session, "--replace", file, status=2).stderr
    assert "cannot be read" in rig.cli("draft", "--session", session, "--replace", tmp_path, status=2).stderr
    missing = "draft", "--session", session, "--replace", tmp_path / "missing"
    assert "没有这个文件" in rig.cli(*missing, status=2, env={"LANGUAGE": "zh"}).stderr
    assert draft_of(rig, session)["text"] == OWN

    command = [*rig.cli.command, "draft", "--session", session, "--replace", "-", "--home", rig.home.path]
    subprocess.run(command, input=f"{OWN}!".encode(), cwd=PROJECT, check=True, capture_output=True)
    rig.cli("now", "--session", session)
    rig.dsh.say(session)
    assert (f"{OWN}!" in rig.model.replies(session)[-1].text, len(rig.summaries(session))) == (True, 1)
    assert "edited by you" in rig.cli("history").stdout.splitlines()[-1]


def test_a_text_for_a_span_that_the_user_has_not_read_is_saved_with_a_warning(rig, tmp_path):
    session, file = rig.session(30_000, turns=3), tmp_path / "old.md"
    file.write_text(OWN, encoding="utf-8")
    replace = "draft", "--session", session, "--replace", file
    assert ["have not read" in rig.cli(*replace).stderr for _ in range(2)] == [True, False]


@pytest.mark.parametrize("text", [OWN, ""], ids=["replaced", "dropped"])
def test_a_committed_summary_is_printed_and_corrected_with_no_model_call(rig, tmp_path, text):
    session, file = rig.session(60_000), tmp_path / "summary.md"
    rig.model.summary = summary_with("We chose the wrong database.")
    rig.cli("now", "--session", session)
    printed = rig.cli("draft", "--session", session)
    assert ("wrong database" in printed.stdout, "summary of the last compaction" in printed.stderr) == (True, True)
    file.write_text(text, encoding="utf-8")
    assert "`dsh-compact now`" in rig.cli("draft", "--session", session, "--replace", file).stderr
    assert "edited by you" in rig.cli("now", "--session", session).stdout
    rig.dsh.say(session)
    request = rig.model.replies(session)[-1].text
    assert (OWN in request, "wrong database" in request, len(rig.summaries(session))) == (bool(text), False, 1)


def test_discard_drops_the_draft_and_prints_an_edit(rig):
    session = rig.session(30_000, turns=3)
    discard = "draft", "--session", session, "--discard"
    assert "has no draft" in rig.cli(*discard).stderr
    rig.bridge("PUT", f"/v1/sessions/{session}/draft", {"text": OWN})
    assert (rig.cli(*discard).stdout, draft_of(rig, session)) == (f"{OWN}\n", None)
    rig.cli("draft", "--session", session)
    assert (rig.cli(*discard).stdout, draft_of(rig, session)) == ("", None)
    rig.bridge("PUT", f"/v1/sessions/{session}/draft", {"text": OWN})
    rig.cli("reset")
    assert rig.cli(*discard).stdout == f"{OWN}\n"


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_cancel_and_ctrl_c_end_the_call_to_the_summariser(rig):
    session = rig.session(60_000)
    assert "no queued or running compaction" in rig.cli("cancel", "--session", session).stdout
    rig.model.summarising.clear()
    for count, (command, words) in enumerate(
        [("now", "cancelled"), ("draft", "cancelled"), ("draft", "Interrupted")], 1
    ):
        process = rig.cli.start(command, "--session", session)
        wait_for(lambda count=count: len(rig.summaries(session)) == count, "the call")
        if words == "Interrupted":
            process.send_signal(signal.SIGINT)
        else:
            assert "Cancelled" in rig.cli("cancel", "--session", session).stdout
        assert words in finish(process, 1).stderr
        wait_for(lambda: rig.summaries(session)[-1].aborted, "the call to end")
    assert (draft_of(rig, session), rig.report(session)["compacted_seq"]) == (None, None)


def test_a_session_that_an_unread_paste_fills_is_told_so(rig):
    session = rig.session(200, turns=1)
    rig.model.answer_for = lambda _: Answer.error(402, "Insufficient Balance")
    rig.dsh.say(session, tokens=80_000)
    assert "text that the model has not read yet" in rig.cli("now", "--session", session).stdout
