"""Where the app keeps its own files."""

import os
from pathlib import Path
from typing import NamedTuple

import platformdirs

from tray import APP_ID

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
        usual = platformdirs.PlatformDirs(APP_ID, appauthor=False)
        return cls(usual.user_config_path, usual.user_log_path, usual.user_state_path / "instance")
