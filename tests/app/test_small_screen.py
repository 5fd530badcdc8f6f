"""A popover that is taller than the screen scrolls, and squeezes nothing."""

import pytest
from PySide6.QtWidgets import QLabel

from tests.support.app import until
from tests.support.facts import a_session, a_snapshot
from tray.desktop.placement import Rect, Screen
from tray.i18n import message
from tray.state import Notice
from ui.popover import Popover
from ui.theme import apply_theme


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_text_is_cut_when_the_scroll_bar_makes_a_note_wrap_further(qtbot, monkeypatch, language):
    area = Rect(0, 0, 800, 400)
    monkeypatch.setattr("ui.popover.screens", lambda: [Screen(area, area)])
    apply_theme("light")
    usual = {"preferences": {"language": language}}
    popover = Popover(a_snapshot(a_session(), **usual), lambda *_: None, lambda *_, **__: None, standalone=False)
    qtbot.addWidget(popover)
    popover.open_at(Rect(0, 0, 24, 24))
    for words in range(1, 150, 4):
        notice = Notice(message("text", text="i " * words))
        popover.show_snapshot(a_snapshot(a_session(), notice=notice, **usual))
        until(popover.isVisible)
        assert popover.panel.height() > popover.height()
        labels = [each for each in popover.findChildren(QLabel) if each.isVisible() and each.text()]
        assert [each.text() for each in labels if each.height() < each.heightForWidth(each.width())] == []
