"""Starting, watching and cancelling a compaction from the popover and the menu."""

import pytest
from PySide6.QtCore import QRect
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from tests.support.app import choose, click, hover, press, shows, skip_offers, texts_of, type_into, until
from tests.support.rig import key_of
from tray.demo.model import Answer
from tray.settings.policy import Threshold

READS = "read=9000,700,4000,11000,300"


@pytest.fixture
def session(rig, app):
    """Idle at about 80K of file reads, in a window of 200K."""
    skip_offers(app)
    session_id = rig.dsh.new_session(None, "w200k")
    for _ in range(3):
        rig.dsh.say(session_id, READS)
    until(lambda: (now := app.snapshot.current) and (now.id, now.turns, now.state) == (session_id, 3, "idle"))
    return session_id


def place_of(widget):
    return QRect(widget.mapToGlobal(widget.rect().topLeft()), widget.size())


def buttons_in(window):
    return [each for each in window.findChildren(QAbstractButton) if each.isVisible()]


def test_a_compaction_that_hangs_says_that_a_message_waits_and_ends_without_a_model(rig, app, session):
    panel = app.popover()
    rig.model.summarising.clear()
    press(panel, "Compact now")
    until(lambda: rig.summaries(session))
    rig.dsh.send(session, "are you there?")
    shows(panel, "Your message waits for this compaction")
    assert "Your message waits" in rig.cli("status").stdout
    press(panel, "Compact with the outline alone")
    shows(panel, " · outline · manual")
    until(lambda: "are you there?" in rig.model.replies(session)[-1].text, "the message to go out")


def test_a_running_compaction_counts_can_be_cancelled_and_leaves_cancels_place_empty(rig, app, session):
    panel = app.popover()
    press(panel, "Compact now")
    shows(panel, "K · manual")
    rig.dsh.say(session, READS)
    rig.model.summarising.clear()
    press(panel, "Compact now")
    until(lambda: panel.result.text.text().startswith("Compacting 0:0"))
    started = panel.result.text.text()
    until(lambda: panel.result.text.text() != started, "the timer to move")
    (cancel,) = (each for each in buttons_in(panel) if each.text() == "Cancel")
    place = place_of(cancel)
    click(cancel)
    shows(panel, "cancelled")
    assert rig.summaries(session)[-1].aborted
    assert [each.text() for each in buttons_in(panel) if place_of(each).intersects(place)] == []


def test_when_every_summary_fails_the_outline_needs_no_model(rig, app, session):
    rig.model.summary_status = 400
    panel = app.popover()
    press(panel, "Compact now")
    shows(panel, "Compact with the outline alone")
    calls = len(rig.summaries(session))
    press(panel, "Compact with the outline alone")
    shows(panel, " · outline · manual")
    assert (len(rig.summaries(session)), panel.notes.notes) == (calls, ())


def test_hovering_a_preset_warns_and_advises_and_moves_nothing(rig, app, session):
    panel = app.popover()
    low, high = (panel.threshold.presets[Threshold(percent=each)] for each in (20, 60))
    places = [place_of(each) for each in buttons_in(panel)]
    hover(low)
    assert panel.threshold.hint.text().startswith("Compacts now")
    shows(panel, "Compacts now. At 20%: ")
    hover(low, False)
    hover(high)
    shows(panel, "At 60%")
    assert [place_of(each) for each in buttons_in(panel)] == places
    assert (rig.summaries(session), rig.home.policy_file.exists()) == ([], False)
    hover(high, False)
    type_into(panel.threshold.field, "50k")
    shows(panel, "Compacts now")
    panel.threshold.field.revert()


@pytest.mark.parametrize("row", ["20% (compacts now)", "Compact now"])
def test_a_compaction_from_the_menu_is_answered_by_one_notification(app, session, row):
    menu = app.shell.icon.menu
    until(lambda: row in [each.text() for each in menu.actions()])
    choose(menu, row)
    (alert,) = until(lambda: app.snapshot.alerts)
    assert (alert.undoes.session_id, " → " in app.snapshot.translator(alert.body)) == (session, True)


def test_the_button_of_a_notification_is_answered_after_the_popover_has_closed(rig, app, session, monkeypatch):
    sent = []

    async def send(notification):
        sent.append(notification)

    monkeypatch.setattr(app.shell._alerts, "_send", send)
    rig.cli("config", "summary.ahead", "false")
    rig.cli("set", str(app.snapshot.current.used_tokens + 3000), "--session", session)
    label, press_button = until(lambda: sent, "the warning")[0].button
    assert label == "Compact now"
    press_button()
    app.shell.popover.hide()
    assert " → " in until(lambda: sent[1:], "the result", 30)[0].body


@pytest.mark.parametrize("notifies", [True, False])
def test_a_failure_opens_the_popover_only_where_no_notification_tells_of_it(rig, app, session, notifies):
    app.controller.files.save_preferences(**{"notify.failure": notifies})
    rig.model.summary_status = 400
    choose(app.shell.icon.menu, "Compact now")
    until(lambda: app.snapshot.notice and app.snapshot.current.last)
    QTest.qWait(50)
    assert (len(app.snapshot.alerts), app.shell.popover.isVisible()) == (notifies, not notifies)


def test_a_summary_ahead_shows_as_preparing_then_ready_and_raises_no_alert(rig, app, session):
    panel = app.popover()
    rig.model.summarising.clear()
    rig.cli("set", str(app.snapshot.current.used_tokens + 7000))
    rig.dsh.say(session, "read=500,500")
    shows(panel, "preparing summary")
    rig.model.summarising.set()
    shows(panel, "summary ready")
    assert app.snapshot.current.near
    assert app.snapshot.alerts == ()


def test_a_summary_that_fails_in_the_background_is_a_quiet_note_and_pauses_nothing(rig, app, session):
    panel = app.popover()
    rig.model.summary_status = 400
    rig.cli("set", str(app.snapshot.current.used_tokens + 7000))
    rig.dsh.say(session, "read=500,500")
    shows(panel, "No new summary: the provider refused the request")
    rig.dsh.say(session, READS)
    shows(panel, " · outline · automatic")
    assert ([note.tone for note in panel.notes.notes], app.snapshot.alerts) == (["plain"], ())


def test_refused_turns_offer_to_put_the_last_results_away_which_can_be_taken_back(rig, app, session):
    rig.model.answer_for = lambda _: Answer.error(400, "Content Exists Risk")
    for _ in range(2):
        rig.dsh.say(session)
    panel = app.popover()
    shows(panel, "The provider has refused the last 2 turns")
    press(panel, "Put away the last step's results")
    until(lambda: app.snapshot.current.put_away_waiting)
    press(panel, "Take back")
    until(lambda: not app.snapshot.current.put_away_waiting)


def test_a_providers_refusal_offers_a_threshold_for_that_model(rig, app):
    rig.model.windows = {"w500k": 65_536}
    session = rig.dsh.new_session(None, "w500k")
    for _ in range(3):
        rig.dsh.say(session, READS)
    app.follow(session)
    panel = app.popover()
    shows(panel, "The provider refused a request of about")
    (offer,) = (each for each in buttons_in(panel) if each.text().startswith("Use "))
    click(offer)
    shows(panel, "w500k has its own threshold")
    assert 40_000 <= app.snapshot.policy.models[key_of("w500k")].tokens < 65_536
    assert not any("refused" in text for text in texts_of(panel))
