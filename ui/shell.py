"""Owns the icon and the windows: shows each new snapshot on them, and decides which are open."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from tray.advice.adviser import Adviser
from tray.alerts.centre import AlertCentre
from tray.bridge.wire import Compaction
from tray.controller import Controller
from tray.i18n import message
from tray.labels.compaction import shrink_of
from tray.labels.icon import icon_of, tooltip_of
from tray.labels.intents import Intent, NotesRequest
from tray.labels.menu import menu_of
from tray.state import Alert
from ui.double_clicks import DoubleClickFilter
from ui.editors.host import Editors
from ui.home_dialog import home_dialog
from ui.icon.tray_icon import TrayIcon
from ui.intents import IntentHandler
from ui.notifier import Notifier
from ui.pill import Pill
from ui.popover import Popover
from ui.popover_host import PopoverHost
from ui.qt_language import apply_language
from ui.screens import rect_of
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
        self.controller, self.icon, self._quit = controller, icon, quit_app
        self.pill: Pill | None = None
        self.windows: dict[str, PagedWindow] = {}
        self.dialog: QWidget | None = None
        self.perform = IntentHandler(controller, self).perform
        self.editors = Editors(controller, self.perform)
        self._notifier = Notifier(icon)
        self._alerts = AlertCentre(controller, self._notifier.send, self._show_alert, self.perform)
        self._host = PopoverHost(controller, icon, self.perform, Adviser(controller, self._redraw_popover).line)
        self._menu = ActionMenu(icon.menu, self.perform)
        self._double_clicks = DoubleClickFilter(self)
        self._first_opening = QTimer(self, singleShot=True)
        self._prepare = QTimer(self, singleShot=True, interval=_PREPARE_MS)
        self._prepare.timeout.connect(self._host.build)
        self._redraw = QTimer(self, singleShot=True, interval=0)  # several changes in a row are drawn once
        self._redraw.timeout.connect(self.draw)
        self._unsubscribe = controller.store.subscribe(lambda *_: self._redraw.start())
        icon.menu.aboutToShow.connect(lambda: controller.selection.hold("menu", True))
        icon.menu.aboutToHide.connect(
            lambda: QTimer.singleShot(0, self, lambda: controller.selection.hold("menu", False))
        )
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.draw)

    @property
    def popover(self) -> Popover | None:
        return self._host.popover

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
        self._alerts.close()
        QGuiApplication.styleHints().colorSchemeChanged.disconnect(self.draw)
        for timer in (self._redraw, self._prepare, self._first_opening):
            timer.stop()
        for window in filter(None, (self.popover, self.pill, *self.windows.values(), *self.editors.windows)):
            window.hide()
        self.icon.close()

    def draw(self) -> None:
        snapshot = self.controller.snapshot
        session = snapshot.current
        apply_theme(snapshot.preferences.theme)
        apply_language(snapshot.translator.language)
        picture = icon_of(snapshot, session)
        self.icon.show(picture.text, picture.look, picture.fill, picture.marked, tooltip_of(snapshot, session))
        self._menu.show_groups(menu_of(snapshot, session))
        if snapshot.preferences.pill and not self.pill:
            self.pill = Pill(self.perform)
            self.pill.clicked.connect(self._on_pill_clicked)
            self.pill.hovered.connect(lambda hovered: self.controller.selection.hold("pill", hovered))
            self.pill.dropped.connect(lambda x, y: self.perform(Intent.MOVE_PILL, (x, y)))
        elif self.pill and not snapshot.preferences.pill:
            self.pill.hide()
            self.pill.deleteLater()
            self.pill = None
            self.controller.selection.hold("pill", False)
        for window in filter(None, (self.popover, self.pill, *self.windows.values(), *self.editors.windows)):
            window.show_snapshot(snapshot)
        self._double_clicks.watch_windows()

    def open_popover(self) -> None:
        self._host.open()
        self._double_clicks.watch_windows()

    def show_session(self, session_id: str) -> None:
        """Opens the popover on this session, without pinning it."""
        self._host.open(session_id=session_id)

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
        self._double_clicks.watch_windows()

    def open_editor(self, intent: Intent, subject: str | NotesRequest) -> None:
        self.dismiss_popover()
        self.editors.open(intent, subject)
        self._double_clicks.watch_windows()

    def choose_home(self) -> None:
        self.dismiss_popover()
        dialog = self.dialog = home_dialog(self.windows.get("settings"), self.controller.snapshot, self.perform)
        dialog.finished.connect(lambda _: None if "settings" in self.windows else self.open_popover())
        dialog.open()

    def dismiss_popover(self) -> None:
        self._host.dismiss()

    def show_notice(self) -> None:
        """An action from the menu, the pill or a notification has no window in which to report."""
        snapshot = self.controller.snapshot
        if snapshot.notice is None or self._in_use():
            return
        # A failure may come minutes later, when the popover would take the keyboard from someone who is typing.
        if snapshot.notice.message.key != "compact.failed" or not self._alerts.tells_of_failures():
            self.open_popover()

    def show_result(self, record: Compaction) -> None:
        """Tells of a compaction that the user started, wherever they are looking by now."""
        current, in_use = self.controller.snapshot.current, self._in_use()
        is_current = current is not None and current.id == record.session_id
        if is_current and self.pill:
            self.pill.show_result(record)
        if is_current and isinstance(in_use, PagedWindow):
            self.controller.set_notice(message("result.done", change=shrink_of(record)), "good")
        elif not (is_current and (in_use or self.pill)):
            self.controller.tasks.start(self._alerts.send_result(record))

    async def send_test_notification(self) -> None:
        await self._alerts.send_test()
        if self._notifier.refused:
            self.controller.set_notice(message("notifications.refused"), "error")

    def quit(self) -> None:
        self.dismiss_popover()
        if self.editors.close_all():
            self._quit()
        elif not self.icon.available:  # the window whose closing asked for this is the only way back to the app
            QTimer.singleShot(0, self, self.open_popover)

    def _in_use(self) -> QWidget | None:
        if self.popover and self.popover.isVisible() and not self.popover.isMinimized():
            return self.popover
        return next((window for window in self.windows.values() if window.isActiveWindow()), None)

    def _redraw_popover(self) -> None:
        if self.popover:
            self.popover.redraw()

    def _on_pill_clicked(self) -> None:
        if self.pill:
            self._host.toggle(rect_of(self.pill.geometry()))

    def _on_window_closed(self, name: str) -> None:
        del self.windows[name]
        self.controller.set_notice(None)
        QTimer.singleShot(0, self, lambda: self.controller.selection.hold(name, False))

    def _show_alert(self, alert: Alert) -> None:
        if session := self.controller.snapshot.session(alert.session_id):
            self.show_session(session.id)
        else:
            self.open_window("history", "diagnostics")
