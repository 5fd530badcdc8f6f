"""Retakes the pictures in docs/images: the app on a real X desktop, with the real DSH.

Run it after `./dev test` has set things up: `.venv/bin/python -m tests.support.screenshots`
"""

import os
import subprocess
import tempfile
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from tests.support.app import running_app, until
from tests.support.desktop import Desktop
from tests.support.rig import running_rig
from tests.support.sandbox import sandbox_environment
from tray.desktop.placement import Rect
from tray.i18n import Translator
from ui.icon.picture import paint_icon

IMAGES = Path(__file__).parents[2] / "docs" / "images"
GROUNDS = {"light": "#dfe3ea", "dark": "#111318"}
PANELS = {"light": "0xd0d5de", "dark": "0x353a45"}
PANEL_HEIGHT, POPOVER_AREA = 48, Rect(0, 0, 800, 1070)
LOOKS = [
    ("40", "normal", 0.55),
    ("40", "near", 0.93),
    ("40", "compacting", 1),
    ("40", "trouble", 1),
    ("OFF", "off", 0.5),
    ("40", "disconnected", 0),
    ("400K", "normal", 0.55),
]


def join(parts, name):
    subprocess.run(["convert", *parts, "+append", "+repage", "-strip", IMAGES / name], check=True)


def start_panel(desktop, theme):
    place = "--edge", "top", "--align", "left", "--padding", 376, "--height", PANEL_HEIGHT
    return desktop.spawn("trayer", *place, "--transparent", "true", "--alpha", 0, "--tint", PANELS[theme])


def take_popover(desktop, app, language):
    wallpaper = QLabel()
    wallpaper.setWindowFlag(Qt.WindowType.BypassWindowManagerHint)
    wallpaper.setGeometry(0, PANEL_HEIGHT // 2, 500, 700)
    wallpaper.show()
    parts = []
    for theme, ground in GROUNDS.items():
        wallpaper.setStyleSheet(f"background: {ground}")
        panel = start_panel(desktop, theme)
        app.controller.files.save_preferences(theme=theme)
        until(lambda: app.shell.icon.available and app.shell.icon.geometry().x() > 0, "the icon")
        QTest.qWait(1000)
        app.shell.open_popover()
        QTest.qWait(1000)
        parts.append(desktop.folder / f"{theme}.png")
        desktop.screenshot(parts[-1], POPOVER_AREA._replace(height=2 * app.shell.popover.geometry().bottom() + 40))
        app.shell.dismiss_popover()
        desktop.stop(panel)
    wallpaper.hide()
    join(parts, f"popover-{language}.png")


def take_windows(app):
    app.controller.files.save_preferences(theme="light", pill=True)
    for window, page in (("settings", "threshold"), ("history", "compactions")):
        shown = app.page(window, page).window()
        shown.resize(shown.width(), 660 if window == "settings" else 560)
        QTest.qWait(1000)
        shown.grab().save(str(IMAGES / f"{window}.png"))
        shown.close()
    app.shell.pill.grab().save(str(IMAGES / "pill.png"))
    app.controller.files.save_preferences(pill=False)


def take_icons(folder):
    parts = [folder / f"icon-{index}.png" for index in range(len(LOOKS))]
    for part, look in zip(parts, LOOKS, strict=True):
        paint_icon(64, *look).save(str(part))
    join([*parts, "-bordercolor", "none", "-border", "12"], "icons.png")


def main(folder):
    os.environ.update(sandbox_environment(folder))
    with Desktop(folder, size="2200x1500") as desktop, running_rig(folder) as rig:
        os.environ.update(desktop.env, QT_SCALE_FACTOR="2")
        qt = QApplication([])
        qt.setQuitOnLastWindowClosed(False)
        rig.cli("set", "40%")
        rig.model.delay, rig.model.summary_delay = 1, 3
        rig.session(40_000, "deepseek-v4-pro", "Migrate the search index", turns=2)
        session = rig.session(552_000, turns=23)
        for language in ("en", "zh"):
            rig.dsh.rename(session, Translator(language)("demo.session.main"))
            rig.cli("config", "language", language)
            with running_app(rig.home) as app:
                app.follow(session)
                take_popover(desktop, app, language)
                if language == "en":
                    take_windows(app)
        take_icons(folder)
        qt.shutdown()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
