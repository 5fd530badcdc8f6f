"""Copies the bridge into a DSH home and has DSH load it, or undoes that."""

import hashlib
import re
import shutil
from functools import cache
from pathlib import Path
from typing import Literal

from resources import BRIDGE
from tray import __version__
from tray.dsh.home import Home
from tray.storage import locked, read_bytes, write_atomically, writing

Freshness = Literal["absent", "current", "outdated", "newer"]
_RELEASE_FILE = "release.txt"


@cache
def _bundle() -> dict[str, bytes]:
    files = sorted(file for file in BRIDGE.rglob("*") if file.suffix in (".mjs", ".json", ".md"))
    return {file.relative_to(BRIDGE).as_posix(): file.read_bytes() for file in files}


def bridge_hash() -> str:
    """Names the row and the folder: DSH keeps running old code until both change."""
    digest = hashlib.sha256()
    for name, content in _bundle().items():
        digest.update(f"{name}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()[:12]


def _folder_of(home: Home, name: str) -> Path:
    return home.folder / f"bridge-{name}"


def _release_order(release: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", release)[:3]]


def freshness(home: Home) -> Freshness:
    content = read_bytes(home.patch_file)
    if content is None or b"compact-tray-" not in content:
        return "absent"
    # A look at the text spares the app from loading a YAML parser at every start.
    named = re.search(rb"^[^#\n]*\bcompact-tray-([0-9a-f]+)\b", content, re.MULTILINE)
    if not named:
        return "absent"
    folder = _folder_of(home, named[1].decode())
    if named[1].decode() == bridge_hash():
        intact = all(read_bytes(folder / name) == text for name, text in _bundle().items())
        return "current" if intact else "outdated"
    release = (read_bytes(folder / _RELEASE_FILE) or b"").decode(errors="replace")
    return "newer" if _release_order(release) > _release_order(__version__) else "outdated"


def connect(home: Home) -> None:
    """Installs, upgrades or repairs. The patch file is replaced last, and only if the new text is sound."""
    from tray.dsh.patch import installed_hash, with_bridge

    home.require()
    with locked(home.patch_file, home.folder / "patch.lock"):
        old = read_bytes(home.patch_file)
        loaded = installed_hash(home.patch_file, old)
        if loaded and freshness(home) == "newer":
            return
        new = old if loaded == bridge_hash() else with_bridge(home.patch_file, old, bridge_hash())
        folder = _folder_of(home, bridge_hash())
        for name, content in {**_bundle(), _RELEASE_FILE: __version__.encode()}.items():
            if read_bytes(folder / name) != content:
                write_atomically(folder / name, content)
        with writing(home.run_folder):
            home.run_folder.mkdir(mode=0o700, exist_ok=True)
        if new is not None and new != old:
            write_atomically(home.patch_file, new)
        _remove_bridges(home, keep=folder)


def disconnect(home: Home) -> None:
    """The policy and the history stay, for the next connection."""
    from tray.dsh.patch import without_bridge

    if not home.folder.exists() and freshness(home) == "absent":
        return
    with locked(home.patch_file, home.folder / "patch.lock"):
        old = read_bytes(home.patch_file)
        new = without_bridge(home.patch_file, old)
        if new is None:
            with writing(home.patch_file):
                home.patch_file.resolve().unlink(missing_ok=True)
        elif new != old:
            write_atomically(home.patch_file, new)
        _remove_bridges(home, keep=None)


def _remove_bridges(home: Home, keep: Path | None) -> None:
    for folder in home.folder.glob("bridge-*"):
        if folder != keep:
            shutil.rmtree(folder, ignore_errors=True)  # a leftover is never loaded
