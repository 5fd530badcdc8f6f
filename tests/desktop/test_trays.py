import time

import pytest

from tests.support.desktop import ICON
from tests.support.sights import (
    COMPACTING,
    CONNECTED,
    DISCONNECTED,
    click_20_percent,
    first_pixel,
    rgb,
    wait_for_icon,
    wait_until_closed,
)
from tray.demo.harness import wait_for
from ui.theme import DARK, LIGHT

TRAYS = ["xembed", "sni"]


def start_by_tray(desktop, rig, kind, **options):
    tray = desktop.start_tray(kind)
    app = desktop.start_app("--home", rig.home.path, **options)
    wait_for_icon(desktop, CONNECTED)
    return tray, app


@pytest.mark.parametrize("kind", TRAYS)
def test_the_icon_then_the_20_preset_compacts_an_idle_300k_session_once(desktop, rig, kind):
    rig.cli("set", "40%", "--no-compact")
    session = rig.session(300_000)
    start_by_tray(desktop, rig, kind)
    assert desktop.window() is None
    rig.model.summarising.clear()
    click_20_percent(desktop, desktop.open_popover())
    wait_for_icon(desktop, COMPACTING)
    rig.model.summarising.set()
    wait_for_icon(desktop, CONNECTED)
    rig.dsh.say(session)
    assert len(rig.summaries(session)) == 1
    assert rig.report(session)["trigger_tokens"] == 200_000


@pytest.mark.parametrize("kind", TRAYS)
def test_the_popover_opens_by_the_icon_and_closes_three_ways(desktop, rig, kind):
    start_by_tray(desktop, rig, kind)
    for close in (lambda: desktop.keys("Escape"), lambda: desktop.click(900, 600), lambda: desktop.click(*ICON)):
        popover = desktop.open_popover()
        assert 0 <= popover.x <= ICON[0]
        assert 24 <= popover.y <= 40
        close()
        wait_until_closed(desktop)
        time.sleep(0.6)  # the click that closed it must not open it again
        assert desktop.window() is None


@pytest.mark.parametrize("kind", TRAYS)
def test_the_menu_sets_a_preset_and_quits(desktop, rig, kind):
    _, app = start_by_tray(desktop, rig, kind)

    def choose(*keys):
        desktop.click(*ICON, button=3)
        time.sleep(1.5)  # the menu has no title to wait for
        desktop.keys(*keys, "Return")

    choose("Down", "Down", "Down")  # Open, 20%, 30%
    wait_for(lambda: rig.home.policy_file.exists() and '"percent": 30' in rig.home.policy_file.read_text())
    choose("Up")
    assert app.wait(30) == 0


def test_a_click_beside_the_list_of_sessions_closes_only_the_list_and_a_row_pins(desktop, rig):
    rig.cli("set", "40%", "--no-compact")
    older, newer = rig.session(300_000), rig.session(6_000, turns=1)
    start_by_tray(desktop, rig, "xembed")
    popover = desktop.open_popover()
    picker, second_session = (popover.x + 150, popover.y + 70), (popover.x + 150, popover.y + 205)
    for beside in (picker, (popover.x + 200, popover.y + 20)):
        desktop.click(*picker)
        time.sleep(0.6)  # or the next click would be half of a double one
        desktop.click(*beside)
        time.sleep(0.6)
    desktop.click(*picker)
    time.sleep(0.6)
    desktop.click(*second_session)
    click_20_percent(desktop, popover)
    wait_for(lambda: rig.summaries(older), "the pinned session to be compacted")
    assert rig.summaries(newer) == []


def test_a_double_click_on_a_row_of_the_scopes_menu_presses_nothing_under_it(desktop, rig):
    """The row "This session" lies over the usage bar, which opens another window."""
    rig.cli("set", "40%", "--no-compact")
    session = rig.session(6_000, turns=1)
    start_by_tray(desktop, rig, "xembed")
    popover = desktop.open_popover()
    desktop.click(popover.x + 260, popover.y + 26)
    time.sleep(0.6)  # the menu has no title to wait for
    desktop.double_click(popover.x + 260, popover.y + 151)
    click_20_percent(desktop, popover)
    rig.wait_for_report(session, trigger_tokens=200_000)
    assert rig.report(session)["threshold"]["scope"] == "session"


def test_the_pointer_on_the_pill_holds_its_session_and_lets_go(desktop, rig):
    first, second = rig.session(30_000, turns=3), rig.session(30_000, turns=3)
    rig.cli("config", "pill", "true")
    start_by_tray(desktop, rig, "xembed")

    def button():
        pill = wait_for(lambda: desktop.window("DSH Compact Tray pill"), "the pill")
        return pill.right - 40, pill.centre[1]

    desktop.run("xdotool", "mousemove", *button(), "sleep", "0.5")
    rig.dsh.say(first)
    time.sleep(0.5)  # for the app to hear of it
    desktop.click(*button())
    wait_for(lambda: rig.report(second)["last"], "the held session's compaction")
    assert rig.summaries(first) == []
    desktop.run("xdotool", "mousemove", 400, 300, "sleep", "0.8")
    desktop.click(*button())
    wait_for(lambda: rig.summaries(first), "the other session's compaction")


def test_at_150_percent_on_a_small_screen_the_popover_is_wholly_on_it(open_desktop, rig):
    desktop = open_desktop(size="800x600")
    rig.session(6_000, turns=1)
    start_by_tray(desktop, rig, "xembed", env={"QT_SCALE_FACTOR": "1.5"})
    popover = desktop.open_popover()
    assert popover.width == 540
    assert 0 <= popover.x < popover.right <= 800
    assert 24 <= popover.y < popover.bottom <= 600


def test_the_theme_changes_while_the_popover_is_open(desktop, rig):
    start_by_tray(desktop, rig, "xembed")
    corner = desktop.open_popover()._replace(width=30, height=30)
    for name, theme in (("dark", DARK), ("light", LIGHT)):
        rig.cli("config", "theme", name)
        wait_for(lambda theme=theme: desktop.pixels(corner)[20][6] == rgb(theme.surface), f"the {name} theme")


@pytest.mark.parametrize("kind", TRAYS)
def test_a_tray_that_comes_late_restarts_and_goes(desktop, rig, kind):
    app = desktop.start_app("--home", rig.home.path)
    wait_for(desktop.window, "a window in the tray's stead")
    tray = desktop.start_tray(kind)
    wait_for_icon(desktop, CONNECTED)
    wait_until_closed(desktop)

    desktop.stop(tray)
    tray = desktop.start_tray(kind)
    wait_for_icon(desktop, CONNECTED)
    desktop.open_popover()
    desktop.keys("Escape")
    wait_until_closed(desktop)

    desktop.stop(tray)
    wait_for(desktop.window, "a window in the tray's stead")
    desktop.run("xdotool", "search", "--onlyvisible", "--name", "^DSH Compact Tray$", "windowactivate", "--sync")
    desktop.keys("alt+F4")
    assert app.wait(30) == 0


def test_the_first_run_opens_by_itself_except_at_login(desktop, home):
    desktop.start_tray("xembed")
    app = desktop.start_app("--home", home.path, "--autostart")
    wait_for_icon(desktop, DISCONNECTED)
    time.sleep(2)
    assert desktop.window() is None
    desktop.stop(app)
    desktop.start_app("--home", home.path)
    assert wait_for(desktop.window, "the first-run card").y < 60


@pytest.mark.parametrize("with_tray", [False, True])
def test_wayland(desktop, rig, with_tray):
    """Weston runs in a window of the X desktop, where its picture can be read and clicked."""
    if with_tray:
        desktop.start_tray("sni")
    (desktop.folder / "weston.ini").write_text("[shell]\npanel-position=none\n")  # its one button starts a terminal
    options = "--width=700", "--height=740", f"--config={desktop.folder / 'weston.ini'}"
    desktop.spawn("weston", "--backend=x11-backend.so", "--use-pixman", "--socket=wayland-test", *options)
    wait_for((desktop.folder / "runtime" / "wayland-test").exists, "weston")
    rig.cli("set", "40%", "--no-compact")
    wayland = {"WAYLAND_DISPLAY": "wayland-test", "QT_QPA_PLATFORM": "wayland", "DISPLAY": ""}
    app = desktop.start_app("--home", rig.home.path, env=wayland)
    if with_tray:
        wait_for_icon(desktop, CONNECTED)
        desktop.click(*ICON)
    wait_for(lambda: first_pixel(desktop, LIGHT.accent, run=12), "the app's window")
    time.sleep(1)  # for the window to take its final size
    x, y = first_pixel(desktop, LIGHT.accent, run=12)
    # Weston finds the pointer's true place only as it enters the window.
    desktop.run("xdotool", "mousemove", 0, 400, "sleep", "0.2", "mousemove", x, y, "sleep", "0.2")
    desktop.click(x + 4, y + 8)  # the switch
    wait_for(lambda: '"enabled": false' in rig.home.policy_file.read_text(), "the switch to be saved")
    assert desktop.stop(app) == 0
