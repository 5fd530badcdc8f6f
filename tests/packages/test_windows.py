"""The zip and the installer. They change the user's registry and Start menu, so they need a Windows to throw away."""

import ctypes
import os
import subprocess
import sys
import zipfile
from contextlib import contextmanager, suppress

import pytest

from tests.support.cli import Cli
from tray import APP_ID, APP_NAME, __version__
from tray.demo.harness import wait_for
from tray.desktop.autostart import Autostart

if sys.platform != "win32" or not os.environ.get("DISPOSABLE_WINDOWS"):
    pytest.skip("needs Windows or Wine, with DISPOSABLE_WINDOWS=1", allow_module_level=True)

import winreg

import pefile

APP, CLI = f"{APP_ID}.exe", "dsh-compact.exe"
MODEL_ID_KEY = rf"Software\Classes\AppUserModelId\{APP_NAME}"
UNINSTALL_KEY = rf"Software\Microsoft\Windows\CurrentVersion\Uninstall\{APP_ID}"


def registered(key, name):
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
        return winreg.QueryValueEx(opened, name)[0]
    return None


def bare_environment():
    return {"PATH": "", "PYTHONPATH": "", "WINEPATH": "", "QT_QPA_PLATFORM": "windows"}


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, env=os.environ | bare_environment(), cwd=os.environ["HOME"], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until_answering(folder, user_folder):
    """The app is whole once it takes the knock of a second launch."""
    wait_for((user_folder / "app" / "logs" / "app.log").exists, "the app to start")
    with running(folder / APP) as second:
        assert second.wait(60) == 0
    wait_for(lambda: not (user_folder / "app" / "state" / "open.request").exists(), "the app to answer")


@pytest.fixture(scope="module")
def unzipped(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip") / "my 应用"
    with zipfile.ZipFile(release("windows", ".zip")) as archive:
        archive.extractall(folder)
    return folder / APP_ID


@pytest.mark.parametrize(("name", "subsystem"), [(APP, "GUI"), (CLI, "CUI")])
def test_each_program_has_the_version_and_only_the_command_line_a_console(unzipped, name, subsystem):
    program = pefile.PE(data=(unzipped / name).read_bytes())
    assert pefile.SUBSYSTEM_TYPE[program.OPTIONAL_HEADER.Subsystem] == f"IMAGE_SUBSYSTEM_WINDOWS_{subsystem}"
    assert program.FileInfo[0][0].StringTable[0].entries[b"ProductVersion"].decode() == __version__


def test_the_command_line_speaks_chinese_into_a_pipe(unzipped, home):
    cli = Cli(home, [unzipped / CLI])
    cli("config", "language", "zh")
    assert str(home.path) in cli("connect", env=bare_environment()).stdout
    assert "自动压缩 40%" in cli("set", "40%", env=bare_environment()).stdout


def test_the_app_starts_and_a_crash_leaves_no_lock(unzipped, user_folder):
    log = user_folder / "app" / "logs" / "app.log"
    for _ in range(2):
        log.unlink(missing_ok=True)
        with running(unzipped / APP) as app:
            wait_until_answering(unzipped, user_folder)
            assert (app.poll(), "ERROR" in log.read_text()) == (None, False)


def test_the_demo_says_in_a_window_how_to_get_it(unzipped):
    user32, text = ctypes.windll.user32, ctypes.create_unicode_buffer(500)
    # As Explorer starts it: with no standard streams.
    no_streams = subprocess.STARTUPINFO(dwFlags=subprocess.STARTF_USESTDHANDLES, hStdInput=0, hStdOutput=0, hStdError=0)
    with running(unzipped / APP, "--demo", startupinfo=no_streams):
        dialog = wait_for(lambda: user32.FindWindowW("#32770", APP_NAME), "the message")
        wait_for(lambda: user32.GetDlgItemTextW(dialog, 0xFFFF, text, len(text)), "its text")
    assert 'install ".[demo]"' in text.value


def test_install_upgrade_and_uninstall_under_a_running_app(release, unzipped, home, tmp_path, user_folder, monkeypatch):
    monkeypatch.delenv("DSH_COMPACT_REGISTRY_ROOT")
    monkeypatch.setenv("DSH_HOME", str(home.path))
    folder, setup = tmp_path / "程序 folder", release("windows", "-setup.exe")
    cli = Cli(home, [folder / CLI])

    subprocess.run(f'"{setup}" /S /D={folder}', check=True)  # NSIS takes the folder last and unquoted
    assert (registered(UNINSTALL_KEY, "DisplayVersion"), registered(MODEL_ID_KEY, "DisplayName")) == (
        __version__,
        APP_NAME,
    )
    assert os.path.isfile(registered(MODEL_ID_KEY, "IconUri"))  # noqa: PTH113
    cli("connect")
    cli("config", "autostart", "true")
    leftover, users_own = folder / "_internal" / "of-an-old-version.dll", folder / "mine.txt"
    leftover.touch()
    users_own.touch()

    with running(folder / APP) as app, running(unzipped / CLI, "watch", stdout=subprocess.DEVNULL) as other_copy:
        wait_until_answering(folder, user_folder)
        subprocess.run([setup, "/S"], check=True)
        assert (app.poll() is None, other_copy.poll() is None) == (False, True)
    assert (leftover.exists(), home.patch_file.exists(), Autostart().is_on()) == (False, True, True)

    (user_folder / "app" / "logs" / "app.log").unlink()
    with running(folder / APP) as app:
        wait_until_answering(folder, user_folder)
        subprocess.run(registered(UNINSTALL_KEY, "QuietUninstallString"), check=True)
        # The uninstaller hands over to a copy of itself, and returns at once.
        wait_for(lambda: list(folder.iterdir()) == [users_own], "the files to go")
        assert app.poll() is not None
    assert (home.patch_file.exists(), Autostart().is_on()) == (False, False)
    assert (registered(UNINSTALL_KEY, "DisplayName"), registered(MODEL_ID_KEY, "DisplayName")) == (None, None)
