"""One app a user. The lock is the OS's, so a crash leaves nothing that blocks the next start."""

import errno
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from tray.system import system


class ShowRequest(NamedTuple):
    home: str | None
    """The second launch's `--home`."""


class Instance:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._held = ExitStack()
        self._request = folder / "open.request"

    def claim(self) -> Literal["claimed", "running"]:
        if not self._lock():
            return "running"
        self.take_show_request()
        return "claimed"

    def _lock(self) -> bool:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            file = self._held.enter_context((self.folder / "app.lock").open("ab"))
        except OSError:
            return True  # on a read-only disk, two apps are better than none
        try:
            system.lock(file.fileno())
        except OSError as error:
            self.release()
            return error.errno in (errno.ENOLCK, errno.ENOTSUP)  # a disk with no locks
        return True

    def release(self) -> None:
        self._held.close()

    def request_show(self, home: Path | None = None) -> None:
        """Asks the running app, which watches the folder, to open its popover."""
        system.allow_foreground()
        written = self._request.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            written.write_bytes(os.fsencode(home or ""))
            written.replace(self._request)

    def take_show_request(self) -> ShowRequest | None:
        try:
            home = os.fsdecode(self._request.read_bytes())
            self._request.unlink()
        except OSError:
            return None
        return ShowRequest(home or None)
