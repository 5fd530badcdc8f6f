"""The app as a process of its own, on a private X desktop, driven by xdotool."""

import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.desktop import Desktop
from tests.support.fixtures import *  # noqa: F403


@pytest.fixture
def open_desktop(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("needs an X server")
    folder = Path(tempfile.mkdtemp(prefix="desktop-"))  # short, because the path of a socket is limited
    monkeypatch.setenv("DSH_COMPACT_DIR", str(folder / "app"))  # the command line shares the app's preferences
    opened = []

    def open_one(**options):
        opened.append(Desktop(folder, **options))
        return opened[0]

    yield open_one
    for desktop in opened:
        desktop.close()
    logs = "".join(path.read_text(errors="replace") for path in folder.glob("**/app.log"))
    shutil.rmtree(folder)
    assert "Traceback" not in logs
    assert " ERROR " not in logs


@pytest.fixture
def desktop(open_desktop):
    return open_desktop()
