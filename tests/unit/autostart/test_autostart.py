"""What every back end must do."""

import os
import sys
import sysconfig

import pytest

from tests.support.cli import Cli
from tray.desktop.autostart import Autostart
from tray.desktop.launch import restore_library_path, tray_command
from tray.dsh.home import Home

NAMES = ["My Apps", "it's 100% %u %%", "程序 (新)", "a&b;$HOME`x`#~"]
if sys.platform != "win32":
    NAMES += ['say "hi"', "back\\slash\\", "new\nline\ttab"]


def at_login(program, home):
    return [program, "--autostart", "--home", str(home.path)]


def new_home(path):
    path.mkdir()
    return Home(path)


def test_on_and_off(system, install, home):
    install()
    autostart, states = Autostart(system.backend), []
    for on in (False, True, True, False):
        autostart.switch(on, home)
        states.append(autostart.is_on())
    assert (states, system.backend.read()) == ([False, True, True, False], None)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kind", ["frozen", "pip", "appimage"])
def test_a_login_starts_this_copy_quietly_in_the_chosen_home(system, install, user_folder, kind, name):
    program, home = install(name, kind), new_home(user_folder / f"home {name}")
    Autostart(system.backend).switch(True, home)
    assert system.command_at_login() == system.backend.read().command == at_login(program, home)


def test_a_home_that_does_not_exist_yet_is_left_to_be_found(system, install, user_folder):
    program = install()
    Autostart(system.backend).switch(True, Home(user_folder / ".dsh"))
    assert system.command_at_login() == [program, "--autostart"]


def test_a_disable_in_the_os_shows_and_the_switch_undoes_it(system, install, home):
    install()
    autostart = Autostart(system.backend)
    autostart.switch(True, home)
    system.switch_off()
    assert not autostart.is_on()
    autostart.switch(True, home)
    assert autostart.is_on()


def test_a_moved_app_repairs_the_entry_and_keeps_the_home(system, install, home):
    install("old 100%")
    Autostart(system.backend).switch(True, home)
    moved = install("新 place")
    Autostart(system.backend).repair()
    assert system.command_at_login() == at_login(moved, home)


def test_the_entry_follows_a_newly_chosen_home(system, install, home, user_folder):
    program, other = install(), new_home(user_folder / "other")
    Autostart(system.backend).switch(True, home)
    Autostart(system.backend).follow(other)
    assert system.command_at_login() == at_login(program, other)


def test_neither_a_move_nor_a_new_home_switches_it_on(system, install, home, user_folder):
    install()
    autostart, other = Autostart(system.backend), new_home(user_folder / "other")
    autostart.repair()
    autostart.follow(other)
    assert system.backend.read() is None

    autostart.switch(True, home)
    system.switch_off()
    moved = install("moved")
    autostart.repair()
    autostart.follow(other)
    assert system.backend.read() == (at_login(moved, other), False)


@pytest.mark.skipif(sys.platform == "darwin", reason="it would reach the user's launchd")
def test_from_the_command_line(home):
    cli = Cli(home)
    assert cli("config", "autostart").stdout == "false\n"
    assert cli("config", "autostart", "true").stdout == "true\n"
    assert Autostart().is_on()
    assert cli("config", "autostart", "false").stdout == "false\n"
    assert not Autostart().is_on()


def test_the_appimage_of_a_terminal_is_not_taken_for_ours(install, user_folder, monkeypatch):
    program = install("tools-of-mine", "frozen")
    monkeypatch.setenv("APPIMAGE", str(user_folder / "Terminal.AppImage"))
    monkeypatch.setenv("APPDIR", str(user_folder / "tools"))
    assert tray_command() == [program]


def test_with_no_launcher_it_is_python_with_no_console(user_folder, monkeypatch):
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(user_folder))
    monkeypatch.setattr(sys, "argv", [str(user_folder / "__main__.py")])
    monkeypatch.setattr(sys, "executable", str(user_folder / "python.exe"))
    (user_folder / "pythonw.exe").touch()
    assert tray_command() == [str(user_folder / "pythonw.exe"), "-m", "ui"]


@pytest.mark.parametrize("original", [None, "/users/own"])
def test_programs_started_from_a_bundle_do_not_get_its_libraries(install, monkeypatch, original):
    install()
    monkeypatch.setenv("LD_LIBRARY_PATH", "/bundle/_internal")
    monkeypatch.setenv("LD_LIBRARY_PATH_ORIG", original or "")
    restore_library_path()
    assert os.environ.get("LD_LIBRARY_PATH") == original
