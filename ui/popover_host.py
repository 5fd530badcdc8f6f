"""Builds the popover in the form that suits the tray, places it, and holds its session while it is in use."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QCursor

from tray.controller import Controller
from tray.desktop.placement import Rect, anchor_for
from tray.labels.controls import Advise
from tray.labels.intents import Intent
from ui.icon.tray_icon import TrayIcon
from ui.popover import Popover
from ui.screens import rect_of, screens
from ui.widgets.actions import Emit


class PopoverHost(QObject):
    def __init__(self, controller: Controller, icon: TrayIcon, emit: Emit, advise: Advise) -> None:
        super().__init__()
        self._controller, self._icon, self._emit, self._advise = controller, icon, emit, advise
        self.popover: Popover | None = None
        self._icon_anchor: Rect | None = None
        icon.clicked.connect(self._on_icon_clicked)
        icon.availability_changed.connect(self._on_tray_changed)

    def build(self) -> Popover:
        standalone = not self._icon.available
        if self.popover and self.popover.standalone != standalone:
            self._discard()
        if self.popover is None:
            self.popover = Popover(self._controller.snapshot, self._emit, self._advise, standalone=standalone)
            # After the intents that closing gives rise to, such as saving a typed count.
            self.popover.hidden.connect(lambda: QTimer.singleShot(0, self, self._on_hidden))
            if standalone:
                self.popover.in_use.connect(self._hold)
                # With no tray, the app would be left invisible.
                self.popover.closed.connect(lambda: self._emit(Intent.QUIT, None))
        return self.popover

    def open(self, anchor: Rect | None = None, session_id: str | None = None) -> None:
        popover = self.build()
        if session_id or not popover.standalone:
            self._hold(True, session_id)
        if not self._controller.snapshot.installed:
            self._emit(Intent.READ_AUTOSTART, None)
        popover.show_snapshot(self._controller.snapshot)
        popover.open_at(anchor or self._anchor(self._icon_anchor))

    def toggle(self, anchor: Rect) -> None:
        popover = self.popover
        if popover and not popover.standalone and (popover.isVisible() or popover.was_just_dismissed()):
            popover.hide()
        else:
            self.open(anchor)

    def dismiss(self) -> None:
        if self.popover and not self.popover.standalone:
            self.popover.hide()

    def _hold(self, held: bool, session_id: str | None = None) -> None:
        self._controller.selection.hold("popover", held, session_id)

    def _anchor(self, known: Rect | None) -> Rect:
        icon = rect_of(self._icon.geometry())
        if known and not icon.width:
            return known
        pointer = QCursor.pos()
        return anchor_for(icon, (pointer.x(), pointer.y()), screens())

    def _on_icon_clicked(self) -> None:
        self._icon_anchor = self._anchor(None)
        self.toggle(self._icon_anchor)

    def _on_hidden(self) -> None:
        if not (self.popover and self.popover.isVisible()):
            self._hold(False)
            self._controller.set_notice(None)

    def _on_tray_changed(self, available: bool) -> None:
        self._icon_anchor = None
        self._discard()
        if not available:
            self.open()

    def _discard(self) -> None:
        if self.popover:
            self.popover.hide()
            self.popover.deleteLater()
            self.popover = None
