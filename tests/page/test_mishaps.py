"""What the pill says when a compaction hangs or fails, or a request is lost, and that it keeps its place."""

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
    tab = rig.show(session)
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
    tab.part("run", "e.focus()")
    tab.key("Enter")
    is_answered = hang_with_a_message()
    assert (tab.part("run"), tab.focused_part()) == ("Cancel", "run")
    tab.press("outline")
    wait_for(is_answered, "the message to be answered")
    tab.wait_for_words("result", "Compacted with the outline just now: ")


def test_the_result_outlasts_a_second_press_at_summary_ready(rig):
    session = rig.listed_session("Ahead", *WORK)
    tab = rig.show(session)
    rig.model.summarising.clear()
    rig.write_policy(threshold={"tokens": rig.report(session)["used_tokens"] + 5000})
    rig.dsh.say(session, "read=500")
    tab.wait_for_part("status", "Preparing the summary")
    rig.model.summarising.set()
    tab.wait_for_part("status", "Summary ready")
    tab.press("compact")
    result = tab.wait_for_words("status", "Compacted: ")

    tab.open_panel()
    tab.press("run")
    tab.wait_for_words("note", "This session was just compacted")
    assert tab.part("status") == result
    assert tab.part("result").endswith(result.removeprefix("Compacted"))
    assert (rig.report(session)["last"]["ahead"], len(rig.summaries(session))) == (True, 1)


def test_a_failure_is_plain_text_and_the_outline_alone_is_offered(rig):
    session, _ = rig.listed_session("Failing", *WORK), rig.listed_session("Elsewhere", "read=500")
    tab = rig.show(session)
    rig.model.summary_status, rig.model.summary_error = 400, "<img src=x> costs $& {cause}"
    tab.press("compact")
    tab.wait_for_part("status", "Compaction failed")
    tab.open(rig.dsh.page_url, session)
    tab.open_panel()
    note = tab.wait_for_words("note", "<img src=x> costs $& {cause}")
    assert tab.part("note", "e.querySelector('img')") is None
    start, end = (tab.point(f"{selector_of('note')} p", across) for across in (0.01, 0.9))
    for kind, point in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
        tab.mouse(kind, point)
    tab.wait_for_polls(2)
    selected = tab.evaluate("getSelection().toString()")
    assert len(selected) > 10
    assert selected in note

    tab.switch_to("Elsewhere")
    tab.wait_for_part("status", "")
    tab.switch_to("Failing")
    tab.open_panel()
    calls = len(rig.summaries(session))
    tab.press("outline")
    tab.wait_for_words("result", "Compacted with the outline just now: ")
    assert ("Compaction failed" in tab.part("panel"), len(rig.summaries(session))) == (False, calls)


def test_an_old_failure_does_not_hide_the_present(rig):
    session = rig.listed_session("Old news", *WORK)
    tab = rig.show(session)
    rig.model.summary_status = 400
    tab.press("compact")
    tab.wait_for_part("status", "Compaction failed")
    rig.model.reset()
    rig.write_policy(threshold={"tokens": rig.report(session)["used_tokens"] + 5000})
    rig.dsh.say(session, "read=500")
    tab.wait_for_part("status", "Summary ready")
    tab.open_panel()
    assert tab.part("note") is None


def test_a_failed_summary_is_a_quiet_note_and_pauses_nothing(rig):
    session = rig.listed_session("No summary", *WORK)
    tab = rig.show(session)
    tab.open_panel()
    rig.model.summary_status = 400
    rig.write_policy(threshold={"tokens": rig.report(session)["used_tokens"] + 5000})
    rig.dsh.say(session, "read=500")
    assert "scripted summary failure" in tab.wait_for_words("note", "No new summary was written")
    assert (tab.part("note", "e.dataset.tone"), tab.part("status")) == ("plain", "")
    rig.dsh.say(session, "read=3000,3000,600")
    tab.wait_for_words("result", "Compacted with the outline just now: ")
    assert tab.query(PILL, "e.dataset.look") == "normal"

    tab.press("switch")
    tab.wait_for_part("heading", "Auto-compact off")
    tab.wait_for_words("panel", "Auto-compact is off.")


def test_it_says_when_the_sign_in_is_lost(rig):
    tab = rig.open_tab(rig.listed_session("Signed out", "read=500"))
    tab.wait_for_part("heading", "Auto-compact 40%")
    cookies = tab.send("Network.getCookies")["cookies"]
    tab.send("Network.clearBrowserCookies")
    tab.wait_for_part("status", "Sign in to DSH again")
    tab.send("Network.setCookies", cookies=cookies)
    tab.wait_for_part("status", "")


def test_the_status_line_stays_in_the_input_box_at_320_px_in_plan_mode(rig):
    session = rig.listed_session("Planning", "read=500")
    rig.dsh.command(session, "/plan")
    tab = rig.open_tab(session)
    tab.resize(320, 568)
    tab.wait_until_still()
    tab.open_panel()
    tab.lose_next("set")
    tab.press("preset-30")
    tab.wait_for_part("status", "Your request got no answer")
    status, box = tab.box(selector_of("status")), tab.box(INPUT_BOX)
    assert box["left"] <= status["left"] < status["right"] <= box["right"] <= 320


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
        tab.wait_for_polls(1)
        assert tab.evaluate(COVERED) == [], width

    tab.evaluate("places.clear()")
    rig.model.summarising.clear()
    tab.press("compact")
    tab.wait_for_part("status", "Compacting…")
    rig.model.summarising.set()
    tab.wait_for_words("status", "Compacted: ")
    assert len(tab.evaluate("[...places]")) == 1, tab.evaluate("[...places]")


def test_a_restart_interrupts_only_a_compaction_that_had_not_ended(rig):
    done, session = rig.listed_session("Done unseen", *WORK), rig.listed_session("Restarted", *WORK)
    rig.model.summarising.clear()
    unseen = rig.open_tab(done)
    unseen.press("compact")
    unseen.wait_for_part("status", "Compacting…")
    tab = rig.open_tab(session)
    rig.model.summarising.set()
    rig.wait_for_report(done, just_compacted=True, state="idle")

    tab.open_panel()
    rig.model.summarising.clear()
    tab.press("preset-30")
    tab.press("run")
    wait_for(lambda: rig.summaries(session), "the summary call")
    tab.wait_for_part("status", "Compacting…")
    tab.keep_plugins()
    rig.dsh.kill()
    tab.wait_for_part("status", "DSH does not answer")
    rig.model.summarising.set()
    rig.start()
    tab.wait_for_part("status", "Compaction interrupted")
    assert tab.part("heading") == "Auto-compact 30%"
    tab.open(rig.dsh.page_url, session)
    tab.wait_for_part("status", "Compaction interrupted")
    rig.dsh.say(session)
    tab.wait_for_part("status", "")

    unseen.activate()
    unseen.open(rig.dsh.page_url, done)
    unseen.open_panel()
    assert (unseen.part("status"), unseen.part("result")) == ("", "This session was compacted earlier.")
