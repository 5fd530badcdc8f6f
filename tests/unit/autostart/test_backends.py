"""What is particular to one OS."""

import plistlib

import pytest

from tray.desktop.autostart import Autostart
from tray.desktop.autostart.macos import LABEL
from tray.problems import Problem


def append(path, text):
    path.write_bytes(path.read_bytes() + text.encode())


@pytest.mark.parametrize("line", ["X-GNOME-Autostart-enabled=false", "X-MATE-Autostart-enabled=false", "Hidden = true"])
def test_each_linux_desktops_way_to_disable(linux, install, home, line):
    install()
    autostart = Autostart(linux.backend)
    autostart.switch(True, home)
    append(linux.backend.path, f"{line}\n")
    install("moved")
    autostart.repair()
    assert not autostart.is_on()
    autostart.switch(True, home)
    assert autostart.is_on()


def test_a_desktops_own_switch_still_works_after_a_repair(linux, install, home):
    install()
    autostart, path = Autostart(linux.backend), linux.backend.path
    autostart.switch(True, home)
    append(path, "X-GNOME-Autostart-enabled=false\n")
    install("moved")
    autostart.repair()
    path.write_bytes(path.read_bytes().replace(b"-enabled=false", b"-enabled=true"))
    assert autostart.is_on()


def test_a_repair_keeps_what_the_user_added_to_the_desktop_entry(linux, install, home):
    install()
    Autostart(linux.backend).switch(True, home)
    added = "X-GNOME-Autostart-Delay=20\n# mine\n\n[Desktop Action other]\nName=Other\nExec=other\n"
    append(linux.backend.path, added)
    moved = install("moved")
    Autostart(linux.backend).repair()
    assert linux.command_at_login()[0] == linux.backend.read().command[0] == moved
    assert linux.backend.path.read_text().endswith(added)


def test_switching_on_replaces_a_desktop_entry_that_is_rubbish(linux, install, home):
    program = install()
    linux.backend.path.parent.mkdir(parents=True)
    linux.backend.path.write_bytes(b"\xff\x00 rubbish")
    assert not Autostart(linux.backend).is_on()
    Autostart(linux.backend).switch(True, home)
    assert linux.command_at_login()[0] == program


def test_an_autostart_folder_that_cannot_be_made_is_named(linux, install, home):
    install()
    linux.backend.path.parent.parent.mkdir()
    linux.backend.path.parent.write_text("a file")
    with pytest.raises(Problem, match=r"autostart.dsh-compact-tray\.desktop"):
        Autostart(linux.backend).switch(True, home)


def test_the_launch_agent_runs_at_login_and_lets_the_app_quit(macos, install, home):
    install()
    Autostart(macos.backend).switch(True, home)
    agent = plistlib.loads(macos.backend.path.read_bytes())
    assert (agent["Label"], agent["RunAtLoad"], "KeepAlive" in agent) == (LABEL, True, False)


def test_launchd_can_still_enable_an_agent_that_was_repaired_while_disabled(macos, install, home):
    install()
    autostart = Autostart(macos.backend)
    autostart.switch(True, home)
    macos.switch_off()
    install("moved")
    autostart.repair()
    macos.overrides[LABEL] = "enabled"
    assert autostart.is_on()


@pytest.mark.parametrize(
    "content", [b"rubbish", b"<?xml version='1.0'?><plist><dict>", plistlib.dumps([]), plistlib.dumps({"Label": LABEL})]
)
def test_a_broken_launch_agent_is_named(macos, content):
    macos.backend.path.parent.mkdir(parents=True)
    macos.backend.path.write_bytes(content)
    with pytest.raises(Problem, match=rf"{LABEL}\.plist"):
        macos.backend.read()


def test_task_manager_can_enable_it_again(windows, install, home):
    install()
    Autostart(windows.backend).switch(True, home)
    windows.switch_off()
    windows.set_approval("02000000 0000000000000000")
    assert Autostart(windows.backend).is_on()


@pytest.mark.parametrize("folder", ["D:\\", "\\\\server\\my share\\"])
def test_a_home_that_ends_in_a_backslash(windows, folder):
    command = [r"C:\My Apps\dsh-compact-tray.exe", "--autostart", "--home", folder]
    windows.backend.enable(command)
    assert windows.command_at_login() == windows.backend.read().command == command


def test_a_command_that_windows_would_ignore_is_refused(windows):
    with pytest.raises(Problem, match="260 characters"):
        windows.backend.enable([f"C:\\{'long' * 70}.exe", "--autostart"])
    assert windows.backend.read() is None
