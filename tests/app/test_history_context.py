"""The context view, putting results away from it, and the hand-off's dialog."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support.app import click, press, shows, type_into, until
from tests.support.facts import MARKUP
from tests.support.work import Work
from tray.demo.model import Answer
from tray.demo.model.agent import Read
from tray.demo.model.answers import ToolCall
from tray.demo.model.rules import content_filter
from ui.history.handoff import HandoffDialog


def opened(rig, app, *steps):
    work = Work.start(rig)
    rig.model.agent.assign(work.id, [[Read(1000)], [Read(6000)], [Read(3000)], *steps])
    work.say()
    app.follow(work.id)
    page = app.page("history", "context")
    until(lambda: any(work.files[1] in row.result for row in page.results.table.rows()), "the results")
    return work, page


def choose(page, text, modifier=Qt.KeyboardModifier.NoModifier):
    table = page.results.table
    (index,) = (index for index, row in enumerate(table.rows()) if text in row.result)
    place = table.visualRect(table.model().index(index, 0)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, place)


def dialog_from(page):
    click(page.hand_off)
    return until(lambda: [each for each in QApplication.topLevelWidgets() if type(each) is HandoffDialog])[0]


def test_results_are_ranked_read_priced_put_away_and_taken_back(rig, app):
    command = f"seq 200 # {MARKUP}"
    work, page = opened(rig, app, [ToolCall("bash", {"command": command, "description": "Count"})])
    small, large, medium = work.files
    table = page.results.table
    assert [row.result for row in table.rows()] == [
        *(f"read {each}" for each in (large, medium, small)),
        f"bash {command}",
    ]
    assert sum(share.tokens for share in page.shares.shares) == work.report["used_tokens"]
    shows(page, "The next compaction would leave about")
    assert until(lambda: page.chart.chart).points
    assert not page.results.put_away.isEnabled()

    choose(page, medium)
    until(lambda: f"middle-of-{medium}" in page.results.text.toPlainText(), "the result's text")
    choose(page, small, Qt.KeyboardModifier.ControlModifier)
    work.say("read=9000")
    until(lambda: len(table.rows()) == 5, "the new result")
    shows(page, "The lost cache costs about ¥")
    assert work.report["put_away_waiting"] == []
    press(page, "Put away 2 results")
    shows(page, "2 results will be put away at the next step. Frees 4")
    assert [row.result for row in table.rows() if "next step" in row.age] == [f"read {medium}", f"read {small}"]

    choose(page, small)
    press(page, "Take back")
    shows(page, "1 result will be put away")
    request = work.say()
    assert [f"middle-of-{each}" in request.text for each in (small, medium)] == [True, False]
    until(lambda: len(table.rows()) == 4 and not page.waiting.isVisible(), "the result to go")

    choose(page, large)
    press(page, "Put away 1 result")
    press(page, "Take all back")
    until(lambda: not page.waiting.isVisible(), "nothing to wait")
    assert f"middle-of-{large}" in work.say().text

    compactions = app.page("history", "compactions")
    shows(compactions, "Put away by you · 1 result · ")
    press(compactions, "Removed messages")
    reader = compactions.window().pages["search"].reader
    until(lambda: f"middle-of-{medium}" in reader.text.toPlainText(), "the result in the search")


def test_the_context_is_read_only_while_it_is_on_screen(rig, app, monkeypatch):
    work, page = opened(rig, app)
    app.page("history", "diagnostics")
    asked, view = [], app.controller.context.view
    monkeypatch.setattr(app.controller.context, "view", lambda *args: asked.append(args) or view(*args))
    work.say("read=9000")
    until(lambda: app.snapshot.session(work.id).used_tokens == work.report["used_tokens"], "the new size")
    assert asked == []
    app.page("history", "context")
    until(lambda: len(page.results.table.rows()) == 4, "the new result")


def test_a_refused_session_is_offered_its_way_out(rig, app):
    work, page = opened(rig, app)
    rig.model.rules.append(content_filter("forbidden words", Answer.error(400, "Content Exists Risk")))
    rig.model.agent.assign(work.id, [[Read(500, middle="forbidden words")]])
    assert [work.say().status for _ in range(2)] == [400, 400]
    shows(page, "The provider has refused the last 2 turns")
    press(page, "Put away the last step's results")
    shows(page, "Send the session a message to go on")
    assert work.say().status == 200


def test_the_dialog_waits_for_the_turn_can_be_cancelled_and_tells_of_a_missing_summary(rig, app):
    work, page = opened(rig, app)
    dialog = dialog_from(page)
    assert dialog.editor.text() == "Carry on with the work"
    type_into(dialog.editor, f"Write the tests {MARKUP}")
    rig.model.answer_for = lambda call: Answer.error(401) if call.compaction else None
    with rig.mid_turn(work.id):
        click(dialog.start)
        shows(dialog, "will start when this turn ends")
        click(dialog.cancel)
        shows(dialog, "No new session was made")
        click(dialog.start)
        shows(dialog, "will start when this turn ends")
        assert not dialog.start.isEnabled()
    shows(dialog, 'goes on in the new session "Continued: Scripted work"')
    shows(dialog, "No new summary could be written")
    made = work.report["handoff"]["session_id"]
    assert f"Write the tests {MARKUP}" in until(lambda: rig.model.replies(made))[0].text
    assert dialog.close()
