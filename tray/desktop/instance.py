"""One app a user. The lock is the OS's, so a crash leaves nothing that blocks the next start."""

import errno
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

# Not through filelock: the icon waits for this lock, and that import alone is a tenth of the wait.
if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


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
            _lock(file.fileno())
        except OSError as error:
            self.release()
            return error.errno in (errno.ENOLCK, errno.ENOTSUP)  # a disk with no locks
        self.take_show_request()
        return True

    def release(self) -> None:
        self._held.close()

    def request_show(self) -> None:
        """Asks the running app, which watches the folder, to open its popover."""
        with suppress(OSError):
            self._request.touch()

    def take_show_request(self) -> bool:
        try:
            self._request.unlink()
        except OSError:
            return False
        return True
