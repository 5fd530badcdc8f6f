"""No test sees the real home, config, autostart folder, Run key, session bus or DSH."""

import os
import signal
import subprocess
import sys
import uuid

import pytest
from hypothesis import HealthCheck, settings

from tests.support.sandbox import sandbox_environment

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
_REGISTRY_SCRATCH = rf"Software\dsh-compact-tray-tests-{uuid.uuid4().hex}"

# Under nohup, the app and the command line would inherit an ignored SIGHUP. A handler is not inherited.
if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)


def _enter(patch, folder):
    for name in ("DSH_HOME", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "DISPLAY", "WAYLAND_DISPLAY", "APPIMAGE"):
        patch.delenv(name, raising=False)
    for name, value in sandbox_environment(folder).items():
        patch.setenv(name, value)
    patch.setenv("DSH_COMPACT_REGISTRY_ROOT", rf"{_REGISTRY_SCRATCH}\{folder.name}")


@pytest.fixture(scope="session", autouse=True)
def _sandbox_for_shared_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        _enter(patch, tmp_path_factory.mktemp("user"))
        # Each DSH after the first then starts with its code compiled, which saves it a third of the work.
        if "NODE_COMPILE_CACHE" not in os.environ:
            patch.setenv("NODE_COMPILE_CACHE", str(tmp_path_factory.mktemp("compiled")))
        yield
    if sys.platform == "win32":
        subprocess.run(["reg", "delete", rf"HKCU\{_REGISTRY_SCRATCH}", "/f"], capture_output=True, check=False)


@pytest.fixture(autouse=True)
def user_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("user")
    _enter(monkeypatch, folder)
    return folder


@pytest.fixture
def home(tmp_path):
    from tray.dsh.home import Home

    path = tmp_path / "my DSH 主目录"
    path.mkdir()
    return Home(path)


@pytest.fixture(scope="session")
def _session_rig(tmp_path_factory):
    from tests.support.rig import running_rig

    with running_rig(tmp_path_factory.mktemp("dsh")) as rig:
        yield rig


@pytest.fixture
def shared_rig(_session_rig):
    """One DSH for every module that looks only at sessions of its own making, with default settings."""
    _session_rig.forget_settings()
    return _session_rig
