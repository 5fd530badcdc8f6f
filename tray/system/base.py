"""What the app asks of an operating system. The icon waits for these modules, so they import little."""

import signal
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, NoReturn

import platformdirs

from tray import APP_ID

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


class UserFolders(NamedTuple):
    config: Path
    logs: Path
    state: Path


class System(ABC):
    """A method with an empty body is one that only some systems need."""

    hang_up_signal = "SIGHUP"
    """What closing the terminal sends."""
    icon_in_menu_bar = False
    """The tray is macOS's menu bar, which tints an icon itself, and opens an attached menu at every click."""
    notifications_are_markup = False

    # Files

    def user_folders(self) -> UserFolders:
        usual = platformdirs.PlatformDirs(APP_ID, appauthor=False)
        return UserFolders(usual.user_config_path, usual.user_log_path, usual.user_state_path)

    def electron_app_data(self) -> Path:
        return platformdirs.user_config_path(roaming=True)

    @abstractmethod
    def lock(self, descriptor: int) -> None:
        """Raises OSError if another holds the file. The lock ends when the file is closed."""

    @abstractmethod
    def make_private(self, folder: Path) -> None:
        """Closes a folder to other users. Raises OSError if that fails, as it may on a disk with no permissions."""

    # Processes

    @abstractmethod
    def is_running(self, pid: int) -> bool: ...

    def stop_signals(self) -> list[signal.Signals]:
        hang_up = signal.Signals[self.hang_up_signal]
        under_nohup = signal.getsignal(hang_up) == signal.SIG_IGN
        return [signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [hang_up])]

    def stop_on_signals(self, loop: "AbstractEventLoop") -> None:
        """Does nothing where event loops take no signal handlers."""

    def has_display(self) -> bool:
        return True

    def refuse_to_start(self, reason: str) -> NoReturn:
        sys.exit(reason)

    # Windows and notifications. A window is the id that Qt's own plugin for this system gives it.

    def run_without_dock_icon(self) -> None:
        """Once Qt has started."""

    def on_reopen(self, callback: Callable[[], None]) -> None:
        """Where a second launch starts no process. The event loop must be running."""

    def allow_foreground(self) -> None:
        """Lets the running app take the keyboard from this second launch."""

    def take_foreground(self, window: int) -> None:
        """Gives a window the keyboard, although the user's last click went to another program."""

    def never_activate(self, window: int) -> None:
        """A click on this window leaves the keyboard with the program that has it."""

    def is_menu_click(self) -> bool:
        """For a click on the icon whose button Qt cannot name."""
        return False

    def show_notifications_in_front(self) -> None:
        """Also while a window of ours is active. Call it for each new desktop-notifier that has a back end."""
