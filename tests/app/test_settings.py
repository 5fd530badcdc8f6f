import json

import pytest
from PySide6.QtWidgets import QMessageBox

from tests.support.app import click, press, shows, texts_of, type_into, until
from tests.support.facts import MARKUP
from tests.support.rig import key_of
from tray import i18n
from tray.demo.model import Answer
from tray.dsh import installer
from tray.settings.keys import RULES
from tray.settings.rules import FLAG
from tray.state import Snapshot

PAGES = ("threshold", "summary", "guard", "alerts", "general", "connection")


def enter(row, text):
    type_into(row.control, text)
    row.control.clearFocus()


def pick(choice, value):
    until(lambda: choice.findData(value) >= 0, f"the choice {value}")
    choice.setCurrentIndex(choice.findData(value))
    choice.activated.emit(choice.currentIndex())


def answer(page, text):
    press(until(lambda: page.findChild(QMessageBox)), text)
    until(lambda: not page.findChild(QMessageBox))


def stored(rig):
    return json.loads(rig.home.policy_file.read_bytes())


@pytest.fixture
def guard(app):
    page = app.page("settings", "guard")
    press(page, "Advanced")
    return page


def test_every_setting_has_a_row(app):
    rows = [key for name in PAGES for key in app.page("settings", name).rows]
    assert sorted(rows) == sorted(set(RULES) - {"home"})


def test_a_new_setting_needs_only_its_rule_and_its_words(app, monkeypatch):
    setting = Snapshot.setting
    monkeypatch.setitem(RULES, "summary.novel", FLAG)
    monkeypatch.setitem(i18n._sentences("en"), "setting.summary.novel", "Something new")
    monkeypatch.setattr(Snapshot, "setting", lambda self, key: key == "summary.novel" or setting(self, key))
    page = app.page("settings", "summary")
    shows(page, "Something new")
    assert page.rows["summary.novel"].control.isChecked()


def test_the_guard_page_leads_with_two_switches(app):
    page = app.page("settings", "guard")
    assert [key for key, row in page.rows.items() if row.isVisible()] == ["guard.enabled", "guard.prewarm"]
    press(page, "Advanced")
    assert all(row.isVisible() for row in page.rows.values())


def test_a_refused_number_gives_the_range_and_keeps_the_old_one(rig, guard):
    row = guard.rows["guard.warn_seq"]
    enter(row, "9万")
    shows(guard, 'must be at most "Very long from (events)" (80,000)')
    assert row.control.text() == "9万"
    assert not rig.home.policy_file.exists()
    enter(row, "50k")
    until(lambda: row.control.text() == "50,000")
    assert stored(rig)["guard"]["warn_seq"] == 50_000
    assert not any("must be" in text for text in texts_of(guard))


def test_times_are_shown_and_typed_in_seconds_or_minutes(rig, guard):
    row = guard.rows["guard.compaction_timeout_ms"]
    assert (row.control.text(), guard.rows["guard.poll_ms"].control.text()) == ("10 min", "30 s")
    for typed, shown, milliseconds in (("5", "5 min", 300_000), ("1.5分钟", "90 s", 90_000)):
        enter(row, typed)
        until(lambda: row.control.text() == shown)  # noqa: B023
        assert stored(rig)["guard"]["compaction_timeout_ms"] == milliseconds
    enter(row, "600000")
    shows(guard, "Enter a time from 0.1 s to 1,440 min")
    assert stored(rig)["guard"]["compaction_timeout_ms"] == 90_000


def test_the_tail_shows_its_effective_value(rig, app):
    app.follow(rig.session(6_000, turns=1))
    page = app.page("settings", "threshold")
    press(page, "20%")
    enter(page.rows["retain_tokens"], "100k")
    shows(page, "trigger 200,000 · tail 66,666")


def test_the_chosen_model_and_what_was_being_typed_reach_the_summariser(rig, app):
    session = rig.session(30_000, turns=3)
    app.follow(session)
    page = app.page("settings", "summary")
    pick(page.rows["summary.model"].control, key_of("w200k"))
    shows(page, "has a 200K window")
    assert page.rows["summary.template"].control.currentText() == "Native"
    type_into(page.rows["summary.prompt"].control, "Keep 接口 names")
    page.window().close()  # which saves what was being typed
    until(lambda: app.snapshot.policy.summary.prompt)

    rig.cli("now", "--session", session)
    (call,) = rig.summaries(session)
    assert call.model == "w200k"
    assert "Keep 接口 names" in call.last_text
    page = app.page("settings", "summary")
    assert page.rows["summary.template"].control.currentText() == "Native plus your text"
    pick(page.rows["summary.template"].control, "terse")
    shows(page, "This template does not use your text")


def test_each_template_can_be_read_without_choosing_it(rig, app):
    page = app.page("settings", "summary")
    press(page, "Read the templates")
    openings = ["[DSH's own instruction", "[DSH's own instruction", "Stop working", "Stop working", "[Your text"]
    texts = []
    for index, opening in enumerate(openings):
        page.reader.tabs.setCurrentIndex(index)
        texts.append(page.reader.view.toPlainText())
        assert texts[-1].startswith(opening)
    assert len(set(texts)) == page.reader.tabs.count()
    assert not rig.home.policy_file.exists()


def test_a_template_shows_the_users_text_as_typed(rig, app):
    text = "# one\n* two *three*\n```\n    four"
    rig.write_policy(summary={"template": "custom", "prompt": text})
    until(lambda: app.snapshot.policy.summary.prompt)
    page = app.page("settings", "summary")
    press(page, "Read the templates")
    assert page.reader.view.toPlainText() == text


def test_fallbacks_are_added_in_order_and_removed(rig, app):
    rig.write_policy(summary={"fallbacks": ["gone/model"]})
    page = app.page("settings", "summary")
    shows(page, "so they are skipped: gone/model")
    for count, model in enumerate(("w500k", "w200k"), 2):
        pick(page.rows["summary.fallbacks"].control.adder, key_of(model))
        shows(page, f"{count}.  ")
    press(page, "Remove")
    until(lambda: not any("gone/model" in text for text in texts_of(page)))
    assert stored(rig)["summary"]["fallbacks"] == [key_of("w500k"), key_of("w200k")]


def test_the_test_button_gives_the_verdict_on_a_real_summary(rig, app):
    page = app.page("settings", "summary")
    pick(page.rows["summary.model"].control, key_of("w200k"))
    until(lambda: app.snapshot.policy.summary.model)
    click(page.test)
    shows(page, f"{key_of('w200k')} wrote a good summary")
    assert rig.model.calls[-1].model == "w200k"
    rig.model.answer_for = lambda call: Answer.refusal()
    click(page.test)
    shows(page, f"{key_of('w200k')} failed after")


def test_notes_go_to_the_session_that_they_were_typed_for(rig, app):
    first, second = rig.session(title="First"), rig.session(title="Second")
    app.follow(first)
    page = app.page("settings", "summary")
    shows(page, 'Every checkpoint of "First"')
    type_into(page.session_notes.control, MARKUP)
    app.follow(second)
    until(lambda: app.snapshot.current.id == second)
    page.session_notes.control.clearFocus()
    shows(page, 'Every checkpoint of "Second"')
    assert (stored(rig)["notes"], page.session_notes.control.toPlainText()) == ({first: MARKUP}, "")
    enter(page.rows["summary.keep_user_tokens"], "0")
    shows(page, "Notes are left out")


def test_the_overrides_of_closed_sessions_are_counted_and_cleared_at_once(rig, app):
    session = rig.session()
    closed = {f"session-{number:08}": {"enabled": False} for number in range(3_000)}
    rig.write_policy(sessions={session: {"percent": 30}, **closed})
    page = app.page("settings", "threshold")
    shows(page, "And 2,995 more closed sessions")
    for reply, left in (("Cancel", 3_001), ("Clear", 1)):
        click(page.clear_closed)
        answer(page, reply)
        until(lambda: len(stored(rig)["sessions"]) == left)  # noqa: B023
    assert stored(rig)["sessions"] == {session: {"percent": 30}}
    until(page.clear_closed.isHidden)


def test_the_pill_in_the_page_says_what_it_discloses(rig, app):
    page = app.page("settings", "general")
    shows(page, "DSH sends that name to your model provider")
    for on in (True, False):
        click(page.rows["page_pill"].control)
        until(lambda: installer.has_page_pill(rig.home) == on)  # noqa: B023


def test_reset_asks_first(rig, app):
    rig.cli("set", "30%", "--no-compact")
    page = app.page("settings", "connection")
    until(lambda: app.snapshot.policy.threshold)
    for reply, left in (("Cancel", 30), ("Reset", None)):
        click(page.reset)
        answer(page, reply)
        assert stored(rig).get("threshold", {}).get("percent") == left
