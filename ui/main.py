"""`dsh-compact-tray`: claims the single instance and shows the icon, and only then loads the rest."""

import argparse
import builtins
import os
from contextlib import ExitStack

from tray import APP_ID, APP_NAME, __version__
from tray.desktop.instance import Instance
from tray.desktop.launch import QUIET_FLAG, restore_library_path
from tray.folders import AppFolders
from tray.i18n import Translator, system_language
from tray.problems import Problem
from tray.system import system


def _options(t: Translator) -> argparse.Namespace:
    parser = argparse.ArgumentParser(APP_ID, description=t("help.main"))
    parser.add_argument("--demo", action="store_true", help=t("help.demo"))
    parser.add_argument("--home", metavar="FOLDER", help=t("help.home"))
    parser.add_argument(QUIET_FLAG, action="store_true", help=t("help.autostart"))
    parser.add_argument("--version", action="version", version=f"{APP_ID} {__version__}", help=t("help.version"))
    return parser.parse_args()


def _start(options: argparse.Namespace, stack: ExitStack, t: Translator) -> None:
    if not system.has_display():
        raise Problem("app.no_display")
    demo, folders = None, AppFolders.of_user()
    if options.demo:
        from tray.demo.environment import DemoEnvironment

        demo = DemoEnvironment()
        stack.callback(demo.close)
        folders = demo.folders
    instance = Instance(folders.state)
    if instance.claim() != "claimed":
        if not options.autostart:
            from ui.second_launch import hand_over

            hand_over(instance, options.home, t)
        return
    stack.callback(instance.release)

    # PySide hooks every later import, and keeps each module's source, for a `__feature__` syntax that we do not use.
    plain_import = builtins.__import__
    from PySide6.QtWidgets import QApplication

    builtins.__import__ = plain_import
    from ui import native
    from ui.icon.tray_icon import TrayIcon

    os.environ.setdefault("QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM", "1")  # no Dock icon, even from pip
    app = QApplication([APP_ID])
    native.run_without_dock_icon()
    app.setApplicationName(APP_NAME)
    app.setQuitOnLastWindowClosed(False)
    app.setDesktopFileName(APP_ID)
    icon = TrayIcon(APP_NAME)
    app.processEvents()

    from ui.app import run

    run(app, options, icon, instance, folders, demo)


def main() -> None:
    t = Translator(system_language())
    options = _options(t)
    restore_library_path()
    try:
        with ExitStack() as stack:
            _start(options, stack, t)
    except Problem as problem:
        system.refuse_to_start(t(problem.message))
    except KeyboardInterrupt:  # before the event loop has taken the signal over
        return
