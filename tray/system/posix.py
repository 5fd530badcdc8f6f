"""What Linux and macOS share."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from tray.system.base import System

assert sys.platform != "win32"
import fcntl  # noqa: E402

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


class Posix(System):
    def lock(self, descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def make_private(self, folder: Path) -> None:
        folder.chmod(0o700)

    def is_running(self, pid: int) -> bool:
        try:
            os.kill(pid, 0)
        except OSError as error:
            return not isinstance(error, ProcessLookupError)
        return True

    def stop_on_signals(self, loop: "AbstractEventLoop") -> None:
        for number in self.stop_signals():
            loop.add_signal_handler(number, loop.stop)
