"""The panel's threshold controls, by mouse, keyboard and touch."""

import json

from tests.support.page import WORK, selector_of
from tray.demo.harness import wait_for


def source_of(rig, session):
    return rig.report(session)["threshold"]["scope"]


def test_each_scope_can_be_set_and_cleared(rig):
    session = rig.listed_session("Scopes", "read=500")
    tab = rig.show(session)
    tab.open_panel()
    assert tab.part("figures", "e.innerText").split("\n")[2:] == ["Trigger", "400,000", "Window", "1,000,000"]
    for scope, percent in (("global", 20), ("project", 30), ("model", 50), ("session", 60)):
        tab.press(f"scope-{scope}")
        tab.press(f"preset-{percent}")
        tab.wait_for_part("heading", f"Auto-compact {percent}%")
        assert (source_of(rig, session), rig.report(session)["trigger_tokens"]) == (scope, percent * 10_000)

    tab.press("scope-global")
    for ruling, left in (("Session: 60%", 50), ("Model: 50%", 30), ("Project: 30%", 20)):
        tab.wait_for_words("hint", ruling)
        tab.press("clear")
        tab.wait_for_part("heading", f"Auto-compact {left}%")

    good = rig.home.policy_file.read_bytes()
    rig.home.policy_file.write_text("{ not JSON")
    tab.press("preset-50")
    tab.wait_for_words("hint", "Nothing was changed, because policy.json is not valid")
    assert (rig.home.policy_file.read_text(), tab.part("setting")) == ("{ not JSON", "20%")
    tab.wait_for_words("note", "policy.json is not valid")
    rig.home.policy_file.write_bytes(good)
    wait_for(lambda: "policy.json" not in tab.part("panel"), "the refusal and the note to go")


def test_the_pill_the_slider_and_the_presets_agree_on_the_percent_that_fires(rig):
    session = rig.listed_session("Percent", "read=500")
    tab = rig.show(session)
    tab.open_panel()
    for threshold, percent, chosen, hint in [
        (None, 68, [], "It fires at 68%, the most that this model allows."),
        ({"tokens": 200_000}, 20, ["20%"], "It is set to 200K tokens."),
        ({"percent": 70}, 68, [], "It fires at 68%"),
        ({"tokens": 100_000}, 10, [], "It is set to 100K tokens."),
        ({"tokens": 5_000_000}, 68, [], "It fires at 68%"),
        ({"percent": 50}, 50, ["50%"], "For all sessions"),
    ]:
        rig.write_policy(**({"threshold": threshold} if threshold else {}))
        tab.wait_for_part("heading", f"Auto-compact {percent}%")
        pressed = tab.part("presets", "[...e.querySelectorAll('[aria-pressed=true]')].map(each => each.textContent)")
        shown = (tab.part("value"), tab.part("setting"), tab.part("slider", "e.valueAsNumber"), pressed)
        assert shown == (f"{percent}%", f"{percent}%", percent, chosen)
        assert hint in tab.part("hint")
    assert [tab.part(f"preset-{each}", "e.dataset.limited") for each in (60, 70, 80)] == ["false", "true", "true"]
    tab.press("preset-80")
    tab.wait_for_part("setting", "68%")


def test_a_change_that_compacts_is_asked_about_first(rig):
    session = rig.listed_session("Warned", *WORK, model="w200k")
    tab = rig.show(session)
    tab.open_panel()
    assert [tab.part(f"preset-{each}", "e.dataset.warns") for each in (20, 50)] == ["true", "false"]
    tab.press("preset-20")
    tab.wait_for_words("hint", "This compacts the session now")
    assert tab.focused_part() == "no"
    tab.key("Enter")
    tab.wait_for_part("setting", "40%")
    assert (rig.report(session)["trigger_tokens"], rig.report(session)["last"]) == (80_000, None)

    tab.mouse("mousePressed", tab.point(selector_of("slider"), 0.01))
    tab.wait_for_part("hint", "A trigger of 40,000 compacts this session.")
    tab.mouse("mouseReleased", tab.point(selector_of("slider"), 0.01))
    tab.wait_for_words("hint", "and the trigger would be 40K")
    tab.press("yes")
    tab.wait_for_words("result", "just now: ")
    report = rig.report(session)
    assert (report["trigger_tokens"], report["last"]["ok"], report["last"]["cause"]) == (40_000, True, "threshold")


def test_it_works_by_keyboard(rig):
    session = rig.listed_session("Keyboard", *WORK)
    tab = rig.show(session)
    tab.wait_for_part("heading", "Auto-compact 40%")

    def tab_to(part):
        wait_for(lambda: tab.key("Tab") or tab.focused_part() == part, f"Tab to reach {part}", 20)

    tab.part("open", "e.focus()")
    tab.key("Enter")
    tab_to("scope-global")
    for _ in range(3):
        tab.key("ArrowLeft")
    tab_to("slider")
    for _ in range(3):
        tab.key("ArrowRight")
    tab.wait_for_part("heading", "Auto-compact 43%")
    assert source_of(rig, session) == "session"

    tab_to("focus")
    tab.type("the <flaky> 测试")
    tab.key("Enter")
    tab.wait_for_words("result", "Compacted just now")
    assert "the <flaky> 测试" in rig.summaries(session)[0].last_text
    wait_for(lambda: tab.part("focus", "e.value") == "", "the used focus to be cleared")

    with rig.mid_turn(session):
        tab.key("Escape")
        tab.wait_for_part("panel", None)
        assert (tab.focused_part(), rig.dsh.is_running(session)) == ("open", True)


def test_a_question_and_a_lost_request_do_not_outlast_the_next_turn(rig):
    session = rig.listed_session("Moving on", *WORK, model="w200k")
    tab = rig.show(session)
    tab.open_panel()
    tab.press("preset-20")
    tab.wait_for_words("hint", "This compacts the session now")
    rig.dsh.say(session)
    tab.wait_for_words("hint", "For all sessions")
    tab.lose_next("set")
    tab.press("preset-50")
    tab.wait_for_part("status", "Your request got no answer")
    rig.dsh.say(session)
    wait_for(lambda: "no answer" not in tab.part("status"), "the notice to go")


def test_it_clears_a_sessions_own_threshold_and_names_what_the_settings_file_holds_back(rig):
    session = rig.listed_session("Held back", *WORK, model="w200k")
    rig.cli("set", "80%", "--session", session)
    rig.cli("config", "fit_small_windows", "false")
    tab = rig.show(session)
    tab.open_panel()
    tab.wait_for_words("panel", 'With "Fit small windows" on, it would fire at 126K.')
    tab.press("clear")
    tab.wait_for_part("heading", "Auto-compact 40%")
    assert "Fit small windows" not in tab.part("panel")


def test_a_fork_says_whose_threshold_it_follows(rig):
    source = rig.listed_session("Source", "read=500")
    rig.write_policy(threshold={"percent": 40}, sessions={source: {"percent": 30}})
    tab = rig.open_tab(rig.dsh.fork(source))
    tab.open_panel()
    tab.wait_for_words("hint", "comes from the session that this one was made from")
    assert (tab.part("heading"), tab.part("clear")) == ("Auto-compact 30%", None)
    tab.press("scope-global")
    tab.wait_for_words("hint", "(the session that it was made from: 30%)")
    tab.press("scope-session")
    tab.press("preset-50")
    tab.wait_for_words("hint", "For this session only.")
    assert (tab.part("heading"), rig.report(source)["trigger_percent"]) == ("Auto-compact 50%", 30)


def test_it_works_by_touch_at_320_px_and_scrolling_changes_nothing(rig):
    tab = rig.open_tab(rig.listed_session("Touch", "read=500"))
    tab.resize(320, 568, phone=True)
    tab.wait_for_part("value", "40%")
    tab.wait_until_still()
    tab.tap("open")
    panel = tab.box(selector_of("panel"))
    assert min(panel["left"], panel["top"], 320 - panel["right"], 568 - panel["bottom"]) >= 0
    assert tab.part("panel", "e.scrollWidth <= e.clientWidth")
    tab.tap("preset-30")
    tab.wait_for_part("value", "30%")
    tab.touch(*(tab.point(selector_of("slider"), across) for across in (0.2, 0.35, 0.5)))
    tab.wait_for_part("value", "50%")

    tab.resize(320, 280, phone=True)
    wait_for(lambda: tab.part("panel", "e.scrollHeight > e.clientHeight"), "a panel that scrolls")
    start = tab.point(selector_of("slider"), 0.1)
    tab.touch(start, *({**start, "y": start["y"] - step} for step in range(10, 90, 10)))
    wait_for(lambda: tab.part("panel", "e.scrollTop"), "the panel to scroll")
    tab.part("slider", "e.focus()")
    tab.send("Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=-120, **tab.point(selector_of("slider")))
    tab.pause()
    assert (tab.part("setting"), json.loads(rig.home.policy_file.read_bytes())["threshold"]["percent"]) == ("50%", 50)
