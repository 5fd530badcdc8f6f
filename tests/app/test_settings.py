import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from tests.support.app import click, press, shows, texts_of, type_into, until
from tests.support.facts import MARKUP
from tests.support.rig import key_of, running_rig
from tray import i18n
from tray.demo.model import Answer
from tray.dsh import installer
from tray.settings.keys import RULES
from tray.settings.rules import FLAG
from tray.state import Snapshot

PAGES = ("compaction", "overrides", "general", "connection")


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    providers = {"elsewhere": {"models": [{"id": "big", "contextWindow": 1_000_000, "maxTokens": 8_192}]}}
    with running_rig(tmp_path_factory.mktemp("dsh"), providers=providers) as rig:
        yield rig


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


def advanced(app):
    page = app.page("settings", "compaction")
    press(page, "Advanced")
    return page


def test_every_setting_has_a_row(app):
    rows = [key for name in PAGES for key in app.page("settings", name).rows]
    assert tuple(app.shell.windows["settings"].pages) == PAGES
    assert sorted(rows) == sorted(set(RULES) - {"home"})


def test_a_new_setting_needs_only_its_rule_and_its_words(app, monkeypatch):
    setting = Snapshot.setting
    monkeypatch.setitem(RULES, "novel", FLAG)
    monkeypatch.setitem(i18n._sentences("en"), "setting.novel", "Something new")
    monkeypatch.setattr(Snapshot, "setting", lambda self, key: key == "novel" or setting(self, key))
    page = app.page("settings", "general")
    shows(page, "Something new")
    assert page.rows["novel"].control.isChecked()


def test_the_expert_settings_lie_under_one_closed_fold(app):
    page = app.page("settings", "compaction")
    assert [key for key, row in page.rows.items() if row.isVisible()] == ["summary.ahead", "summary.model"]
    press(page, "Advanced")
    assert all(row.isVisible() for row in page.rows.values())


def test_a_refused_number_gives_the_range_and_keeps_the_old_one(rig, app):
    guard = advanced(app)
    row = guard.rows["guard.warn_seq"]
    enter(row, "9万")
    shows(guard, 'must be at most "Very long from (events)" (80,000)')
    assert row.control.text() == "9万"
    assert not rig.home.policy_file.exists()
    enter(row, "50k")
    until(lambda: row.control.text() == "50,000")
    assert stored(rig)["guard"]["warn_seq"] == 50_000
    assert not any("must be" in text for text in texts_of(guard))


def test_times_are_shown_and_typed_in_seconds_or_minutes(rig, app):
    page = advanced(app)
    row = page.rows["guard.compaction_timeout_ms"]
    assert (row.control.text(), page.rows["guard.poll_ms"].control.text()) == ("10 min", "30 s")
    for typed, shown, milliseconds in (("5", "5 min", 300_000), ("1.5分钟", "90 s", 90_000)):
        enter(row, typed)
        until(lambda: row.control.text() == shown)  # noqa: B023
        assert stored(rig)["guard"]["compaction_timeout_ms"] == milliseconds
    enter(row, "600000")
    shows(page, "Enter a time from 0.1 s to 1,440 min")
    assert stored(rig)["guard"]["compaction_timeout_ms"] == 90_000


def test_the_tail_shows_its_effective_value(rig, app):
    app.follow(rig.session(6_000, turns=1))
    page = advanced(app)
    pick(page.threshold.control, "20%")
    enter(page.rows["retain_tokens"], "100k")
    shows(page, "trigger 200,000 · tail 66,666")


def test_a_value_is_set_at_the_chosen_scope_and_says_where_it_comes_from(rig, app):
    session, project = rig.session(300_000, turns=3), str(rig.dsh.workspace)
    app.follow(session)
    page = advanced(app)
    tail = page.rows["retain_tokens"]
    pick(page.picker.choice, f"project {project}")
    shows(tail, "From all sessions")
    enter(tail, "9k")
    shows(tail, f"Set for project {rig.dsh.workspace.name}")
    rig.wait_for_report(session, retain_tokens=9_000)
    assert "retain_tokens" not in stored(rig)

    choice = page.threshold.control
    labels = [choice.itemText(choice.findData(each)) for each in ("20%", "50%", "80%")]
    assert labels == ["20% (compacts now)", "50%", "80% (fires at 68%)"]
    QTest.keyClick(choice, Qt.Key.Key_Down)
    assert (choice.view().isVisible(), choice.currentData()) == (True, "default")
    choice.hidePopup()
    pick(choice, "50%")
    until(lambda: app.snapshot.current.trigger_tokens == 500_000)
    assert stored(rig)["projects"] == {project: {"enabled": True, "percent": 50}}

    pick(page.picker.choice, f"session {session}")
    shows(tail, "From project")
    until(lambda: tail.control.text() == "9,000", "the stored value")
    pick(page.picker.choice, "global ")
    shows(tail, "Overridden for project")
    pick(page.picker.choice, f"project {project}")
    press(tail, "Clear")
    shows(tail, "From all sessions")
    assert "overrides" not in stored(rig)


def test_every_override_is_listed_and_cleared_though_its_folder_has_gone(rig, app, tmp_path):
    gone = str(tmp_path / "gone <b>")
    overrides = {"models": {"local/small": {"summary": {"ahead": False}}}}
    rig.write_policy(projects={gone: {"percent": 30}}, project_notes={gone: MARKUP}, overrides=overrides)
    page = app.page("settings", "overrides")
    for text in (gone, "This folder no longer exists.", "30%", MARKUP, "Model local/small"):
        shows(page, text)
    press(page, "Clear")
    until(lambda: "30%" not in texts_of(page))
    press(page, "Clear")
    answer(page, "Cancel")
    assert stored(rig)["project_notes"] == {gone: MARKUP}
    press(page, "Clear")
    answer(page, "Clear")
    until(lambda: gone not in texts_of(page))
    press(page, "Clear")
    shows(page, "There are none yet")


def test_one_click_keeps_a_models_text_with_its_provider(rig, app):
    session = rig.session(6_000, turns=1)
    app.follow(session)
    rig.write_policy(summary={"fallbacks": ["elsewhere/big", key_of("w200k")]})
    shows(app.popover(), "can go to another provider: elsewhere/big")
    page = advanced(app)
    press(page, "Let deepseek-flash write its own summaries")
    own = key_of("deepseek-flash")
    until(lambda: not app.snapshot.current.other_providers)
    assert stored(rig)["overrides"]["models"][own] == {"summary": {"model": own, "fallbacks": [key_of("w200k")]}}


def test_the_near_notification_shows_as_on_only_where_it_can_fire(rig, app):
    switch = app.page("settings", "general").rows["notify.near"].control
    assert (switch.isChecked(), switch.isEnabled()) == (False, False)
    rig.write_policy(overrides={"models": {"local/small": {"summary": {"ahead": False}}}})
    until(lambda: switch.isChecked() and switch.isEnabled())


def test_the_chosen_model_and_what_was_being_typed_reach_the_summariser(rig, app):
    session = rig.session(30_000, turns=3)
    app.follow(session)
    page = advanced(app)
    pick(page.rows["summary.model"].control, key_of("w200k"))
    shows(page, "has a 200K window")
    assert page.rows["summary.template"].control.currentText() == "DSH's own"
    type_into(page.rows["summary.prompt"].control, "Keep 接口 names")
    page.window().close()  # which saves what was being typed
    until(lambda: app.snapshot.policy.summary.prompt)

    rig.cli("now", "--session", session)
    (call,) = rig.summaries(session)
    assert call.model == "w200k"
    assert "Keep 接口 names" in call.last_text
    page = advanced(app)
    assert page.rows["summary.template"].control.currentText() == "DSH's own plus your text"
    pick(page.rows["summary.template"].control, "terse")
    shows(page, "This template does not use your text")


def test_each_template_can_be_read_without_choosing_it(rig, app):
    page = advanced(app)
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
    page = advanced(app)
    press(page, "Read the templates")
    assert page.reader.view.toPlainText() == text


def test_fallbacks_are_added_in_order_and_removed(rig, app):
    rig.write_policy(summary={"fallbacks": ["gone/model"]})
    page = advanced(app)
    shows(page, "so they are skipped: gone/model")
    for count, model in enumerate(("w500k", "w200k"), 2):
        pick(page.rows["summary.fallbacks"].control.adder, key_of(model))
        shows(page, f"{count}.  ")
    press(page, "Remove")
    until(lambda: not any("gone/model" in text for text in texts_of(page)))
    assert stored(rig)["summary"]["fallbacks"] == [key_of("w500k"), key_of("w200k")]


def test_the_test_button_gives_the_verdict_on_a_real_summary(rig, app):
    page = advanced(app)
    pick(page.rows["summary.model"].control, key_of("w200k"))
    until(lambda: app.snapshot.policy.summary.model)
    click(page.test)
    shows(page, f"{key_of('w200k')} wrote a good summary")
    assert rig.model.calls[-1].model == "w200k"
    rig.model.answer_for = lambda call: Answer.refusal()
    click(page.test)
    shows(page, f"{key_of('w200k')} failed after")


def test_the_overrides_of_closed_sessions_are_counted_and_cleared_at_once(rig, app):
    session = rig.session()
    closed = {f"session-{number:08}": {"enabled": False} for number in range(3_000)}
    rig.write_policy(sessions={session: {"percent": 30}, **closed})
    page = app.page("settings", "overrides")
    shows(page, "2,995 closed sessions are not listed")
    click(page.more)
    shows(page, "2,945 closed sessions are not listed")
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


def test_off_and_restore_defaults_do_what_their_sentences_say(rig, app):
    rig.write_policy(retain_tokens=5, safeguards=False, threshold={"percent": 30})
    page = app.page("settings", "connection")
    until(lambda: app.snapshot.policy.threshold)
    press(page, "Switch off")
    shows(page, "Switch on again")
    assert stored(rig)["threshold"] == {"enabled": False, "percent": 30}
    press(page, "Switch on again")
    shows(page, "Switch off")
    for reply, safeguards in (("Cancel", False), ("Restore", True)):
        click(page.restore)
        answer(page, reply)
        until(lambda: app.snapshot.policy.safeguards == safeguards)  # noqa: B023
    assert stored(rig) == {"version": 1, "threshold": {"enabled": True, "percent": 30}}


def test_a_reset_from_the_command_line_has_a_way_back(rig, app):
    rig.cli("reset")
    panel = app.popover()
    shows(panel, "so DSH compacts in its own way")
    press(panel, "Restore defaults")
    until(lambda: app.snapshot.policy.safeguards and app.snapshot.policy.summary.ahead)


def test_a_prompt_that_is_too_long_to_save_is_not_lost_by_closing(app):
    page, text = advanced(app), "Keep the names. " * 2_000
    window, field = page.window(), page.rows["summary.prompt"].control
    type_into(field, text)
    window.close()
    shows(window, "Your changes are not saved.")
    press(window, "Cancel")
    assert (window.isVisible(), field.toPlainText()) == (True, text)
    window.close()
    press(window, "Close without saving")
    assert not window.isVisible()
