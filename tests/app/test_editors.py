"""Reading, editing and using a summary before it takes effect, correcting one afterwards, and the notes."""

import pytest

from tests.support.app import more, press, shows, skip_offers, type_into, until
from tests.support.facts import MARKUP
from tests.support.rig import key_of

READS = "read=1800+1500+900,1900+600+1700,1200+1900+1600"
CORRECTION = f"We chose Postgres. 不是 MySQL {MARKUP}"


@pytest.fixture
def session(rig, app):
    """Idle at about 60K of small file reads, in a window of 200K."""
    skip_offers(app)
    session_id = rig.dsh.new_session("Storage", "w200k")
    for _ in range(4):
        rig.dsh.say(session_id, READS)
    until(lambda: (now := app.snapshot.current) and (now.id, now.turns, now.state) == (session_id, 4, "idle"))
    return session_id


def draft_window(app, session):
    window = until(lambda: app.shell.editors.drafts.get(session), "the draft window")
    until(lambda: window.edit.base and not window.edit.work, "the summary")
    return window


def preview(app, session, focus=""):
    more(app.popover(), "Preview")
    window = app.shell.editors.drafts[session]
    type_into(window.focus, focus)
    press(window, "Write the summary")
    return draft_window(app, session)


def test_a_preview_compacts_nothing_and_what_the_user_saves_is_what_the_agent_gets(rig, app, session):
    window = preview(app, session, "the schema")
    assert "the schema" in rig.summaries(session)[-1].text
    assert rig.report(session)["last"] is None
    assert "How to look things up" in window.rest.toPlainText()

    type_into(window.editor, " ")
    press(window, "Save")
    shows(window, "a summary cannot be empty. It may have up to ")
    type_into(window.editor, CORRECTION)
    app.shell.quit()
    shows(window, "Your changes are not saved")
    press(window, "Keep editing")
    press(window, "Save")
    shows(window, "Saved. The next compaction uses your text")

    type_into(window.focus, "the migration")
    press(window, "Rewrite")
    press(window, "Bring my text back")
    assert "the migration" in rig.summaries(session)[-1].text
    press(window, "Save")
    shows(window, "Saved.")
    window.close()

    shows(app.popover(), "summary edited")
    more(app.popover(), "Preview")
    window = draft_window(app, session)
    assert (window.editor.toPlainText(), window.focus.text()) == (CORRECTION, "the migration")
    promised = window.edit.base.left_tokens
    press(window, "Use it now")
    shows(window, "Compacted: ")
    rig.dsh.say(session)
    request = rig.model.replies(session)[-1]
    assert (request.text.count(CORRECTION), len(rig.summaries(session))) == (1, 2)
    assert request.input_tokens == pytest.approx(promised, rel=0.1)
    more(app.popover(), "Search")
    assert app.shell.windows["history"].page_name == "search"


def test_two_editors_do_not_overwrite_each_other(rig, app, session, tmp_path):
    window = preview(app, session)
    file = tmp_path / "summary.md"
    for text, choice, kept in (("First", "Take the other one", "First"), ("Second", "Save mine over it", CORRECTION)):
        type_into(window.editor, CORRECTION)
        file.write_text(text)
        rig.cli("draft", "--session", session, "--replace", file)
        window.save()
        press(window, choice)
        until(lambda: not window.edit.work and not window.edit.is_edited)
        assert window.editor.toPlainText() == kept
        assert rig.bridge("GET", f"/v1/sessions/{session}/draft")["draft"]["text"] == kept


def test_the_trigger_does_not_wait_for_someone_who_is_typing_and_their_text_becomes_the_summary(rig, app, session):
    rig.write_policy(models={key_of("w200k"): {"tokens": app.snapshot.current.used_tokens + 7000}})
    rig.dsh.say(session, "read=500")
    shows(app.popover(), "summary ready")
    more(app.popover(), "Preview")
    window = draft_window(app, session)
    window.editor.appendPlainText(CORRECTION)
    rig.dsh.say(session, READS)
    assert rig.report(session)["last"]["ok"]
    shows(window, "compacted while you were editing")
    assert window.editor.toPlainText().endswith(CORRECTION)

    press(window, "Use my text as its summary")
    shows(window, "Compacted: ")
    rig.dsh.say(session)
    assert rig.model.replies(session)[-1].text.count(CORRECTION) == 1


def test_a_committed_summary_is_replaced_dropped_and_put_back_with_no_model(rig, app, session):
    rig.cli("now", "--session", session)
    more(app.popover(), "Correct the last summary")
    window = app.shell.editors.corrections[session]
    wrong = until(window.editor.toPlainText, "the summary")
    type_into(window.editor, CORRECTION)
    window.close()
    press(window, "Keep editing")
    for step, answer, count in (("Replace", "Replaced.", 1), ("Drop", "Dropped.", 0), ("Replace", "Replaced.", 1)):
        press(window, f"{step} the summary")
        shows(window, answer)
        rig.dsh.say(session)
        request = rig.model.replies(session)[-1].text
        assert (request.count(CORRECTION), wrong in request) == (count, False)
    assert (len(rig.summaries(session)), window.close()) == (1, True)


def test_a_projects_notes_are_edited_beside_the_sessions_and_turning_to_them_loses_nothing(rig, app, session):
    more(app.popover(), "Notes to keep")
    window = app.shell.editors.notes[session]
    type_into(window.editor, "For this session")
    window.tabs.setCurrentIndex(1)
    assert window.tabs.tabText(1) == f"Every session in {rig.dsh.workspace.name}"
    type_into(window.sheets[1].editor, CORRECTION)
    press(window, "Save")
    until(lambda: not window.has_unsaved_text())
    policy = app.snapshot.policy
    assert (policy.notes, policy.project_notes) == ({session: "For this session"}, {str(rig.dsh.workspace): CORRECTION})


def test_notes_are_saved_on_request_follow_other_editors_and_are_never_lost(rig, app, session):
    more(app.popover(), "Notes to keep")
    window = app.shell.editors.notes[session]
    type_into(window.editor, CORRECTION)
    window.close()
    shows(window, "Your changes are not saved")
    assert app.snapshot.policy.notes == {}
    press(window, "Save")
    until(lambda: app.snapshot.policy.notes == {session: CORRECTION})
    panel = app.popover()
    shows(panel, "Your notes reach the agent at its next step")
    more(panel, "Edit the notes")

    rig.cli("keep", "--session", session, "--replace", "From the command line")
    until(lambda: window.editor.toPlainText() == "From the command line")
    type_into(window.editor, "x" * 20_001)
    rig.cli("keep", "--session", session, "--replace", "Again")
    shows(window, "changed elsewhere")
    press(window, "Save")
    shows(window, "Not saved")
    assert (len(window.editor.toPlainText()), app.snapshot.policy.notes) == (20_001, {session: "Again"})


def test_a_saved_summary_outlasts_a_restart_of_dsh_and_raises_no_alarm(rig, app, session):
    window = preview(app, session)
    window.editor.appendPlainText(CORRECTION)
    press(window, "Save")
    until(lambda: app.snapshot.session(session).draft_origin == "edited")
    rig.dsh.stop()
    shows(window, "not open in DSH now")
    assert window.editor.toPlainText().endswith(CORRECTION)
    rig.start()
    rig.dsh.open_session(session)
    shows(window, "Saved. The next compaction uses your text")
    assert (window.editor.toPlainText().endswith(CORRECTION), app.snapshot.alerts) == (True, ())
