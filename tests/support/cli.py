"""`dsh-compact` as a user runs it. Most calls stay in the test's process, which saves the start of Python."""

import contextlib
import gettext
import io
import json
import logging
import os
import subprocess
import sys
import threading
from concurrent.futures import Future
from pathlib import Path
from unittest import mock

from tray.cli import main as entry

PROJECT = Path(__file__).parents[2]
_FROM_SOURCE = (sys.executable, "-m", "tray.cli")
_SECONDS = 120


class Cli:
    def __init__(self, home, command=_FROM_SOURCE):
        self.home, self.command = home, command

    def start(self, *args, env=None, cwd=PROJECT):
        """A real process, which runs beside the test and can be sent a signal."""
        return subprocess.Popen(
            [*self.command, *map(str, args)],
            env=os.environ | self._environment(env),
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def __call__(self, *args, status=0, env=None, cwd=PROJECT):
        """Any variable but LANGUAGE may act at a process's start, and two threads cannot share one set of streams."""
        is_plain = self.command == _FROM_SOURCE and set(env or ()) <= {"LANGUAGE"}
        if is_plain and threading.current_thread() is threading.main_thread():
            return _checked(_call_here([*map(str, args)], self._environment(env), cwd), status)
        return finish(self.start(*args, env=env, cwd=cwd), status)

    def json(self, *args):
        return json.loads(self(*args, "--json").stdout)

    def session(self, session_id):
        return next((each for each in self.json("status")["sessions"] if each["id"] == session_id), None)

    def _environment(self, env):
        return {"DSH_HOME": str(self.home.path)} | (env or {})


def _call_here(args, environment, cwd):
    """The command has a thread of its own, because the test's thread may have a running event loop."""
    stdout, stderr = io.StringIO(), io.StringIO()
    status = Future()

    def run():
        try:
            entry.main()
        except SystemExit as end:
            status.set_result(end.code or 0)
        except BaseException as error:
            status.set_exception(error)

    with (
        contextlib.chdir(cwd),
        mock.patch.dict(os.environ, environment),
        mock.patch.multiple(sys, argv=["dsh-compact", *args], stdin=_no_input(), stdout=stdout, stderr=stderr),
        mock.patch.multiple(gettext, dgettext=gettext.dgettext, dngettext=gettext.dngettext),
        mock.patch.multiple(entry, _cancel_on_signals=lambda: None, start_logging=lambda folder: None),
        # A real process prints what asyncio logs, such as the failure of a task that nobody awaited.
        mock.patch.object(logging.getLogger("asyncio"), "handlers", [logging.StreamHandler(stderr)]),
    ):
        threading.Thread(target=run, daemon=True).start()
        return subprocess.CompletedProcess(args, status.result(_SECONDS), stdout.getvalue(), stderr.getvalue())


def _no_input():
    return io.TextIOWrapper(io.BytesIO(), encoding="utf-8")


def _checked(done, status):
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, f"{done.args} exited {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def finish(process, status=0):
    try:
        stdout, stderr = process.communicate(timeout=_SECONDS)
    finally:
        process.kill()
    return _checked(subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr), status)


def terminate(process):
    """Ends a command as a service manager does. Windows can only kill it, which gives the status 1."""
    process.terminate()
    return finish(process, int(sys.platform == "win32"))


def next_line(pipe):
    """Reads no further than the line's end, since `finish` would lose whatever was left in the pipe's buffer."""
    return pipe.buffer.raw.readline().decode()
