"""The window around the summary panel: a popover by the icon, or an ordinary window where there is no tray."""

import time
from datetime import UTC, datetime

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QEnterEvent, QHideEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLayout, QWidget

from tray import APP_NAME
from tray.desktop.placement import Rect, place_beside
from tray.labels.controls import Advise
from tray.labels.intents import Intent
from tray.labels.session_list import session_choices
from tray.labels.view import describe
from tray.state import Snapshot
from ui import native
from ui.panels.summary import SummaryPanel
from ui.screens import screens
from ui.theme import window_icon
from ui.widgets.actions import Emit
from ui.widgets.basics import row, scroll_area
from ui.widgets.rounded_window import RoundedWindow, on_x11

WIDTH = 360
# The press on the icon closes the popover, and the icon's click arrives just after.
_SAME_CLICK_SECONDS = 0.35
_CLOCK_MS, _STOPWATCH_MS = 20_000, 250


def _flags(standalone: bool) -> Qt.WindowType:
    if standalone:
        return Qt.WindowType.Window
    # Only a Popup sees a click on X11's bare desktop. On Wayland it would never show, and on Windows it gets no IME.
    kind = Qt.WindowType.Popup if on_x11() else Qt.WindowType.Tool | Qt.WindowType.WindowStaysOnTopHint
    return kind | Qt.WindowType.FramelessWindowHint | Qt.WindowType.NoDropShadowWindowHint


class Popover(RoundedWindow):
    hidden = Signal()
    closed = Signal()
    in_use = Signal(bool)
    """For the ordinary window, which is always open: whether it has the keyboard or the pointer."""

    def __init__(self, snapshot: Snapshot, emit: Emit, advise: Advise, *, standalone: bool) -> None:
        super().__init__(_flags(standalone), 0 if standalone else 12)
        self.setWindowTitle(APP_NAME)
        if standalone:
            self.setWindowIcon(window_icon())
        self.setAccessibleName(APP_NAME)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.standalone = standalone
        self._snapshot, self._emit, self._advise = snapshot, emit, advise
        self._anchor = Rect(0, 0, 0, 0)
        self._hidden_at = float("-inf")
        self._scroll = scroll_area()
        self.setLayout(row(self._scroll, margins=(1, 1)))
        self._language = snapshot.translator.language
        self.panel = self._new_panel()
        self._clock = QTimer(self, singleShot=True)  # for "18 min ago", and a running compaction's time
        self._clock.timeout.connect(self._draw)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        # Opening holds the session, which makes a new snapshot. Drawing that again would delay the first paint.
        changed, self._snapshot = snapshot is not self._snapshot, snapshot
        if changed:
            self.redraw()

    def redraw(self) -> None:
        if self.isVisible():
            self._draw()

    def open_at(self, anchor: Rect) -> None:
        self._anchor = anchor
        self._draw()
        # Qt passes a change of size up through nested layouts only while they are on screen.
        for layout in reversed(self.panel.findChildren(QLayout)):
            layout.activate()
        QApplication.removePostedEvents(self.panel, QEvent.Type.LayoutRequest)  # or it would be fitted twice
        self._fit()
        self.showNormal() if self.isMinimized() else self.show()
        self.raise_()
        native.activate(self)
        self.setFocus()  # on no control, so that a stray key changes nothing

    def was_just_dismissed(self) -> bool:
        return time.monotonic() - self._hidden_at < _SAME_CLICK_SECONDS

    def _new_panel(self) -> SummaryPanel:
        panel = SummaryPanel(
            self._snapshot.translator, lambda: session_choices(self._snapshot), self._emit, self._advise
        )
        if old := self._scroll.takeWidget():
            old.deleteLater()
        self._scroll.setWidget(panel)
        panel.installEventFilter(self)
        return panel

    def _draw(self) -> None:
        snapshot, session = self._snapshot, self._snapshot.current
        if snapshot.translator.language != self._language:
            self._language = snapshot.translator.language
            self.panel = self._new_panel()
        self.panel.show_view(describe(snapshot, session, datetime.now(UTC)), snapshot.autostart)
        self._clock.start(_STOPWATCH_MS if session and session.state == "compacting" else _CLOCK_MS)

    def _fit(self) -> None:
        self.panel.ensurePolished()
        layout = self.panel.layout()
        assert layout is not None
        layout.activate()

        def height_for(width: int) -> int:
            return self.panel.heightForWidth(width) if layout.hasHeightForWidth() else self.panel.sizeHint().height()

        wanted = height_for(WIDTH - 2) + 2
        place = place_beside(self._anchor, WIDTH, wanted, screens())
        scrolls = place.height < wanted
        # The scroll bar narrows the notes, which may then take more lines.
        bar_width = self._scroll.verticalScrollBar().sizeHint().width() if scrolls else 0
        self.panel.setFixedHeight(height_for(WIDTH - 2 - bar_width))
        policy = Qt.ScrollBarPolicy
        self._scroll.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if scrolls else policy.ScrollBarAlwaysOff)
        self.setFixedSize(place.width, place.height)
        if not (self.standalone and self.isVisible()):
            self.move(place.x, place.y)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            self._fit()
        return False

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab follows the layout. Qt's own order is that of creation, and notes and links come and go."""
        stops = [each for each in self.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
        stops = [each for each in stops if each.isVisible() and each.isEnabled() and each.window() is self]
        if not stops:  # Qt also asks while it hides the panel that has the keyboard
            return False
        stops.sort(
            key=lambda each: (each.mapTo(self, each.rect().center()).y() // 16, each.mapTo(self, each.pos()).x())
        )
        focused = self.focusWidget()
        at = stops.index(focused) if focused in stops else -1 if forwards else 0
        target = stops[(at + (1 if forwards else -1)) % len(stops)]
        target.setFocus(Qt.FocusReason.TabFocusReason)
        self._scroll.ensureWidgetVisible(target)
        return True

    def enterEvent(self, event: QEnterEvent) -> None:
        self.in_use.emit(True)

    def leaveEvent(self, event: QEvent) -> None:
        self.in_use.emit(self.isActiveWindow())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            self.in_use.emit(self.isActiveWindow() or self.underMouse())
        lost_focus = event.type() == QEvent.Type.ActivationChange and not self.isActiveWindow()
        if lost_focus and self.windowType() == Qt.WindowType.Tool and QApplication.activePopupWidget() is None:
            self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Find):
            self._emit(Intent.HISTORY, "search")
        elif event.key() == Qt.Key.Key_Escape and not self.standalone:
            self.panel.threshold.slider.abandon()
            self.hide()
            self._hidden_at = float("-inf")

    def hideEvent(self, event: QHideEvent) -> None:
        self._hidden_at = time.monotonic()
        self._clock.stop()
        self.hidden.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
