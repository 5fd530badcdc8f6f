"""Copies the bridge, and the pill for DSH's page, into a DSH home and has DSH load them, or undoes that."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Literal

from tray import __version__
from tray.dsh.bundles import Bundle, bridge_files, bridge_folder, hash_of, pill_files, pill_folder
from tray.dsh.home import Home
from tray.i18n import Message, message
from tray.lock import locked
from tray.problems import cause_of
from tray.storage import make_folder, read_bytes, require_writable, write_atomically, writing
from tray.system import system

Freshness = Literal["absent", "current", "outdated", "newer"]
_RELEASE_FILE = "release.txt"

_bundle = cache(bridge_files)
_pill_bundle = cache(pill_files)


def bridge_hash() -> str:
    return hash_of(_bundle())


def pill_hash() -> str:
    return hash_of(_pill_bundle())


def _release_order(release: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", release)[:3]]


def _named_hashes(home: Home) -> tuple[str | None, str | None]:
    """The bridge's and the pill's. A look at the text spares the app from loading a YAML parser at every start."""
    text = re.sub(r"#.*", "", (read_bytes(home.patch_file) or b"").decode(errors="replace"))
    hashes = re.findall(r"\bcompact-tray-([0-9a-f]+)\b", text)
    pills = [each for each in hashes if pill_folder(each) in text]
    return next((each for each in hashes if each not in pills), None), next(iter(pills), None)


def _is_intact(folder: Path, bundle: Bundle) -> bool:
    return all(read_bytes(folder / name) == content for name, content in bundle.items())


def has_page_pill(home: Home) -> bool:
    return _named_hashes(home)[1] is not None


def freshness(home: Home) -> Freshness:
    """An older or damaged pill makes the whole outdated."""
    bridge, pill = _named_hashes(home)
    if bridge is None:
        return "absent"
    folder = home.folder / bridge_folder(bridge)
    pill_is_ours = pill is None or pill == pill_hash()
    if bridge == bridge_hash() and pill_is_ours:
        pill_is_intact = pill is None or _is_intact(home.folder / pill_folder(pill), _pill_bundle())
        return "current" if pill_is_intact and _is_intact(folder, _bundle()) else "outdated"
    release = (read_bytes(folder / _RELEASE_FILE) or b"").decode(errors="replace")
    return "newer" if _release_order(release) > _release_order(__version__) else "outdated"


def connect(home: Home, page_pill: bool | None = None) -> Message | None:
    """Installs, upgrades or repairs, and may return a warning. A `page_pill` of None leaves the pill as it is."""
    home.require()
    return _install(home, page_pill, upgrade=True)


def set_page_pill(home: Home, on: bool) -> None:
    """The bridge keeps running, whichever it is. A home that is not connected is left alone."""
    if any(_named_hashes(home)):
        _install(home, on, upgrade=False)


def _install(home: Home, page_pill: bool | None, *, upgrade: bool) -> Message | None:
    """The patch file is replaced last, and only if the new text is sound."""
    from tray.dsh.patch import installed_hashes, with_bridge, without_bridge

    with locked(home.patch_file, home.folder / "patch.lock"):
        old = read_bytes(home.patch_file)
        loaded = old_bridge, old_pill = installed_hashes(home.patch_file, old)
        is_newer = old_bridge is not None and freshness(home) == "newer"
        upgrade = upgrade and not is_newer
        bridge = bridge_hash() if upgrade else old_bridge
        pill = None
        if bridge and (old_pill if page_pill is None else page_pill):
            pill = old_pill if is_newer and old_pill else pill_hash()

        if (bridge, pill) == loaded:
            new = old
        else:
            new = with_bridge(home.patch_file, old, bridge, pill) if bridge else without_bridge(home.patch_file, old)
        if upgrade:
            _copy(home.folder / bridge_folder(bridge_hash()), {**_bundle(), _RELEASE_FILE: __version__.encode()})
        warning = _make_private_folders(home) if upgrade else message("bridge.newer") if is_newer else None
        if pill == pill_hash():
            _copy(home.folder / pill_folder(pill_hash()), _pill_bundle())
        _replace_patch_file(home, old, new)
        _remove_copies(home, keep=[bridge and bridge_folder(bridge), pill and pill_folder(pill)])
    return warning


def _make_private_folders(home: Home) -> Message | None:
    """They hold the bridges' tokens and edited summaries. A disk with no permissions must not stop the connection."""
    warning = None
    for folder in (home.run_folder, home.folder / "drafts"):
        with writing(folder):
            make_folder(folder, 0o700)
        try:
            system.make_private(folder)
        except OSError as error:
            warning = warning or message("file.not_private", path=folder, cause=cause_of(error))
    return warning


def disconnect(home: Home) -> None:
    """The policy, the history and edited summaries stay, for the next connection."""
    from tray.dsh.patch import without_bridge

    if not home.folder.exists() and not any(_named_hashes(home)):
        return
    with locked(home.patch_file, home.folder / "patch.lock"):
        old = read_bytes(home.patch_file)
        _replace_patch_file(home, old, without_bridge(home.patch_file, old))
        _remove_copies(home, keep=[])


@contextmanager
def touched(home: Home) -> Iterator[None]:
    """Inside the block the patch file means the same but differs by a line break, so that DSH reads it again."""
    lock = home.folder / "patch.lock"
    with locked(home.patch_file, lock):
        old = read_bytes(home.patch_file)
        new = (b"[]" if old is None else old) + b"\n"
        _replace_patch_file(home, old, new)
    try:
        yield
    finally:
        with locked(home.patch_file, lock):
            if read_bytes(home.patch_file) == new:
                _replace_patch_file(home, new, old)


def _copy(folder: Path, bundle: Bundle) -> None:
    for name, content in bundle.items():
        if read_bytes(folder / name) != content:
            write_atomically(folder / name, content)


def _replace_patch_file(home: Home, old: bytes | None, new: bytes | None) -> None:
    if new is None:
        require_writable(home.patch_file)
        with writing(home.patch_file):
            home.patch_file.resolve().unlink(missing_ok=True)
    elif new != old:
        write_atomically(home.patch_file, new)


def _remove_copies(home: Home, keep: list[str | None]) -> None:
    for folder in home.folder.glob(bridge_folder("*")):
        if folder.name not in keep:
            shutil.rmtree(folder, ignore_errors=True)  # a leftover is never loaded
