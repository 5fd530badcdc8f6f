"""What the app does on macOS, as far as any POSIX system can run it."""

import sys

import pytest
from PySide6.QtWidgets import QSystemTrayIcon

from tray import APP_ID
from tray.dsh.home import known_homes
from tray.folders import AppFolders
from ui.icon.tray_icon import TrayIcon

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
Reason = QSystemTrayIcon.ActivationReason


@pytest.fixture(autouse=True)
def system(monkeypatch):
    from tray.system.macos import MacOS

    system = MacOS()
    for module in ("tray.folders", "tray.dsh.home", "ui.icon.tray_icon"):
        monkeypatch.setattr(f"{module}.system", system)
    monkeypatch.delenv("DSH_COMPACT_DIR")
    return system


def test_a_terminals_xdg_variables_move_no_folder(user_folder):
    library = user_folder / "Library"
    desktops_home = library / "Application Support" / "dsh-desktop" / "harness"
    desktops_home.mkdir(parents=True)
    own = library / "Application Support" / APP_ID
    assert AppFolders.of_user() == (own, library / "Logs" / APP_ID, own / "instance")
    assert [home.path for home in known_homes()] == [desktops_home]


def test_preferences_that_were_saved_under_xdg_config_home_are_copied_once(user_folder):
    earlier = user_folder / "config" / APP_ID / "preferences.json"
    earlier.parent.mkdir(parents=True)
    earlier.write_text('{"version": 1, "language": "zh"}')
    file = AppFolders.of_user().config / "preferences.json"
    assert file.read_bytes() == earlier.read_bytes()
    file.write_text('{"version": 1}')
    assert (AppFolders.of_user().config / "preferences.json").read_text() == '{"version": 1}'


@pytest.mark.qt_log_ignore("No such signal.*systemTrayWindowChanged", extend=True)  # offscreen has no tray
@pytest.mark.parametrize(
    ("reason", "secondary", "opens"),
    [
        (Reason.Trigger, False, "popover"),
        (Reason.Context, True, "menu"),
        (Reason.Unknown, False, "popover"),
        (Reason.Unknown, True, "menu"),
    ],
)
def test_every_click_on_the_icon_opens_something(qapp, system, monkeypatch, reason, secondary, opens):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    monkeypatch.setattr(system, "is_menu_click", lambda: secondary)
    icon, opened = TrayIcon(""), []
    icon.clicked.connect(lambda: opened.append("popover"))
    icon.menu.aboutToShow.connect(lambda: opened.append("menu"))
    icon.findChild(QSystemTrayIcon).activated.emit(reason)
    icon.menu.deleteLater()
    icon.close()
    assert opened == [opens]
