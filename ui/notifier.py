"""Sends a notification through the OS, or else as the tray's own message."""

from collections.abc import Callable

from tray.alerts.centre import Notification
from tray.alerts.native import NativeNotifier
from ui.icon.tray_icon import TrayIcon


class Notifier:
    def __init__(self, icon: TrayIcon) -> None:
        self._icon = icon
        self._native = NativeNotifier()
        self._on_message_click: Callable[[], None] = lambda: None
        icon.message_clicked.connect(lambda: self._on_message_click())

    @property
    def refused(self) -> bool:
        """Whether the user has switched our notifications off in the OS."""
        return self._native.refused

    async def send(self, notification: Notification) -> None:
        if not await self._native.send(notification) and not self.refused:
            self._on_message_click = notification.on_click
            self._icon.show_message(notification.heading, notification.body)
