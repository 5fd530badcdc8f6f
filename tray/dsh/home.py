"""Finding a DSH home, and naming the files in it."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tray.problems import Problem
from tray.settings.document import parse_json
from tray.storage import read_bytes
from tray.system import system


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def patch_file(self) -> Path:
        return self.path / "cordis.patch.yml"

    @property
    def folder(self) -> Path:
        return self.path / "compact-tray"

    @property
    def policy_file(self) -> Path:
        return self.folder / "policy.json"

    @property
    def run_folder(self) -> Path:
        return self.folder / "run"

    def exists(self) -> bool:
        return os.path.isdir(self.path)  # noqa: PTH112  (Path.is_dir raises where access is denied)

    def require(self) -> None:
        if not self.exists():
            raise Problem("home.missing", path=self.path)


def home_at(text: str) -> Home:
    return Home(Path(os.path.abspath(os.path.expanduser(text))))  # noqa: PTH100, PTH111  (as DSH resolves it)


def _desktop_choice() -> list[Home]:
    state = system.electron_app_data() / "DSH Desktop" / "data-directory" / "state.json"
    with suppress(Problem):  # another program's file, and only one clue among several
        active = parse_json(state, read_bytes(state) or b"").get("activeHome")
        if isinstance(active, str) and active.strip():
            return [home_at(active)]
    return []


def known_homes() -> list[Home]:
    """The homes that exist on this computer, likeliest first."""
    named = os.environ.get("DSH_HOME", "")
    candidates = [
        *([home_at(named)] if named.strip() else []),
        *_desktop_choice(),
        home_at("~/.dsh"),
        Home(system.electron_app_data() / "dsh-desktop" / "harness"),
    ]
    return [home for home in dict.fromkeys(candidates) if home.exists()]


def find_home(given: str | None, chosen: str | None) -> Home:
    """A home that was asked for is never swapped for another, even if it is missing."""
    for text in (given, chosen, os.environ.get("DSH_HOME")):
        if text and text.strip():
            return home_at(text)
    return next(iter(known_homes()), home_at("~/.dsh"))
