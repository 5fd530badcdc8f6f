"""Starts Qt as the app does: with no import hook left by PySide, and with the same small cache of pictures."""

import builtins

_plain_import = builtins.__import__
from PySide6.QtWidgets import QApplication  # noqa: E402

builtins.__import__ = _plain_import
from PySide6.QtGui import QPixmapCache  # noqa: E402

app = QApplication([])
app.setQuitOnLastWindowClosed(False)
QPixmapCache.setCacheLimit(512)
