"""Reading a project's folder as the user typed it. The bridge decides which sessions a project covers."""

# pathlib raises for a folder that it may not read, or an unknown `~user`. os.path does not.
# ruff: noqa: PTH110, PTH111, PTH112, PTH117, PTH121
import os
import sys
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import PurePath

from tray.problems import BadValue
from tray.text import well_formed


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).lower()


def _is_same(stored: str, folder: str) -> bool:
    """Whether letter case matters depends on the drive, so the system's habit decides only for a missing folder."""
    stored = os.path.expanduser(stored)
    if not os.path.isabs(stored):
        return False
    try:
        stored = os.path.realpath(stored)
    except ValueError:  # this system cannot spell the name, so it is no folder here
        return False
    if stored == folder or _folded(stored) != _folded(folder):
        return stored == folder
    if os.path.exists(stored) and os.path.exists(folder):
        return os.path.samefile(stored, folder)
    return sys.platform in ("win32", "darwin") and os.path.exists(stored) == os.path.exists(folder)


def find_project(typed: str, stored: Iterable[str]) -> str:
    """The key of this folder in policy.json. A stored project is found even when its folder has gone."""
    stored = list(stored)
    if typed in stored:
        return typed
    if typed.strip() and typed == well_formed(typed):  # an empty name would be read as the current folder
        folder = os.path.realpath(os.path.expanduser(typed))
        if known := next((each for each in stored if _is_same(each, folder)), None):
            return known
        if os.path.isdir(folder):
            return folder
    raise BadValue("project.not_folder", path=typed)


def nearest_holding(folder: PurePath, names: Collection[str]) -> list[str]:
    """The names of this folder, or else of the nearest one above it. A root or the user's home holds too much."""
    real = PurePath(os.path.realpath(folder))
    above = (each for each in real.parents if each != each.parent and not _is_same("~", str(each)))
    matches = ([name for name in names if _is_same(name, str(each))] for each in (real, *above))
    return next(filter(None, matches), [])


def has_gone(project: str) -> bool:
    folder = os.path.expanduser(project)
    return not (os.path.isabs(folder) and os.path.isdir(folder))


def expanded(folder: str) -> PurePath:
    return PurePath(os.path.expanduser(folder))


def path_within(folder: str, project: str) -> PurePath | None:
    """Compares the names alone and reads no disk, so labels may call it. None if the folder is outside the project."""
    inner, outer = expanded(folder), expanded(project)
    return inner.relative_to(outer) if inner.is_relative_to(outer) else None
