"""Retakes the app's pictures in docs/images: on a real X desktop, with the real DSH.

Run it after `./dev test` has set things up: `.venv/bin/python -m tests.support.screenshots [FOLDER]`
"""

import atexit
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from tests.support.app import running_app, skip_offers, until
from tests.support.desktop import Desktop
from tests.support.rig import running_rig
from tests.support.sandbox import sandbox_environment
from tray.demo import lookup
from tray.demo.model import Answer
from tray.demo.work import DemoAgent
from tray.desktop.placement import Rect
from tray.i18n import Translator
from ui.icon.picture import paint_icon

IMAGES = Path(__file__).parents[2] / "docs" / "images"
# The pictures show this path, so it has no random part.
WORKSPACE = Path(tempfile.gettempdir()) / "online-shop"
SCALE, PANEL_HEIGHT = 2, 48
GROUNDS = {"light": "#dfe3ea", "dark": "#111318"}
PANELS = {"light": "0xd0d5de", "dark": "0x353a45"}
WINDOWS = {
    "settings": ("settings", "compaction"),
    "context": ("history", "context"),
    "history": ("history", "compactions"),
}
LOOKS = [
    ("40", "normal", 0.55),
    ("40", "near", 0.93),
    ("40", "compacting", 1),
    ("40", "trouble", 1),
    ("40", "normal", 0.55, True),
    ("OFF", "off", 0.5),
    ("40", "disconnected", 0),
]
REQUESTS = itertools.cycle(Translator("en")("demo.requests").splitlines())


def wait(seconds):
    """In short steps, which let the app's worker threads run."""
    end = time.monotonic() + seconds
    until(lambda: time.monotonic() > end)


class Camera:
    """Takes each state of the popover in both languages, and joins the parts of a picture at the end."""

    def __init__(self, desktop, rig, app, titles, images):
        self.images = images
        self.desktop, self.rig, self.app, self.titles = desktop, rig, app, titles
        self.parts = defaultdict(list)
        self.theme = self.panel = None
        self.wallpaper = QLabel()
        self.wallpaper.setWindowFlag(Qt.WindowType.BypassWindowManagerHint)
        self.wallpaper.setGeometry(0, PANEL_HEIGHT // SCALE, 500, 776)

    def languages(self):
        for language in ("en", "zh"):
            t = Translator(language)
            for session_id, key in self.titles.items():
                self.rig.dsh.rename(session_id, t(key))
            self.app.controller.files.save_preferences(language=language)
            yield language

    def use_theme(self, theme):
        if self.panel:
            self.desktop.stop(self.panel)
        place = "--edge", "top", "--align", "left", "--padding", 376, "--height", PANEL_HEIGHT
        self.panel = self.desktop.spawn(
            "trayer", *place, "--transparent", "true", "--alpha", 0, "--tint", PANELS[theme]
        )
        self.theme = theme
        self.wallpaper.setStyleSheet(f"background: {GROUNDS[theme]}")
        self.wallpaper.show()
        self.app.controller.files.save_preferences(theme=theme)
        icon = self.app.shell.icon
        wait(2)
        until(lambda: icon.available and icon.geometry().x() > 0, "the icon")

    def take_popover(self, name):
        for language in self.languages():
            wait(1)
            icon = self.app.shell.icon.geometry().center() * SCALE
            self.desktop.click(icon.x(), icon.y())
            popover = until(
                lambda: self.app.shell.popover and self.app.shell.popover.isVisible() and self.app.shell.popover
            )
            wait(1)
            parts = self.parts[f"{name}-{language}.png"]
            parts.append(self.desktop.folder / f"{name}-{language}-{len(parts)}.png")
            self.desktop.screenshot(parts[-1], Rect(0, 0, 800, SCALE * popover.geometry().bottom() + 40))
            self.app.shell.dismiss_popover()

    def take_windows(self):
        self.wallpaper.hide()
        for language in self.languages():
            for name, (window, page) in WINDOWS.items():
                shown = self.app.page(window, page)
                if name == "context":
                    until(shown.results.table.model().rowCount, "the results")
                    shown.results.table.selectRow(0)
                self.take_window(shown.window(), f"{name}-{language}.png")
        self.wallpaper.show()

    def take_window(self, window, name):
        wait(3)
        window.grab().save(str(self.images / name))
        window.close()

    def join_parts(self):
        for name, parts in self.parts.items():
            join(["-background", GROUNDS[self.theme], *parts], self.images / name)


def join(parts, file):
    subprocess.run(["convert", *parts, "+append", "+repage", "-strip", file], check=True)


def take_icons(folder, images):
    parts = [folder / f"icon-{index}.png" for index in range(len(LOOKS))]
    for part, look in zip(parts, LOOKS, strict=True):
        paint_icon(64, *look).save(str(part))
    join([*parts, "-bordercolor", "none", "-border", "12"], images / "icons.png")


def work(rig, session_id, turns):
    for _ in range(turns):
        rig.model.agent.plan(session_id, steps=4, files_a_step=3)
        rig.dsh.say(session_id, next(REQUESTS))


def work_up_to(rig, session_id, tokens):
    while (rig.report(session_id)["used_tokens"] or 0) < tokens:
        work(rig, session_id, 1)


def open_sessions(rig):
    """The main session has been compacted once, and is well on its way to the trigger again."""
    rig.cli("set", "200k")
    rig.model.summary = Translator("en")("demo.checkpoint")
    rig.model.agent = DemoAgent()
    rig.dsh.workspace = rig.model.agent.workspace = WORKSPACE
    WORKSPACE.mkdir()
    atexit.register(shutil.rmtree, WORKSPACE)
    idle, small, main = (rig.dsh.new_session(None, model) for model in ("deepseek-v4-pro", "w200k", "deepseek-flash"))
    work(rig, idle, 5)
    work(rig, small, 3)
    rig.cli("now", "--session", idle)
    work(rig, idle, 2)
    answers = iter([lookup.read_log(rig.dsh.workspace), Answer(Translator("en")("demo.reply"))])
    rig.model.answer_for = lambda call: next(answers, None) if call.session_id == main else None
    rig.dsh.say(main, Translator("en")("demo.lookup.read"))
    while not rig.report(main)["last"]:
        work(rig, main, 1)
    work(rig, main, 1)
    work_up_to(rig, main, 130_000)
    return idle, small, main


def main(folder, images):
    os.environ.update(sandbox_environment(folder))
    with Desktop(folder, size="2200x1600") as desktop, running_rig(folder) as rig:
        os.environ.update(desktop.env, QT_SCALE_FACTOR=str(SCALE))
        qt = QApplication([])
        qt.setQuitOnLastWindowClosed(False)
        idle, small, current = open_sessions(rig)
        titles = {idle: "demo.session.idle", small: "demo.session.small", current: "demo.session.main"}
        with running_app(rig.home) as app:
            skip_offers(app)
            camera = Camera(desktop, rig, app, titles, images)
            for theme in GROUNDS:
                camera.use_theme(theme)
                camera.take_popover("popover")
            camera.use_theme("light")
            camera.take_windows()
            camera.join_parts()
        take_icons(folder, images)
        qt.shutdown()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]) if sys.argv[1:] else IMAGES)
