"""A LaunchAgent. It has no `KeepAlive`, with which Quit would restart the app."""

import plistlib
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from tray import APP_ID
from tray.desktop.autostart.entry import Entry
from tray.problems import Problem
from tray.storage import read_bytes, write_atomically, writing

LABEL = f"app.{APP_ID}"


def _launchctl(verb: str, suffix: str) -> str:
    domain = f"gui/{Path.home().stat().st_uid}{suffix}"
    return subprocess.run(["/bin/launchctl", verb, domain], capture_output=True, text=True, check=False).stdout


class LaunchAgent:
    def __init__(self, launchctl: Callable[[str, str], str] = _launchctl) -> None:
        self.path = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
        self._launchctl = launchctl

    def read(self) -> Entry | None:
        agent = self._agent()
        if not agent:
            return None
        overridden = re.search(rf'"{re.escape(LABEL)}" => (disabled|true)', self._launchctl("print-disabled", ""))
        return Entry(agent["ProgramArguments"], not (agent.get("Disabled") or overridden))

    def enable(self, command: list[str]) -> None:
        agent = {
            "Label": LABEL,
            "ProgramArguments": command,
            "RunAtLoad": True,
            "ProcessType": "Interactive",
            "AssociatedBundleIdentifiers": [LABEL],
        }
        write_atomically(self.path, plistlib.dumps(agent))
        self._launchctl("enable", f"/{LABEL}")

    def point_at(self, command: list[str]) -> None:
        write_atomically(self.path, plistlib.dumps(self._agent() | {"ProgramArguments": command}))

    def remove(self) -> None:
        with writing(self.path):
            self.path.unlink(missing_ok=True)

    def _agent(self) -> dict[str, Any]:
        content = read_bytes(self.path)
        if content is None:
            return {}
        try:
            agent = plistlib.loads(content)
        except (ValueError, ExpatError) as error:
            raise Problem("file.unreadable", path=self.path, cause=error) from error
        if not (isinstance(agent, dict) and isinstance(agent.get("ProgramArguments"), list)):
            raise Problem("file.unreadable", path=self.path, cause="no ProgramArguments")
        return agent
