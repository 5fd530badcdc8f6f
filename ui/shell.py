"""Owns the icon and the windows: shows each new snapshot on them, and decides which are open."""

import html
import sys
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QCursor, QGuiApplication
from PySide6.QtWidgets import QWidget

from tray.alerts.centre import AlertCentre, Notification
from tray.alerts.native import NativeNotifier
from tray.controller import Controller
from tray.desktop.placement import Rect, anchor_for
from tray.labels.icon import icon_of, tooltip_of
from tray.labels.intents import Intent
from tray.labels.menu import menu_of
from tray.state import Alert
from ui.icon.tray_icon import TrayIcon
from ui.intents import perform
from ui.pill import Pill
from ui.popover import Popover
from ui.screens import rect_of, screens
from ui.theme import apply_theme
from ui.widgets.actions import ActionMenu
from ui.window import PagedWindow

# At login the panel may start after the app.
_LOGIN_GRACE_MS = 15_000
_ICON_SETTLE_MS = 400
_PREPARE_MS = 150


class Shell(QObject):
    def __init__(self, controller: Controller, icon: TrayIcon, quit_app: Callable[[], None]) -> None:
        super().__init__()
        self.controller, self.icon, self.quit = controller, icon, quit_app
        self.popover: Popover | None = None
        self.pill: Pill | None = None
        self.windows: dict[str, PagedWindow] = {}
        self.dialog: QWidget | None = None
        self.alerts = AlertCentre(controller, self._notify, self._show_alert)
        self._notifier = NativeNotifier()
        self._menu = ActionMenu(icon.menu, self.perform)
        self._on_message_click: Callable[[], None] = self.open_popover
        self._icon_anchor: Rect | None = None
        self._first_opening = QTimer(self, singleShot=True)
        self._prepare = QTimer(self, singleShot=True, interval=_PREPARE_MS)
        self._prepare.timeout.connect(self._built_popover)
        self._redraw = QTimer(self, singleShot=True, interval=0)  # several changes in a row are drawn once
        self._redraw.timeout.connect(self.draw)
        self._unsubscribe = controller.store.subscribe(lambda *_: self._redraw.start())
        icon.clicked.connect(self._on_icon_clicked)
        icon.message_clicked.connect(lambda: self._on_message_click())
        icon.availability_changed.connect(self._on_tray_changed)
        icon.menu.aboutToShow.connect(lambda: controller.selection.hold("menu", True))
        icon.menu.aboutToHide.connect(
            lambda: QTimer.singleShot(0, self, lambda: controller.selection.hold("menu", False))
        )
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.draw)

    def start(self, *, quietly: bool) -> None:
        self.draw()
        self._prepare.start()  # so that the first click is as quick as the next
        snapshot = self.controller.snapshot
        if quietly:
            self._first_opening.timeout.connect(lambda: None if self.icon.available else self.open_popover())
            self._first_opening.start(_LOGIN_GRACE_MS)
        elif not self.icon.available or not snapshot.installed or snapshot.demo_url is not None:
            self._first_opening.timeout.connect(self.open_popover)
            self._first_opening.start(_ICON_SETTLE_MS * self.icon.available)

    def close(self) -> None:
        self._unsubscribe()
        self.alerts.close()
        QGuiApplication.styleHints().colorSchemeChanged.disconnect(self.draw)
        for timer in (self._redraw, self._prepare, self._first_opening):
            timer.stop()
        for window in filter(None, (self.popover, self.pill, *self.windows.values())):
            window.hide()
        self.icon.close()

    def perform(self, intent: Intent, value: object) -> None:
        perform(self, intent, value)

    def draw(self) -> None:
        snapshot = self.controller.snapshot
        apply_theme(snapshot.preferences.theme)
        picture = icon_of(snapshot)
        self.icon.show(picture.text, picture.look, picture.fill, tooltip_of(snapshot))
        self._menu.show_groups(menu_of(snapshot))
        if snapshot.preferences.pill and not self.pill:
            self.pill = Pill(self.perform)
            self.pill.clicked.connect(self._on_pill_clicked)
            self.pill.dropped.connect(lambda x, y: self.perform(Intent.MOVE_PILL, (x, y)))
        elif self.pill and not snapshot.preferences.pill:
            self.pill.hide()
            self.pill.deleteLater()
            self.pill = None
        for window in filter(None, (self.popover, self.pill, *self.windows.values())):
            window.show_snapshot(snapshot)

    def open_popover(self, anchor: Rect | None = None) -> None:
        popover = self._built_popover()
        if not popover.standalone:
            drawn = not self._redraw.isActive()
            self.controller.selection.hold("popover", True)
            if drawn:  # holding the current session changes nothing on screen, and a redraw would delay the paint
                self._redraw.stop()
        if not self.controller.snapshot.installed:
            self.perform(Intent.READ_AUTOSTART, None)
        popover.show_snapshot(self.controller.snapshot)
        popover.open_at(anchor or self._anchor(self._icon_anchor))

    def open_window(self, name: str, page: str) -> None:
        # Imported at first use, to keep the start quick and the idle app small.
        from ui.history.window import HistoryWindow
        from ui.settings.window import SettingsWindow

        if name not in self.windows:
            window = self.windows[name] = (SettingsWindow if name == "settings" else HistoryWindow)(
                self.controller, self.perform
            )
            window.closed.connect(lambda: self._on_window_closed(name))
            window.activated.connect(lambda active: self.controller.selection.hold(name, active))
        self.dismiss_popover()
        self.windows[name].open_page(page)

    def dismiss_popover(self) -> None:
        if self.popover and not self.popover.standalone:
            self.popover.hide()

    def show_notice(self) -> None:
        """An action from the menu, the pill or a notification has no window in which to report."""
        if self.controller.snapshot.notice and not self.windows and not (self.popover and self.popover.isVisible()):
            self.open_popover()

    def _built_popover(self) -> Popover:
        standalone = not self.icon.available
        if self.popover and self.popover.standalone != standalone:
            self._discard_popover()
        if self.popover is None:
            self.popover = Popover(self.controller.snapshot, self.perform, standalone=standalone)
            # After the intents that closing gives rise to, such as saving a typed count.
            self.popover.hidden.connect(lambda: QTimer.singleShot(0, self, self._on_popover_hidden))
            if standalone:
                self.popover.closed.connect(self.quit)  # with no tray, the app would be left invisible
        return self.popover

    def _anchor(self, known: Rect | None) -> Rect:
        icon = rect_of(self.icon.geometry())
        if known and not icon.width:
            return known
        pointer = QCursor.pos()
        return anchor_for(icon, (pointer.x(), pointer.y()), screens())

    def _toggle_popover(self, anchor: Rect) -> None:
        popover = self.popover
        if popover and not popover.standalone and (popover.isVisible() or popover.was_just_dismissed()):
            popover.hide()
        else:
            self.open_popover(anchor)

    def _on_icon_clicked(self) -> None:
        self._icon_anchor = self._anchor(None)
        self._toggle_popover(self._icon_anchor)

    def _on_pill_clicked(self) -> None:
        if self.pill:
            self._toggle_popover(rect_of(self.pill.geometry()))

    def _on_popover_hidden(self) -> None:
        if not (self.popover and self.popover.isVisible()):
            self.controller.selection.hold("popover", False)
            self.controller.set_notice(None)

    def _on_window_closed(self, name: str) -> None:
        del self.windows[name]
        self.controller.set_notice(None)
        QTimer.singleShot(0, self, lambda: self.controller.selection.hold(name, False))

    def _on_tray_changed(self, available: bool) -> None:
        self._icon_anchor = None
        self._discard_popover()
        if not available:
            self.open_popover()

    def _discard_popover(self) -> None:
        if self.popover:
            self.popover.hide()
            self.popover.deleteLater()
            self.popover = None

    def _show_alert(self, alert: Alert) -> None:
        if self.controller.snapshot.session(alert.session_id):
            self.controller.selection.hold("popover", True, alert.session_id)
            self.open_popover()
        else:
            self.open_window("history", "alerts")

    async def _notify(self, notification: Notification) -> None:
        if await self._notifier.send(notification):
            return
        self._on_message_click = notification.on_click
        # A StatusNotifierItem tray, which reports no geometry, hands the body to a daemon that reads markup.
        markup = sys.platform == "linux" and self.icon.geometry().isEmpty()
        self.icon.show_message(
            notification.heading, html.escape(notification.body, quote=False) if markup else notification.body
        )
