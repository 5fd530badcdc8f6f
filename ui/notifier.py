"""Sends a notification through the OS, or else as the tray's own message."""

import html
import sys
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

    async def send(self, notification: Notification) -> None:
        if await self._native.send(notification):
            return
        self._on_message_click = notification.on_click
        # A StatusNotifierItem tray, which reports no geometry, hands the body to a daemon that reads markup.
        markup = sys.platform == "linux" and self._icon.geometry().isEmpty()
        self._icon.show_message(
            notification.heading, html.escape(notification.body, quote=False) if markup else notification.body
        )
