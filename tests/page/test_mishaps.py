"""What the pill says when a compaction hangs or fails, or a request is lost, and that it keeps its place."""

import time

from tests.support.page import INPUT_BOX, PILL, WORK, selector_of
from tray.demo.harness import wait_for

# Notes each change of the input box's and the pill's place, at every frame.
WATCH_PLACES = f"""{{
  window.places = new Set()
  const placeOf = (selector) => JSON.stringify(document.querySelector(selector)?.getBoundingClientRect())
  const look = () => {{
    const box = placeOf('{INPUT_BOX}')
    const isShown = document.querySelector('{PILL}')?.checkVisibility({{visibilityProperty: true}})
    if (box) places.add(`${{box}} ${{isShown && placeOf('{PILL}')}}`)
    requestAnimationFrame(look)
  }}
  look()
}}"""
# DSH's controls and text that a part of the pill lies over, and "edge" if a part leaves the input box.
COVERED = f"""(() => {{
  const card = document.querySelector('{INPUT_BOX}'), edge = card.getBoundingClientRect()
  const ours = ['controls', 'status'].map(part => card.querySelector(`[data-part=${{part}}]`).getBoundingClientRect())
  const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
  return [...card.querySelectorAll('button, [contenteditable] p')]
    .filter(each => !each.closest('{PILL}') && ours.some(box => meets(box, each.getBoundingClientRect())))
    .map(each => each.ariaLabel ?? each.tagName)
    .concat(ours.some(box => box.left < edge.left || box.right > edge.right) ? ['edge'] : [])
}})()"""


def test_a_hanging_summariser_can_be_cancelled_or_done_without(rig):
    session = rig.listed_session("Hanging", *WORK)
    tab = rig.open_tab(session)
    tab.wait_for_part("heading", "Auto-compact 40%")
    rig.model.summarising.clear()

    def hang_with_a_message():
        tab.wait_for_part("status", "Compacting…")
        replies = len(rig.model.replies(session))
        rig.dsh.send(session, "Are you there?")
        tab.wait_for_part("status", "Your message is waiting")
        tab.pause()
        return lambda: len(rig.model.replies(session)) > replies

    tab.part("compact", "e.focus()")
    tab.key("Enter")
    is_answered = hang_with_a_message()
    assert (tab.part("compact"), tab.focused_part()) == ("Cancel", "compact")
    tab.key("Enter")
    wait_for(is_answered, "the message to be answered")
    rig.dsh.wait_until_idle(session)
    tab.wait_for_part("compact", "Compact")
    assert tab.focused_part() == "compact"

    tab.open_panel()
    tab.wait_for_part("result", "A compaction was cancelled just now.")
    tab.pause()
    tab.part("run", "e.focus()")
    tab.key("Enter")
    is_answered = hang_with_a_message()
    assert (tab.part("run"), tab.focused_part()) == ("Cancel", "run")
    tab.press("digest")
    wait_for(is_answered, "the message to be answered")
    tab.wait_for_words("result", "Compacted without a model just now: ")


def test_the_result_outlasts_a_second_press_at_summary_ready(rig):
    session = rig.listed_session("Ahead", *WORK)
    tab = rig.open_tab(session)
    rig.model.summarising.clear()
    rig.write_policy(threshold={"tokens": rig.report(session)["used_tokens"] + 5000})
    rig.dsh.say(session, "read=500")
    tab.wait_for_part("status", "Preparing the summary")
    rig.model.summarising.set()
    tab.wait_for_part("status", "Summary ready")
    tab.press("compact")
    time.sleep(0.3)
    tab.press("compact")
    result = tab.wait_for_words("status", "Compacted: ")

    tab.open_panel()
    tab.pause()
    tab.press("run")
    tab.wait_for_words("note", "This session was just compacted")
    assert tab.part("status") == result
    assert tab.part("result").endswith(result.removeprefix("Compacted"))
    assert (rig.report(session)["last"]["ahead"], len(rig.summaries(session))) == (True, 1)


def test_a_failure_stays_as_plain_text_until_the_session_is_compacted(rig):
    session, _ = rig.listed_session("Failing", *WORK), rig.listed_session("Elsewhere", "read=500")
    tab = rig.open_tab(session)
    rig.model.summary_status, rig.model.summary_error = 400, "<img src=x> costs $& {cause}"
    tab.press("compact")
    tab.wait_for_part("status", "Compaction failed")
    tab.open(rig.dsh.page_url, session)
    tab.open_panel()
    note = tab.wait_for_words("note", "<img src=x> costs $& {cause}")
    assert "Press Compact to try again." in note
    assert (tab.part("digest"), tab.part("note", "e.querySelector('img')")) == ("Compact without a model", None)
    start, end = (tab.point(f"{selector_of('note')} p", across) for across in (0.01, 0.9))
    for kind, point in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
        tab.mouse(kind, point)
    tab.wait_for_polls(2)
    selected = tab.evaluate("getSelection().toString()")
    assert len(selected) > 10
    assert selected in note

    tab.switch_to("Elsewhere")
    tab.wait_for_part("status", "")
    rig.model.reset()
    rig.dsh.command(session, "/compact")
    tab.switch_to("Failing")
    tab.wait_for_words("status", "Compacted: ")
    tab.open_panel()
    assert tab.part("note") is None


def test_a_paused_or_switched_off_pill_says_so(rig):
    session = rig.listed_session("Paused", *WORK)
    tab = rig.open_tab(session)
    tab.send("Emulation.setTimezoneOverride", timezoneId="Asia/Shanghai")
    rig.model.summary_status = 400
    rig.write_policy(threshold={"tokens": 20_000})
    rig.dsh.say(session, "read=500")
    tab.wait_for_part("status", "Paused")
    tab.open_panel()
    retry_at = time.gmtime(rig.report(session)["breaker"]["retry_at"] // 1000 + 8 * 3600)
    note = tab.wait_for_words("note", f"Auto-compact is paused until {time.strftime('%H:%M:%S', retry_at)}.")
    assert "scripted summary failure" in note

    tab.press("switch")
    tab.wait_for_part("heading", "Auto-compact off")
    text = tab.wait_for_words("panel", "Auto-compact is off.")
    assert ("paused" in text, rig.report(session)["trigger_tokens"]) == (False, None)
    tab.pause()
    tab.press("digest")
    tab.wait_for_words("result", "Compacted without a model")


def test_it_keeps_its_place_and_covers_nothing_in_a_narrow_window(rig):
    session, _ = rig.listed_session("Narrow", *WORK), rig.listed_session("Next door", "read=500")
    tab = rig.open_tab(session)
    tab.wait_for_part("heading", "Auto-compact 40%")
    tab.wait_until_still()
    tab.evaluate(WATCH_PLACES)
    tab.switch_to("Next door")
    wait_for(lambda: "Next door" in tab.evaluate("document.title") and tab.part("open", "e.title"), "the switch")
    assert len(tab.evaluate("[...places]")) == 1, tab.evaluate("[...places]")
    tab.switch_to("Narrow")

    tab.resize(500, 750)
    tab.wait_until_still()
    tab.evaluate("places.clear()")
    tab.lose_next("poll")
    wait_for(lambda: tab.evaluate("lost"), "a poll to be lost")
    assert (tab.part("value"), tab.part("status")) == ("40%", "")
    tab.lose_next("compact")
    tab.press("compact")
    tab.wait_for_polls(2)
    assert (tab.part("status"), rig.summaries(session)) == ("Your request got no answer", [])
    assert len(tab.evaluate("[...places]")) == 1, tab.evaluate("[...places]")

    for width in (320, 360, 420, 700, 900, 500):
        tab.resize(width, 750)
        tab.wait_until_still()
        assert tab.evaluate(COVERED) == [], width

    tab.evaluate("places.clear()")
    rig.model.summarising.clear()
    tab.press("compact")
    tab.wait_for_part("status", "Compacting…")
    rig.model.summarising.set()
    tab.wait_for_words("status", "Compacted: ")
    assert len(tab.evaluate("[...places]")) == 1, tab.evaluate("[...places]")


def test_it_says_when_dsh_restarts_during_a_compaction_and_a_change_outlasts_that(rig):
    session = rig.listed_session("Restarted", *WORK)
    tab = rig.open_tab(session)
    tab.open_panel()
    tab.press("preset-30")
    tab.wait_for_part("heading", "Auto-compact 30%")
    rig.model.summarising.clear()
    tab.pause()
    tab.press("run")
    wait_for(lambda: rig.summaries(session), "the summary call")
    tab.keep_plugins()
    rig.dsh.kill()
    tab.wait_for_part("status", "DSH does not answer")
    rig.model.summarising.set()
    rig.start()
    tab.wait_for_part("status", "Compaction interrupted")
    assert tab.part("heading") == "Auto-compact 30%"
    tab.open(rig.dsh.page_url, session)
    tab.wait_for_part("status", "Compaction interrupted")
    tab.press("compact")
    tab.wait_for_words("status", "Compacted: ")
