"""What every package says about the app, and where a build puts its files."""

import platform
import sys
import tomllib
from pathlib import Path

from tray import APP_ID, __version__

PACKAGING = Path(__file__).parent
PROJECT = PACKAGING.parent
DIST = PROJECT / "dist"
_PYPROJECT = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
METADATA = _PYPROJECT["project"]
PACKAGE_DATA: list[str] = _PYPROJECT["tool"]["setuptools"]["package-data"]["resources"]
SUMMARY: str = METADATA["description"]
PUBLISHER = "The DSH Compact Tray contributors"
CLI_NAME = "dsh-compact"
NOTICES_NAME = "LICENSES.txt"
THIS_SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)


def build_folder(system: str) -> Path:
    return PROJECT / "build" / system


def bundle_folder(system: str) -> Path:
    return build_folder(system) / APP_ID


def release_file(system: str, ending: str) -> Path:
    machine = platform.machine().lower().replace("amd64", "x86_64")
    return DIST / f"{APP_ID}-{__version__}-{system}-{machine}{ending}"


def size_of(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())
