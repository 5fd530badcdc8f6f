"""Calls back when any of some files or folders changes, appears or goes."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer

_SETTLE_MS = 40
_FALLBACK_MS = 3000


class FileWatch(QObject):
    def __init__(self, paths: Callable[[], list[Path]], on_change: Callable[[], None]) -> None:
        super().__init__()
        self._paths, self._on_change = paths, on_change
        self._watcher = QFileSystemWatcher(self)
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._fallback = QTimer(self, interval=_FALLBACK_MS)
        for signal in (self._watcher.fileChanged, self._watcher.directoryChanged):
            signal.connect(lambda _: self._settle.isActive() or self._settle.start())
        for timer in (self._settle, self._fallback):
            timer.timeout.connect(self.look)

    def look(self) -> None:
        # A file that was replaced has left the watch, and one that is missing is seen arriving by its folder.
        watched = {*self._watcher.files(), *self._watcher.directories()}
        wanted = {str(path) for path in self._paths() if os.path.exists(path)}  # noqa: PTH110  (it never raises)
        if watched - wanted:
            self._watcher.removePaths(list(watched - wanted))
        if wanted - watched:
            self._watcher.addPaths(list(wanted - watched))
        self._on_change()

    def keep_looking(self, wanted: bool) -> None:
        """For a home that does not exist yet, and for network folders, which report no changes."""
        if wanted != self._fallback.isActive():
            self._fallback.start() if wanted else self._fallback.stop()

    def close(self) -> None:
        self._watcher.blockSignals(True)
        self._settle.stop()
        self._fallback.stop()
