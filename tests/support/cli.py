"""`dsh-compact` as a user runs it: in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]


class Cli:
    def __init__(self, home, command=(sys.executable, "-m", "tray.cli")):
        self.home, self.command = home, command

    def start(self, *args, env=None):
        return subprocess.Popen(
            [*self.command, *map(str, args)],
            env=os.environ | {"DSH_HOME": str(self.home.path)} | (env or {}),
            cwd=PROJECT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def __call__(self, *args, status=0, env=None):
        return finish(self.start(*args, env=env), status)

    def json(self, command):
        return json.loads(self(command, "--json").stdout)

    def session(self, session_id):
        return next((each for each in self.json("status")["sessions"] if each["id"] == session_id), None)


def finish(process, status=0):
    try:
        stdout, stderr = process.communicate(timeout=120)
    finally:
        process.kill()
    assert "Traceback" not in stderr, stderr
    assert process.returncode == status, f"{process.args} exited {process.returncode}:\n{stdout}{stderr}"
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def next_line(pipe):
    """Reads no further than the line's end, since `finish` would lose whatever was left in the pipe's buffer."""
    return pipe.buffer.raw.readline().decode()
