"""The popover opens on a picture taken while it was closed. That picture must never differ from the widgets."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest

from tests.support.app import press, until
from tests.support.facts import a_compaction, a_session, a_snapshot
from tray.bridge.wire import AppliedThreshold
from tray.desktop.placement import Rect, Screen
from tray.i18n import message
from tray.state import Notice, Peer
from ui.popover import Popover
from ui.theme import apply_theme

ICON = Rect(0, 0, 24, 24)
AT_60 = {"threshold": AppliedThreshold(percent=60, scope="global"), "trigger_tokens": 600_000}
OFF = {"threshold": AppliedThreshold(False, 40, scope="global"), "trigger_tokens": None, "blocked_by": "off"}
DAYS_AGO = datetime.now(UTC) - timedelta(days=3.1)
USUAL = a_snapshot(a_session())
STEPPED = a_snapshot(a_session(used_tokens=311_111))
SNAPSHOTS = {
    "usual": USUAL,
    "stepped": STEPPED,
    "running": a_snapshot(a_session(state="running")),
    "renamed": a_snapshot(a_session(title="Another title")),
    "60%": a_snapshot(a_session(**AT_60), policy={"threshold": {"percent": 60}}),
    "off": a_snapshot(a_session(**OFF), policy={"threshold": {"percent": 40, "enabled": False}}),
    "tokens": a_snapshot(a_session(), policy={"threshold": {"tokens": 409_600}}),
    "compacted": a_snapshot(a_session(last=a_compaction(at=DAYS_AGO))),
    "compacted again": a_snapshot(a_session(last=a_compaction(at=DAYS_AGO, after_tokens=99_000))),
    "a note": a_snapshot(a_session(), notice=Notice(message("action.quit"))),
    "another note": a_snapshot(a_session(), notice=Notice(message("action.view"))),
    "a long note": a_snapshot(a_session(), notice=Notice(message("first_run.body"))),
    "Chinese": a_snapshot(a_session(), preferences={"language": "zh"}),
    "dark": a_snapshot(a_session(), preferences={"theme": "dark"}),
    "stopped": a_snapshot(peers=()),
    "waiting": a_snapshot(peers=(), expecting_dsh=True),
    "frozen": a_snapshot(peers=(Peer(1, "silent", None),)),
    "first run": a_snapshot(installed=False, autostart=False),
    "first run, at login": a_snapshot(installed=False, autostart=True),
}


class PaintCount(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        self.count = 0
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        self.count += event.type() == QEvent.Type.Paint
        return False


@pytest.fixture
def new_popover(qapp):
    """Each one replaces the one before."""

    def clear():
        for window in qapp.topLevelWidgets():
            window.deleteLater()
        until(lambda: not qapp.topLevelWidgets(), "the windows to go")

    def make(snapshot, standalone=False):
        clear()
        apply_theme(snapshot.preferences.theme)
        return Popover(snapshot, lambda *_: None, standalone=standalone)

    yield make
    clear()


@pytest.fixture
def lasting_picture(monkeypatch):
    """Leaves the first frame on screen until the test lifts the picture."""
    monkeypatch.setattr("ui.widgets.still._FRAME_MS", 600_000)


def show(popover, snapshot):
    apply_theme(snapshot.preferences.theme)
    popover.show_snapshot(snapshot)


def opened(popover):
    """The pixels on screen."""
    popover.open_at(ICON)
    until(popover.windowHandle().isExposed, "the popover")
    return popover.screen().grabWindow(popover.winId()).toImage()


def changes():
    """To and from the usual, between neighbours, which differ in one part, and a seeded few of the rest."""
    names, chance = list(SNAPSHOTS), random.Random(0)
    pairs = [("usual", name) for name in names] + [(name, "usual") for name in names]
    pairs += [(names[at - 1], name) for at, name in enumerate(names)]
    return pairs + [tuple(chance.sample(names, 2)) for _ in range(10)]


@pytest.mark.usefixtures("lasting_picture")
@pytest.mark.parametrize(("standalone", "screen_height"), [(False, 800), (False, 400), (True, 800)])
def test_the_first_frame_is_that_of_a_new_popover_whatever_has_changed(
    new_popover, monkeypatch, standalone, screen_height
):
    area = Rect(0, 0, 800, screen_height)
    monkeypatch.setattr("ui.popover.screens", lambda: [Screen(area, area)])
    wanted = {}
    for name, snapshot in SNAPSHOTS.items():
        popover = new_popover(snapshot, standalone)
        wanted[name] = opened(popover)
        popover.hide()
    assert all(wanted[name] != wanted["usual"] for name in ("stepped", "renamed", "dark"))
    wrong = []
    for pictured, current in changes():
        show(popover, SNAPSHOTS[pictured])
        popover.prepare()
        show(popover, SNAPSHOTS[current])
        if opened(popover) != wanted[current]:
            wrong.append((pictured, current))
        popover.hide()
    assert wrong == []


@pytest.mark.usefixtures("lasting_picture")
@pytest.mark.parametrize(("current", "bar_paints"), [(USUAL, 0), (STEPPED, 1)])
def test_the_first_frame_paints_only_the_parts_that_changed(new_popover, current, bar_paints):
    popover = new_popover(USUAL)
    opened(popover)
    popover.hide()
    popover.prepare()
    show(popover, current)
    bar, slider = PaintCount(popover.panel.usage.bar), PaintCount(popover.panel.threshold.slider)
    opened(popover)
    assert (min(bar.count, 1), slider.count) == (bar_paints, 0)


@pytest.mark.usefixtures("lasting_picture")
def test_a_change_just_after_opening_takes_the_picture_away(new_popover):
    popover = new_popover(USUAL)
    popover.prepare()
    opened(popover)
    assert popover.still.isVisible()
    show(popover, STEPPED)
    assert not popover.still.isVisible()


def test_the_picture_follows_changes_while_closed_and_gives_way_to_the_widgets(new_popover):
    popover = new_popover(USUAL)
    opened(popover)
    popover.hide()
    until(lambda: not popover.still.isHidden(), "a picture")
    show(popover, STEPPED)
    until(lambda: popover.panel.usage.figures["used"].text() == "311,111", "a new picture")
    slider = PaintCount(popover.panel.threshold.slider)
    popover.open_at(ICON)
    assert popover.still.isVisible()
    until(lambda: slider.count and not popover.still.isVisible(), "the widgets")


@pytest.mark.usefixtures("lasting_picture")
def test_what_was_left_half_done_is_not_pictured(new_popover):
    popover = new_popover(USUAL)
    wanted = opened(popover)
    press(popover, "Tokens")
    QTest.keyClicks(popover.panel.threshold.field, "5\r")
    QTest.keyClick(popover.focusWidget(), Qt.Key.Key_Tab)
    popover.hide()
    popover.prepare()
    assert opened(popover) == wanted
    assert popover.still.isVisible()
