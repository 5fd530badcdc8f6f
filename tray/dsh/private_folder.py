"""A folder that only its owner can read, for the files that hold the bridges' tokens."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tray.storage import make_folder, writing

# The owner, the system and administrators: those that Python's own mode 0o700 names on Windows.
_WINDOWS_READERS = ("S-1-3-4", "S-1-5-18", "S-1-5-32-544")


def make_private_folder(path: Path) -> None:
    """Also closes a folder that exists already. One on a disk with no permissions, such as exFAT, stays open."""
    with writing(path):
        make_folder(path, 0o700)
    with suppress(OSError):
        if sys.platform == "win32":
            _restrict_on_windows(path)
        else:
            path.chmod(0o700)


def _restrict_on_windows(path: Path) -> None:
    """A mode sets no access list on a file there, and none on a new folder before Python 3.11.10 or 3.12.4."""
    icacls = Path(os.environ["SYSTEMROOT"], "System32", "icacls.exe")
    grants = [f"*{reader}:(OI)(CI)F" for reader in _WINDOWS_READERS]
    subprocess.run(
        [icacls, path, "/inheritance:r", "/grant:r", *grants],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
