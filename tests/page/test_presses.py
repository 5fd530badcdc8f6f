"""Each press counts once, and nothing that was typed is lost."""

import json

from tests.support.page import PILL, WORK, selector_of
from tray.demo.harness import wait_for

# Notes the action of each press that the pill sends.
WATCH_PRESSES = """{
  const real = (window.unwatched ??= window.fetch)
  window.presses = []
  window.fetch = (url, options) => {
    const action = String(url).endsWith('compactTray/pill') && JSON.parse(options.body).action
    if (action && !['poll', 'focus', 'leave'].includes(action)) presses.push(action)
    return real(url, options)
  }
}"""


def part_at(tab, point):
    return tab.evaluate(f"document.elementFromPoint({point['x']}, {point['y']}).closest('[data-part]')?.dataset.part")


def click_again(tab, point, landing_on):
    """Makes the last click a double click, once that part is under the pointer. Returns what it sent."""
    wait_for(lambda: part_at(tab, point) == landing_on, f"{landing_on} to be under the pointer")
    tab.evaluate("presses.length = 0")
    tab.click_at(point, count=2)
    tab.wait_for_polls(1)
    return tab.evaluate("presses")


def test_the_second_click_of_a_double_click_presses_nothing(rig):
    rig.write_policy(threshold={"percent": 60})  # no summary is ready, so the compaction lasts long enough to be seen
    session = rig.listed_session("Double clicks", *WORK, model="w200k")
    rig.write_policy(threshold={"percent": 40}, sessions={session: {"percent": 50}})
    tab = rig.show(session)
    tab.evaluate(WATCH_PRESSES)
    tab.open_panel()
    tab.press("preset-20")
    rig.model.summarising.clear()
    assert click_again(tab, tab.press("yes"), landing_on="clear") == []
    assert json.loads(rig.home.policy_file.read_bytes())["sessions"][session]["percent"] == 20
    tab.wait_for_part("run", "Cancel")
    assert click_again(tab, tab.press("run"), landing_on="run") == []
    tab.wait_for_part("run", "Compact")

    model = {f"{rig.report(session)['provider']}/w200k": {"percent": 60}}
    rig.write_policy(threshold={"percent": 40}, sessions={session: {"percent": 50}}, models=model)
    tab.press("scope-global")
    tab.wait_for_words("hint", "Session: 50%")
    point = tab.press("clear")
    tab.wait_for_words("hint", "Model: 60%")
    assert click_again(tab, point, landing_on="clear") == []
    assert tab.part("heading") == "Auto-compact 60%"


def test_taps_and_keys_count_once_too_and_text_can_still_be_selected(rig):
    session = rig.listed_session("Taps and keys", *WORK)
    tab = rig.show(session)
    tab.evaluate(WATCH_PRESSES)
    tab.open_panel()
    word = tab.point(selector_of("result"), 0.12)
    tab.click_at(word)
    tab.click_at(word, count=2)
    assert tab.evaluate("getSelection().toString()").strip() == "session"

    # The events are sent from the page, so that a slow machine cannot put time between them.
    twice = "[1, 2].forEach(() => e.dispatchEvent(new MouseEvent('click', {bubbles: true, clientX: 9, detail: %d})))"
    tab.part("preset-30", twice % 1)
    tab.part("preset-50", twice % 0)
    tab.wait_for_part("heading", "Auto-compact 50%")
    tab.wait_for_polls(1)
    assert tab.evaluate("presses") == ["set", "set"]


def test_compact_counts_straight_after_a_preset(rig):
    session = rig.listed_session("Quick hands", *WORK)
    tab = rig.show(session)
    tab.open_panel()
    preset, run = (tab.point(selector_of(name)) for name in ("preset-30", "run"))
    tab.click_at(preset)
    tab.click_at(run)
    tab.wait_for_words("result", "Compacted just now")
    assert tab.part("heading") == "Auto-compact 30%"


def test_typed_text_outlasts_another_session_a_reload_and_a_failure(rig):
    session, _ = rig.listed_session("Typed in", *WORK), rig.listed_session("Visited", "read=500")
    tab = rig.show(session)
    tab.open_panel()
    tab.type_into("focus", "the retry bug")
    for page, field in (("notes", "notes"), ("handoff", "goal")):
        tab.press(f"row-{page}")
        tab.box(selector_of(field))
        tab.type_into(field, f"my {field}")
        tab.press("back")
    tab.switch_to("Visited")
    tab.open_panel()
    assert tab.part("focus", "e.value") == ""

    tab.open(rig.dsh.page_url, session)
    tab.open_panel()
    assert tab.part("row-notes") == "NotesNot saved"
    for page, field in (("notes", "notes"), ("handoff", "goal")):
        tab.press(f"row-{page}")
        assert wait_for(lambda field=field: tab.part(field, "e.value")) == f"my {field}"
        tab.press("back")

    rig.model.summary_status = 400
    tab.press("run")
    tab.wait_for_part("status", "Compaction failed")
    assert tab.part("focus", "e.value") == "the retry bug"
    rig.model.reset()
    rig.model.summarising.clear()
    tab.press("run")
    tab.wait_for_part("status", "Compacting…")
    tab.switch_to("Visited")
    rig.model.summarising.set()
    rig.wait_for_report(session, just_compacted=True)
    tab.switch_to("Typed in")
    tab.open_panel()
    wait_for(lambda: tab.part("focus", "e.value") == "", "the used focus to be cleared")
    assert "the retry bug" in rig.summaries(session)[-1].last_text
    assert tab.query(PILL, "e.dataset.look") == "normal"
