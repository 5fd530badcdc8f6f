"""The icon in the tray, and a watch on whether there is a tray. It needs only Qt, so that it can appear first."""

import html

from PySide6.QtCore import QObject, QRect, QTimer, Signal
from PySide6.QtGui import QCursor, QIcon, QPixmap, QPixmapCache
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from resources import ICONS
from tray.system import system

# Qt has no signal for a tray that comes or goes. One that only restarts takes the icon back by itself.
_FIRST_LOOK_MS, _MISSING_LOOK_MS, _PRESENT_LOOK_MS = 500, 4000, 15_000

# Qt keeps every icon that it has drawn, up to 10 MiB unless it is told otherwise.
_CACHE_KIB = 512


class TrayIcon(QObject):
    clicked = Signal()
    availability_changed = Signal(bool)
    message_clicked = Signal()

    def __init__(self, tooltip: str) -> None:
        super().__init__()
        QPixmapCache.setCacheLimit(_CACHE_KIB)
        self.menu = QMenu()
        self.available = False
        self._picture: tuple[str, str, float, bool] | None = None
        self._image = QIcon(QPixmap(ICONS / "starting.png"))
        self._tooltip = tooltip
        self._icon: QSystemTrayIcon | None = None
        self._timer = QTimer(self, interval=_FIRST_LOOK_MS // 2)
        self._timer.timeout.connect(self._look_for_tray)
        self._look_for_tray()

    def show(self, text: str, look: str, fill: float, marked: bool, tooltip: str) -> None:
        from ui.icon.picture import make_icon  # painting takes long to load, so the first icon is a file

        if (text, look, fill, marked) != self._picture:
            self._image = make_icon(text, look, fill, marked, mask=system.icon_in_menu_bar)
            if self._icon:
                self._icon.setIcon(self._image)
        if self._icon and tooltip != self._tooltip:
            self._icon.setToolTip(tooltip)
        self._picture, self._tooltip = (text, look, fill, marked), tooltip

    def geometry(self) -> QRect:
        return self._icon.geometry() if self._icon else QRect()

    def show_message(self, heading: str, body: str) -> None:
        if self._icon:
            # A StatusNotifierItem tray, which reports no geometry, hands the body to the notification daemon.
            markup = system.notifications_are_markup and self.geometry().isEmpty()
            self._icon.showMessage(heading, html.escape(body, quote=False) if markup else body, self._icon.icon())

    def close(self) -> None:
        self._timer.stop()
        self._remove()

    def _look_for_tray(self) -> None:
        available = QSystemTrayIcon.isSystemTrayAvailable()
        changed, self.available = available != self.available, available
        missing_wait = _FIRST_LOOK_MS if changed else min(self._timer.interval() * 2, _MISSING_LOOK_MS)
        self._timer.start(_PRESENT_LOOK_MS if available else missing_wait)
        if not changed:
            return
        # Qt chooses between XEmbed and StatusNotifierItem when an icon is made, so a new tray needs a new icon.
        self._remove()
        if available:
            self._add()
        self.availability_changed.emit(available)

    def _add(self) -> None:
        self._icon = QSystemTrayIcon(self._image, self)
        self._icon.setToolTip(self._tooltip)
        if not system.icon_in_menu_bar:  # there, an attached menu would open over the popover at every click
            self._icon.setContextMenu(self.menu)
        self._icon.activated.connect(self._on_activated)
        self._icon.messageClicked.connect(self.message_clicked)
        self._icon.show()

    def _remove(self) -> None:
        if self._icon:
            self._icon.hide()
            self._icon.deleteLater()
            self._icon = None

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        kind = QSystemTrayIcon.ActivationReason
        if reason == kind.Unknown and system.icon_in_menu_bar:  # from macOS 27 on, a click is no mouse event
            reason = kind.Context if system.is_menu_click() else kind.Trigger
        if reason == kind.Trigger:
            self.clicked.emit()
        elif reason == kind.Context and system.icon_in_menu_bar:
            self.menu.popup(QCursor.pos())
