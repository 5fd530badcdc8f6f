"""The OS's own notifications, through desktop-notifier.

Its callbacks for a single notification are not used: on Windows it forgets them as the toast moves to the
notification centre.
"""

import asyncio
import html
from typing import TYPE_CHECKING

from resources import ICONS
from tray import APP_NAME
from tray.alerts.centre import ALERTS_KEPT, Notification
from tray.logs import log
from tray.system import system

if TYPE_CHECKING:
    from desktop_notifier import DesktopNotifier

_SEND_SECONDS = 5
# Always the same, because macOS keeps the id of the first button that had a title.
_BUTTON_ID = "button"


class NativeNotifier:
    def __init__(self) -> None:
        self.refused = False
        """Whether the last send found that the user has switched our notifications off in the OS."""
        self._notifier: DesktopNotifier | None = None
        self._sent: dict[str, Notification] = {}

    async def send(self, notification: Notification) -> bool:
        """False where the OS took nothing."""
        try:
            async with asyncio.timeout(_SEND_SECONDS):
                notifier = self._notifier = self._notifier or await self._connect()
            # No deadline: the first time, macOS waits here for the user's answer.
            self.refused = notifier is not None and not await notifier.request_authorisation()
            if notifier is None or self.refused:
                return False
            async with asyncio.timeout(_SEND_SECONDS):
                return await self._send(notifier, notification)
        except Exception as error:  # each OS back end fails in types of its own
            log.info("no native notification: %s", type(error).__name__)
            self._notifier, self.refused = None, False
            return False

    async def _connect(self) -> "DesktopNotifier | None":
        # Imported at first use: it takes longer than the rest of the app's start.
        from desktop_notifier import DesktopNotifier, Icon

        notifier = DesktopNotifier(APP_NAME, Icon(path=ICONS / "app.png"))
        if not await notifier.get_capabilities():
            return None
        system.show_notifications_in_front()
        loop = asyncio.get_running_loop()  # the OS may call back on a thread of its own
        notifier.on_clicked = lambda key: loop.call_soon_threadsafe(self._answer, key, False)
        notifier.on_button_pressed = lambda key, _: loop.call_soon_threadsafe(self._answer, key, True)
        return notifier

    async def _send(self, notifier: "DesktopNotifier", notification: Notification) -> bool:
        from desktop_notifier import Button

        body = notification.body
        dispatched: list[bool] = []
        key = await notifier.send(
            title=notification.heading,  # never markup
            message=html.escape(body, quote=False) if system.notifications_are_markup else body,
            buttons=[Button(notification.button[0], identifier=_BUTTON_ID)] if notification.button else [],
            on_dispatched=lambda: dispatched.append(True),
        )
        self._sent[key] = notification
        if len(self._sent) > ALERTS_KEPT:
            del self._sent[next(iter(self._sent))]
        return bool(dispatched)

    def _answer(self, key: str, by_button: bool) -> None:
        notification = self._sent.pop(key, None)  # None for one that an earlier run of the app sent
        if notification and by_button and notification.button:
            notification.button[1]()
        elif notification:
            notification.on_click()
