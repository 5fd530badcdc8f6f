"""Where the app keeps its own files."""

import os
from pathlib import Path
from typing import NamedTuple

from tray.system import system

FOLDER_VARIABLE = "DSH_COMPACT_DIR"


class AppFolders(NamedTuple):
    config: Path
    logs: Path
    state: Path

    @classmethod
    def inside(cls, folder: Path) -> "AppFolders":
        return cls(folder, folder / "logs", folder / "state")

    @classmethod
    def of_user(cls) -> "AppFolders":
        if chosen := os.environ.get(FOLDER_VARIABLE):
            return cls.inside(Path(chosen).absolute())
        usual = system.user_folders()
        return cls(usual.config, usual.logs, usual.state / "instance")
