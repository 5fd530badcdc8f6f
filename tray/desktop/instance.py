"""One app a user. The lock is the OS's, so a crash leaves nothing that blocks the next start."""

import errno
from contextlib import ExitStack, suppress
from pathlib import Path

from tray.system import system


class Instance:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._held = ExitStack()
        self._request = folder / "open.request"

    def claim(self) -> bool:
        """False if the app is running already."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            file = self._held.enter_context((self.folder / "app.lock").open("ab"))
        except OSError:
            return True  # on a read-only disk, two apps are better than none
        try:
            system.lock(file.fileno())  # not filelock, whose import alone would delay the icon by a tenth
        except OSError as error:
            self.release()
            return error.errno in (errno.ENOLCK, errno.ENOTSUP)  # a disk with no locks
        self.take_show_request()
        return True

    def release(self) -> None:
        self._held.close()

    def request_show(self) -> None:
        """Asks the running app, which watches the folder, to open its popover."""
        system.allow_foreground()
        with suppress(OSError):
            self._request.touch()

    def take_show_request(self) -> bool:
        try:
            self._request.unlink()
        except OSError:
            return False
        return True
