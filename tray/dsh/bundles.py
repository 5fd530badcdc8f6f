"""The files of the two plugins that go into a DSH home, and the names of their folders there."""

import hashlib
import json
from pathlib import Path

from resources import BRIDGE, LOCALES, PAGE

Bundle = dict[str, bytes]
"""Contents by relative path."""

# The starts of the keys that the pill uses. It shares all but the first with the app.
_PILL_KEYS = (
    "page_pill.",
    "action.cancel",
    "blocked.",
    "context.",
    "error.",
    "handoff.",
    "put_away.",
    "time.",
    "title.",
    "usage.trigger",
    "usage.used",
    "usage.window",
)


def _files_in(folder: Path) -> Bundle:
    files = sorted(file for file in folder.rglob("*") if file.suffix in (".mjs", ".js", ".json", ".md"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def bridge_files() -> Bundle:
    return _files_in(BRIDGE)


def pill_files() -> Bundle:
    """The pill works while the app is closed, so it takes its sentences along."""
    sentences = {
        language: {
            key: sentence
            for file in sorted((LOCALES / language).glob("*.json"))
            for key, sentence in json.loads(file.read_bytes()).items()
            if key.startswith(_PILL_KEYS)
        }
        for language in ("en", "zh")
    }
    return {**_files_in(PAGE), "sentences.json": json.dumps(sentences, ensure_ascii=False).encode()}


def hash_of(bundle: Bundle) -> str:
    """Names a plugin's row and its folder: DSH keeps running old code until both change."""
    digest = hashlib.sha256()
    for name, content in bundle.items():
        digest.update(f"{name}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()[:12]


def bridge_folder(bundle_hash: str) -> str:
    return f"bridge-{bundle_hash}"


def pill_folder(bundle_hash: str) -> str:
    """It starts as the bridge's does, so that one pattern finds the copies of both."""
    return bridge_folder(f"page-{bundle_hash}")
