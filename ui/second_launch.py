"""What a launch does when the app is running already."""

import sys

from tray import APP_ID, APP_NAME
from tray.desktop.instance import Instance
from tray.i18n import Translator
from tray.problems import Problem


def hand_over(instance: Instance, home: str | None, t: Translator) -> None:
    """Opens the running app's popover, on that home if one is named, or exits with the reason why not."""
    try:
        if home and home.strip():
            from tray.dsh.home import home_at

            wanted = home_at(home)
            wanted.require()
            instance.request_show(wanted.path)
        else:
            instance.request_show()
    except Problem as problem:
        _say(t(problem.message), t)
        sys.exit(1)


def _say(reason: str, t: Translator) -> None:
    if sys.stderr:
        print(reason, file=sys.stderr, flush=True)
        if sys.stderr.isatty():
            return
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication, QMessageBox

    from ui.qt_language import apply_language

    app = QApplication([APP_ID])
    app.setDesktopFileName(APP_ID)
    apply_language(t.language)
    box = QMessageBox(QMessageBox.Icon.Information, APP_NAME, reason)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()
