"""One app a user. The lock is the OS's, so a crash leaves nothing that blocks the next start."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout


class Instance:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = FileLock(folder / "app.lock")
        self._knock = folder / "open.request"

    def claim(self) -> bool:
        """False if the app is running already."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(timeout=0)
        except Timeout:
            return False
        except OSError:
            return True  # on a read-only disk, two apps are better than none
        self.take_knock()
        return True

    def release(self) -> None:
        self._lock.release(force=True)

    def knock(self) -> None:
        """Asks the running app, which watches the folder, to open its popover."""
        with suppress(OSError):
            self._knock.touch()

    def take_knock(self) -> bool:
        try:
            self._knock.unlink()
        except OSError:
            return False
        return True
