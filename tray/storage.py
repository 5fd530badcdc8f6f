"""Bounded reads, and writes that a crash, a full disk or a second writer cannot tear."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tray.problems import Problem

MAX_FILE_BYTES = 1024 * 1024
_LOCK_SECONDS = 10
_REPLACE_TRIES = 40


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """None for a file that is not there."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > limit:
                raise Problem("file.too_large", path=path, limit=limit // 1024)
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Problem("file.unreadable", path=path, cause=error.strerror) from error


def stamp_of(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Reports an OS error inside the block as a failure to write `path`."""
    try:
        yield
    except OSError as error:
        raise Problem("file.unwritable", path=path, cause=error.strerror or error) from error


def write_atomically(path: Path, content: bytes) -> None:
    target = path.resolve()  # a link into a dotfiles repository stays a link
    scratch = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with scratch.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, scratch)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            _replace(scratch, target)
        finally:
            with suppress(OSError):
                scratch.unlink()


def _replace(source: Path, target: Path) -> None:
    # Windows refuses for as long as a reader, such as DSH or a virus scanner, has the target open.
    for _ in range(_REPLACE_TRIES):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.025)
    source.replace(target)


@contextmanager
def locked(path: Path, lock_file: Path) -> Iterator[None]:
    """Holds off other writers of `path`. The OS frees the lock if this process dies."""
    lock = FileLock(lock_file)
    with writing(path):
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(_LOCK_SECONDS, poll_interval=0.005)
        except Timeout as error:
            raise Problem("file.locked", path=path) from error
    try:
        yield
    finally:
        lock.release()
