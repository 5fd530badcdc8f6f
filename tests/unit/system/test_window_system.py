"""ui/native.py on the real window system. Each test is a process of its own, since the others' Qt is offscreen."""

import os
import subprocess
import sys

import pytest

from tests.support.cli import PROJECT

START = """
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget
from ui import native
app = QApplication([])
window = QWidget(None, Qt.WindowType.Tool | Qt.WindowType.FramelessWindowHint)
"""


def printed_by(script, plugin):
    env = os.environ | {"QT_QPA_PLATFORM": plugin, "QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM": "1"}
    command = sys.executable, "-c", START + script
    return subprocess.check_output(command, env=env, cwd=PROJECT, text=True, timeout=60).split()


@pytest.mark.skipif(sys.platform != "darwin", reason="needs macOS")
def test_appkit_takes_each_call():
    script = """
from rubicon.objc import NSInteger, ObjCClass, ObjCInstance, objc_id, send_message
from tray.system import system
native.run_without_dock_icon()
native.never_activate(window)
native.on_reopen(app.quit)
window.show()
print(send_message(ObjCClass("NSApplication").sharedApplication, "activationPolicy", restype=NSInteger))
print(ObjCInstance(objc_id(window.winId())).window.styleMask & 128, system.is_menu_click())
"""
    assert printed_by(script, "cocoa") == ["1", "128", "False"]


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
def test_a_window_of_a_background_process_gets_the_keyboard():
    script = """
import ctypes
window.show()
native.activate(window)
QTimer.singleShot(500, app.quit)
QTimer.singleShot(400, lambda: print(ctypes.windll.user32.GetForegroundWindow() == window.winId()))
app.exec()
"""
    assert printed_by(script, "windows") == ["True"]
