"""The OS's own notifications, through desktop-notifier."""

import asyncio
import html
import sys
from typing import TYPE_CHECKING

from resources import ICONS
from tray import APP_NAME
from tray.alerts.centre import Notification
from tray.logs import log

if TYPE_CHECKING:
    from desktop_notifier import DesktopNotifier

_SEND_SECONDS = 5


class NativeNotifier:
    def __init__(self) -> None:
        self._notifier: DesktopNotifier | None = None

    async def send(self, notification: Notification) -> bool:
        """False where the OS took nothing."""
        try:
            async with asyncio.timeout(_SEND_SECONDS):
                return await self._send(notification)
        except Exception as error:  # each OS back end fails in types of its own
            log.info("no native notification: %s", type(error).__name__)
            self._notifier = None
            return False

    async def _send(self, notification: Notification) -> bool:
        # Imported at first use: it takes longer than the rest of the app's start.
        from desktop_notifier import Button, DesktopNotifier, Icon

        self._notifier = self._notifier or DesktopNotifier(APP_NAME, Icon(path=ICONS / "app.png"))
        if not await self._notifier.get_capabilities():
            return False
        loop = asyncio.get_running_loop()  # Windows calls back on a thread of its own
        buttons = [notification.button] if notification.button else []
        dispatched: list[bool] = []
        await self._notifier.send(
            title=notification.heading,
            # On Linux the body is markup, and the heading is not.
            message=html.escape(notification.body, quote=False) if sys.platform == "linux" else notification.body,
            buttons=[Button(label, lambda press=press: loop.call_soon_threadsafe(press)) for label, press in buttons],  # type: ignore[misc]
            on_clicked=lambda: loop.call_soon_threadsafe(notification.on_click),
            on_dispatched=lambda: dispatched.append(True),
        )
        return bool(dispatched)
