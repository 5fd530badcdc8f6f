"""`draft` and `cancel`, and what `now` says when it does nothing."""

import os
import signal
import subprocess

import pytest

from tests.support.ahead import with_summary
from tests.support.cli import PROJECT, finish
from tray.demo.harness import wait_for
from tray.demo.model import Answer
from tray.dsh import installer

OWN = "# 决定\nWe chose Postgres.\n\n- keep the schema"
PASSED_OVER = "needed a newer summary than the one that you previewed or edited"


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
    assert PASSED_OVER not in rig.cli("now", "--session", session).stderr
    assert "has just been compacted" in rig.cli("draft", "--session", session, status=1).stderr
    rig.dsh.say(session)
    assert (f"{OWN}!" in rig.model.replies(session)[-1].text, len(rig.summaries(session))) == (True, 1)

    for _ in range(4):
        rig.dsh.say(session, tokens=10_000)
    rig.bridge("PUT", f"/v1/sessions/{session}/draft", {"text": OWN})
    assert PASSED_OVER in rig.cli("now", "--session", session, "--focus", "the tests").stderr


def test_a_text_for_a_span_that_the_user_has_not_read_is_saved_with_a_warning(rig, tmp_path):
    work, file = with_summary(rig, "ready"), tmp_path / "old.md"
    file.write_text(OWN, encoding="utf-8")
    replace = "draft", "--session", work.id, "--replace", file
    assert ["have not read" in rig.cli(*replace).stderr for _ in range(2)] == [True, False]
    work.compact()
    refusal = rig.cli(*replace, status=1).stderr
    assert (refusal.startswith("Not saved"), "notes" in refusal) == (True, True)


def test_a_lower_threshold_that_passes_over_an_edit_says_so(rig):
    session = rig.session(30_000)
    rig.bridge("PUT", f"/v1/sessions/{session}/draft", {"text": OWN})
    for _ in range(4):
        rig.dsh.say(session, tokens=10_000)
    done = rig.cli("set", "25k", "--session", session)
    assert (PASSED_OVER in done.stderr) == ("→" in done.stdout)  # a slow compaction is not waited for
    wait_for(lambda: PASSED_OVER in rig.cli("status").stdout, "the warning")


@pytest.mark.parametrize("command", ["disconnect", "connect"])
def test_unloading_the_bridge_says_whose_edit_it_loses(own_rig, monkeypatch, command):
    rig = own_rig
    if command == "connect":
        older = {**installer._bundle(), "older.txt": b""}
        monkeypatch.setattr(installer, "_bundle", lambda: older)
        installer.connect(rig.home)
        rig.restart()
    session = rig.session(30_000, title="Port the parser")
    rig.bridge("PUT", f"/v1/sessions/{session}/draft", {"text": OWN})
    assert 'edited for "Port the parser" is lost' in rig.cli(command).stderr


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
