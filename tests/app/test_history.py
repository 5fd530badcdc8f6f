import json

from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QTabWidget

from tests.support.app import click, press, shows, until
from tests.support.facts import MARKUP
from tests.support.rig import key_of
from tray.demo.model import Answer, summary_with
from tray.folders import AppFolders
from tray.labels.intents import Intent
from tray.labels.numbers import short_count

SMALL_READS = f"read={','.join(['1500'] * 12)}"


def compact(rig, session, fact):
    rig.model.summary = summary_with(fact)
    rig.dsh.say(session, f"{SMALL_READS} for {len(rig.model.calls)}")
    return rig.bridge("POST", f"/v1/sessions/{session}/compact", {"cause": "manual", "wait": True})["record"]


def filter_by(page, session):
    sessions = page.window().sessions
    until(lambda: sessions.findData(session) >= 0, "the session in the filter")
    sessions.setCurrentIndex(sessions.findData(session))
    sessions.activated.emit(sessions.currentIndex())


def rows_of(page, session, count):
    filter_by(page, session)
    return until(lambda: len(page.list.cards()) == count and page.list.cards(), f"{count} rows")


def checkpoint_holds(page, text):
    return until(lambda: text in page.detail.checkpoint.toPlainText(), f"a checkpoint with {text}")


def test_any_row_opens_its_own_checkpoint_and_is_restored_as_a_copy(rig, app):
    session, other = rig.session(title=MARKUP), rig.session(title="Other")
    first = compact(rig, session, f"the first fact {MARKUP}")
    compact(rig, session, "the second fact")
    compact(rig, other, "another session's fact")
    app.follow(session)
    page = app.page("history", "compactions")
    checkpoint_holds(page, "the second fact")  # the current session's latest, though not the newest row

    page.list.choose(2)
    checkpoint_holds(page, "the first fact")
    assert "##" not in page.detail.checkpoint.toPlainText()
    card = page.list.cards()[2]
    assert (card.heading, card.beside_heading) == (MARKUP, rig.dsh.workspace.name)
    summarised, kept = short_count(first["summarised_tokens"]), short_count(first["kept_tokens"])
    shows(
        page, f"Manual · {summarised} tokens replaced · {kept} kept · with a new summary · by deepseek-flash · no wait"
    )
    click(page.detail.copy)
    assert f"the first fact {MARKUP}" in QGuiApplication.clipboard().text()

    count = len(page.list.cards())
    compact(rig, other, "a newer fact")
    until(lambda: len(page.list.cards()) > count)
    assert page.list.currentIndex().row() == 3
    checkpoint_holds(page, "the first fact")
    press(page, "Restore as copy")
    shows(page, "Made a copy")
    assert MARKUP in [row.session for row in app.page("history", "diagnostics").guard.rows()]


def test_the_filter_narrows_every_page_and_does_not_pin_the_tray(rig, app):
    earlier, latest = rig.session(title="Earlier"), rig.session(title="Latest")
    compact(rig, earlier, "an earlier fact")
    compact(rig, latest, "the latest fact")
    until(lambda: app.snapshot.current and app.snapshot.current.id == latest)
    page = app.page("history", "compactions")
    assert [card.heading for card in rows_of(page, earlier, 1)] == ["Earlier"]
    checkpoint_holds(page, "an earlier fact")
    page.window().findChild(QTabWidget).setCurrentIndex(0)
    context = page.window().pages["context"]
    assert page.window().sessions.currentText() == f"Earlier · {rig.dsh.workspace.name}"
    assert len(until(lambda: context.chart.chart).compactions) == 1
    shows(context, "Tool results")
    assert (app.snapshot.pinned_id, app.snapshot.current.id) == (None, latest)


def test_a_trim_and_a_failure_say_why_they_have_no_checkpoint(rig, app):
    session = rig.session(model="w64k-r8k")
    rig.model.answer_for = lambda call: Answer.error(400) if call.compaction else None
    rig.dsh.say(session, f"read={'+'.join(['9000'] * 7)}")
    rig.cli("now", "--session", session, status=1)
    page = app.page("history", "compactions")
    assert [card.failed for card in rows_of(page, session, 2)] == [True, False]
    shows(page, "This compaction left no checkpoint")
    assert not page.detail.restore.isEnabled()
    page.list.choose(1)
    shows(page, "A trim has no checkpoint")
    shows(page, "K tokens trimmed")
    assert (page.detail.restore.isEnabled(), page.detail.copy.isEnabled()) == (True, False)


def test_each_row_says_whether_it_had_a_summary_and_only_the_newest_can_be_corrected(rig, app):
    rig.write_policy(summary={"ahead": False})
    session = rig.session()
    app.follow(session)
    page = app.page("history", "compactions")

    def newest_says(count, facts):
        rows_of(page, session, count)
        page.list.choose(0)
        shows(page, facts)

    def compact_to_outline():
        rig.dsh.say(session, SMALL_READS)
        rig.cli("now", "--no-model", "--session", session)

    compact_to_outline()
    newest_says(1, "kept · no summary")
    compact(rig, session, "a wrong fact")
    newest_says(2, "with a new summary · by deepseek-flash")
    compact_to_outline()
    newest_says(3, "with the earlier summary")
    checkpoint_holds(page, f"read · done {rig.model.agent.files[session][0]}\n")
    until(page.detail.correct.isEnabled)
    assert (page.detail.correct.action.intent, page.detail.correct.action.value) == (Intent.CORRECT_SUMMARY, session)
    rig.bridge("PUT", f"/v1/sessions/{session}/summary", {"text": "the right fact"})
    newest_says(4, "edited by you")
    checkpoint_holds(page, "the right fact")
    page.list.choose(1)
    assert not page.detail.correct.isEnabled()


def test_a_compaction_costs_the_same_on_both_tabs_and_an_unused_summary_is_hidden_but_spent(rig, app):
    rig.write_policy(threshold={"tokens": 40_000})
    session = rig.session()
    app.follow(session)
    page = app.page("history", "compactions")
    for turn in range(100):
        rig.dsh.say(session, f"read=1500,1500 part {turn}")
        report = rig.report(session)
        if report["last"] and report["ahead"]:
            break
    rig.wait_for_report(session, ahead="ready")
    until(lambda: app.snapshot.session(session).ahead)
    rig.write_policy(threshold={"enabled": False})
    until(page.show_unused.isVisible, "the summary to be dropped")
    rows_of(page, session, 1)
    whole_cost = until(lambda: "for the lost cache" in page.detail.cost.text() and page.detail.cost.text())
    page.show_unused.setChecked(True)
    assert rows_of(page, session, 2)[0].beside_body == "never used"
    page.list.choose(0)
    shows(page, "Written ahead and never used")
    unused_cost = until(page.detail.cost.text).removeprefix("Cost ")
    advice = app.page("history", "advice")
    shows(advice, f"That includes {unused_cost} for a summary that was never used")
    (line,) = advice.compactions.rows()
    assert whole_cost == f"Cost {line.total}: {line.summary_cost} for the summary, {line.lost_cache} for the lost cache"
    assert float(line.total[1:]) > float(line.summary_cost[1:])


def test_the_summary_has_most_of_a_small_window(rig, app):
    session = rig.session(title="Small")
    compact(rig, session, "a small fact")
    app.follow(session)
    page = app.page("history", "compactions")
    window, summary = page.window(), page.detail.checkpoint
    window.resize(890, 420)  # what 1366x768 leaves at scale 1.5
    checkpoint_holds(page, "a small fact")
    assert (window.width(), window.height()) == (890, 420)
    assert summary.width() * summary.height() > 890 * 420 * 0.5


def test_the_advice_page_charts_the_presets_and_follows_the_users_prices(rig, app, monkeypatch):
    session = rig.session(model="w200k")
    app.follow(session)
    page = app.page("history", "advice")
    shows(page, "too short to tell")
    assert not page.chart.isVisible()
    rig.dsh.say(session, f"read={','.join(['4000'] * 12)}")
    chart = until(lambda: app.snapshot.session(session).state == "idle" and page.chart.chart)
    assert [row.name for row in chart.rows] == ["As it went", "20%", "30%", "40%", "50%", "60%", "70–80%"]
    (pick,) = (row for row in chart.rows if row.mark == "recommended")
    shows(page, f"Recommended: {pick.name}. Of the thresholds")
    assert (chart.rows[1].compactions.share, chart.rows[-1].compactions.text) == (1, "0")
    shows(page, f"There is no price for {key_of('w200k')}")
    shows(page, "has no price here")
    assert not page.compactions.isVisible()
    rig.write_policy(threshold={"enabled": False}, summary={"ahead": False})
    shows(page, "Apply to this session")
    click(page.apply)
    shows(page, "In use")
    applied = rig.report(session)
    assert (applied["threshold"]["scope"], f"{applied['threshold']['percent']}") == ("session", pick.name[:2])

    opened, file = [], AppFolders.of_user().config / "prices.json"
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    click(page.edit_prices)
    assert file.samefile(until(lambda: opened)[0].toLocalFile())
    stored = json.loads(file.read_bytes())
    written = sum(each.output_tokens for each in rig.model.replies(session))
    for rates, text in (
        ({"output": 10**6}, 'lacks "cache_hit"'),
        ({"cache_hit": 0, "cache_miss": 0}, f"¥{written}.00"),
    ):
        stored["models"][key_of("w200k")] |= rates
        file.write_text(json.dumps(stored))
        app.page("history", "context")
        shows(app.page("history", "advice"), text)
