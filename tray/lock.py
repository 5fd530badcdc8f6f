"""The lock that a writer of a shared file takes. The bridge takes the same one, in storage/lock.mjs.

Node cannot take the system's locks, so this one is made of plain files. A writer leaves a claim, which is an empty
file that is named after its process. It holds the lock if it then finds no other claim, and otherwise takes its own
back and tries again. No name is ever used twice, so anyone may remove the claim of a process that has crashed.
"""

import os
import random
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tray.problems import Problem
from tray.storage import make_folder, writing
from tray.system import system

_WAIT_SECONDS = 10
# No write takes this long, so an older claim was left by a crash, and its pid now belongs to another process.
_STALE_SECONDS = 30


def _is_live(claim: Path, pid: int) -> bool:
    """Removes a claim that is not."""
    try:
        if system.is_running(pid) and abs(time.time() - claim.stat().st_mtime) < _STALE_SECONDS:
            return True
        claim.unlink()
    except OSError:
        pass  # the claim has just been removed, or is dead and cannot be
    return False


def _has_rival(own: Path, lock: Path) -> bool:
    pattern = re.compile(rf"{re.escape(lock.name)}\.(\d{{1,9}})-[0-9a-f]+")
    claims = ((each, pattern.fullmatch(each.name)) for each in lock.parent.iterdir() if each != own)
    return any(_is_live(claim, int(name[1])) for claim, name in claims if name)


@contextmanager
def _claim(lock: Path) -> Iterator[Path]:
    claim = lock.with_name(f"{lock.name}.{os.getpid()}-{os.urandom(6).hex()}")
    claim.touch()
    try:
        yield claim
    finally:
        with suppress(OSError):  # a claim that stays goes stale
            claim.unlink()


@contextmanager
def locked(path: Path, lock: Path) -> Iterator[None]:
    """Holds off other writers of `path`. The name of each claim starts with `lock`."""
    deadline = time.monotonic() + _WAIT_SECONDS
    with writing(path):
        make_folder(lock.parent)
        while time.monotonic() < deadline:
            with _claim(lock) as own:
                if not _has_rival(own, lock):
                    yield
                    return
            time.sleep(random.uniform(0.002, 0.02))  # two writers must not keep trying at the same moment
    raise Problem("file.locked", path=path)
