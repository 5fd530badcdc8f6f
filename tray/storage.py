"""Bounded reads, and writes that a crash or a full disk cannot tear."""

import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tray.i18n import Message, message
from tray.problems import Problem, cause_of

MAX_FILE_BYTES = 1024 * 1024
_REPLACE_TRIES = 40


class Unreadable(Problem):
    """Says nothing of the file's content, and may pass while the file stays the same."""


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
        raise Unreadable("file.unreadable", path=path, cause=cause_of(error)) from error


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
        raise Problem("file.unwritable", path=path, cause=cause_of(error)) from error


def require_writable(path: Path) -> None:
    """A rename would replace a read-only file, and so would root, but its owner meant it to stay."""
    with writing(path):
        if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
            raise Problem("file.read_only", path=path)


def copy_owner(source: Path, path: Path) -> None:
    """Under `sudo`, a file left to root would lock the user and their DSH out."""
    if sys.platform != "win32" and os.geteuid() == 0:
        wanted, present = source.stat(), path.lstat()
        if (wanted.st_uid, wanted.st_gid) != (present.st_uid, present.st_gid):
            os.lchown(path, wanted.st_uid, wanted.st_gid)


def make_folder(path: Path, mode: int = 0o777) -> None:
    """Each new folder belongs to the owner of the one that it is made in."""
    if not path.is_dir():
        if path.parent != path:
            make_folder(path.parent)
        path.mkdir(mode, exist_ok=True)
        copy_owner(path.parent, path)


def write_atomically(path: Path, content: bytes, *, only_if: Callable[[], bool] = lambda: True) -> bool:
    """The file keeps its mode and owner. A new one belongs to its folder's owner.

    `only_if` is asked at the last moment. If it says no, the file is left alone and the result is False.
    """
    require_writable(path)
    target = Path(os.path.realpath(path))  # a link into a dotfiles repository stays a link
    scratch = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with writing(path):
        make_folder(target.parent)
        try:
            with scratch.open("wb") as file:
                _copy_permissions(target, scratch)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            return _replace(scratch, target, only_if)
        finally:
            with suppress(OSError):
                scratch.unlink()


def _copy_permissions(target: Path, scratch: Path) -> None:
    if not target.exists():
        copy_owner(target.parent, scratch)
        return
    shutil.copymode(target, scratch)
    copy_owner(target, scratch)
    if scratch.stat().st_uid != target.stat().st_uid:  # only root can give a file to another user
        raise Problem("file.other_owner", path=target)


def _replace(source: Path, target: Path, only_if: Callable[[], bool]) -> bool:
    tries = 0
    while only_if():
        try:
            source.replace(target)
        except PermissionError:
            # Windows refuses for as long as a reader, such as DSH or a virus scanner, has the target open.
            if (tries := tries + 1) > _REPLACE_TRIES:
                raise
            time.sleep(0.025)
        else:
            return True
    return False


def why_unwritable(folder: Path) -> Message | str | None:
    """Tries it, since neither a mode nor the free space tells of quotas, ACLs or read-only mounts."""
    probe = folder / f".probe.{os.getpid()}.tmp"
    try:
        if sys.platform != "win32" and not folder.stat().st_mode & stat.S_IWUSR:  # root could write, and DSH not
            return message("os.denied")
        probe.write_bytes(bytes(4096))
    except OSError as error:
        return cause_of(error)
    finally:
        with suppress(OSError):
            probe.unlink()
    return None
