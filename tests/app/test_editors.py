"""Reading, editing and using a summary before it takes effect, and the notes that correct one afterwards."""

import pytest

from tests.support.app import press, shows, texts_of, type_into, until
from tests.support.facts import MARKUP
from tests.support.rig import key_of

READS = "read=1800+1500+900,1900+600+1700,1200+1900+1600"
CORRECTION = f"We chose Postgres. 不是 MySQL {MARKUP}"


@pytest.fixture
def session(rig, app):
    """Idle at about 60K of small file reads, in a window of 200K."""
    app.controller.files.save_preferences(page_pill_offered=True)
    session_id = rig.dsh.new_session("Storage", "w200k")
    for _ in range(4):
        rig.dsh.say(session_id, READS)
    until(lambda: (now := app.snapshot.current) and (now.id, now.turns, now.state) == (session_id, 4, "idle"))
    return session_id


def draft_window(app, session):
    window = until(lambda: app.shell.editors.drafts.get(session), "the draft window")
    until(lambda: window.edit.base and not window.edit.work, "the summary")
    return window


def preview(app, session):
    press(app.popover(), "Preview")
    return draft_window(app, session)


def test_a_preview_compacts_nothing_and_what_the_user_saves_is_what_the_agent_gets(rig, app, session):
    panel = app.popover()
    type_into(panel.compact.focus, "the schema")
    window = preview(app, session)
    assert "the schema" in rig.summaries(session)[-1].text
    assert rig.report(session)["last"] is None
    until(lambda: panel.compact.focus.text() == "", "the focus to go")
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

    press(app.popover(), "summary edited")
    window = draft_window(app, session)
    assert window.editor.toPlainText() == CORRECTION
    promised = window.edit.base.left_tokens
    press(window, "Use it now")
    shows(window, "Compacted: ")
    rig.dsh.say(session)
    request = rig.model.replies(session)[-1]
    assert (request.text.count(CORRECTION), len(rig.summaries(session))) == (1, 2)
    assert request.input_tokens == pytest.approx(promised, rel=0.1)
    press(app.popover(), "Search")
    assert app.shell.windows["history"].page_name == "search"


def test_two_editors_do_not_overwrite_each_other_and_a_dropped_draft_is_told_of(rig, app, session, tmp_path):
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

    rig.cli("now", "--session", session, "--focus", "the tests")
    assert "We chose Postgres" in rig.summaries(session)[-1].text
    shows(window, "needed a newer summary")
    assert "Add my changes to the notes" in texts_of(window)
    shows(app.popover(), "needed a newer summary")
    assert [alert.heading.key for alert in app.snapshot.alerts] == ["alert.draft"]


def test_the_trigger_does_not_wait_for_someone_who_is_typing_and_their_text_becomes_a_note(rig, app, session):
    rig.write_policy(models={key_of("w200k"): {"tokens": app.snapshot.current.used_tokens + 7000}})
    rig.dsh.say(session, "read=500")
    press(app.popover(), "summary ready")
    window = draft_window(app, session)
    window.editor.appendPlainText(CORRECTION)
    rig.dsh.say(session, READS)
    assert rig.report(session)["last"]["ok"]
    shows(window, "compacted while you were editing")
    assert window.editor.toPlainText().endswith(CORRECTION)

    press(window, "Add my changes to the notes")
    notes = app.shell.editors.notes[session]
    assert notes.editor.toPlainText() == CORRECTION
    press(notes, "Save")
    shows(notes, "Your notes reach the agent at its next step")
    rig.dsh.say(session)
    assert rig.model.replies(session)[-1].text.count(CORRECTION) == 1
    shows(notes, "Saved.")


def test_notes_are_saved_on_request_follow_other_editors_and_are_never_lost(rig, app, session):
    press(app.popover(), "Add notes to keep")
    window = app.shell.editors.notes[session]
    type_into(window.editor, CORRECTION)
    window.close()
    shows(window, "Your changes are not saved")
    assert app.snapshot.policy.notes == {}
    press(window, "Save")
    until(lambda: app.snapshot.policy.notes == {session: CORRECTION})
    panel = app.popover()
    shows(panel, "Your notes reach the agent at its next step")
    press(panel, "Edit kept notes")

    rig.cli("keep", "--session", session, "From the command line")
    until(lambda: window.editor.toPlainText() == "From the command line")
    type_into(window.editor, "x" * 20_001)
    rig.cli("keep", "--session", session, "Again")
    shows(window, "changed elsewhere")
    press(window, "Save")
    shows(window, "Not saved")
    assert (len(window.editor.toPlainText()), app.snapshot.policy.notes) == (20_001, {session: "Again"})


def test_a_saved_summary_that_goes_when_dsh_stops_is_told_of_and_offered_as_a_note(rig, app, session):
    window = preview(app, session)
    window.editor.appendPlainText(CORRECTION)
    press(window, "Save")
    until(lambda: app.snapshot.session(session).draft_origin == "edited")
    rig.dsh.stop()
    shows(window, "not open in DSH any more")
    assert until(lambda: [each.body.key for each in app.snapshot.alerts if each.session_id == session]) == [
        "draft.lost"
    ]
    assert window.editor.toPlainText().endswith(CORRECTION)
    rig.start()
    rig.dsh.open_session(session)
    press(window, "Add my changes to the notes")
    assert app.shell.editors.notes[session].editor.toPlainText() == CORRECTION
