"""The window around the summary panel: a popover by the icon, or an ordinary window where there is no tray."""

import time
from datetime import UTC, datetime

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QHideEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QLayout, QWidget

from tray import APP_NAME
from tray.desktop.placement import Rect, place_beside
from tray.labels.view import View, describe, session_choices
from tray.state import Snapshot
from ui.panels.summary import SummaryPanel
from ui.screens import screens
from ui.theme import window_icon
from ui.widgets.actions import Emit
from ui.widgets.basics import row, scroll_area
from ui.widgets.rounded_window import RoundedWindow, on_x11
from ui.widgets.still import Still

WIDTH = 360
# The press on the icon closes the popover, and the icon's click arrives just after.
_SAME_CLICK_SECONDS = 0.35
_CLOCK_MS = 20_000
# A closed popover is drawn once changes have paused this long, so a run of quick steps costs nothing.
_QUIET_MS = 250

_Content = tuple[View, bool | None]
"""The view, and whether the app starts at login."""


def _flags(standalone: bool) -> Qt.WindowType:
    if standalone:
        return Qt.WindowType.Window
    # Only a Popup sees a click on X11's bare desktop. On Wayland it would never show, and on Windows it gets no IME.
    kind = Qt.WindowType.Popup if on_x11() else Qt.WindowType.Tool | Qt.WindowType.WindowStaysOnTopHint
    return kind | Qt.WindowType.FramelessWindowHint | Qt.WindowType.NoDropShadowWindowHint


class Popover(RoundedWindow):
    hidden = Signal()
    closed = Signal()

    def __init__(self, snapshot: Snapshot, emit: Emit, *, standalone: bool) -> None:
        super().__init__(_flags(standalone), 0 if standalone else 12)
        self.setWindowTitle(APP_NAME)
        if standalone:
            self.setWindowIcon(window_icon())
        self.setAccessibleName(APP_NAME)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.standalone = standalone
        self._snapshot, self._emit = snapshot, emit
        self._anchor = Rect(0, 0, 0, 0)
        self._hidden_at = float("-inf")
        self._scroll = scroll_area()
        self.setLayout(row(self._scroll, margins=(1, 1)))
        self._language = snapshot.translator.language
        self.panel = self._new_panel()
        self.still = Still(self)
        self._prepared: _Content | None = None  # what was drawn while closed, and has not been touched since
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self.prepare)
        self._clock = QTimer(self, interval=_CLOCK_MS)  # for "18 min ago"
        self._clock.timeout.connect(self._draw)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        changed, self._snapshot = snapshot is not self._snapshot, snapshot
        if changed and self.isVisible():
            self._draw()
        elif changed and self.panel.contents:  # one that has never been opened does not load its fonts
            self._quiet.start()

    def prepare(self) -> None:
        """Draws the closed popover and takes its picture, so that the next click has little left to do."""
        if not self.isVisible() and (content := self._content()) != self._prepared:
            self._draw_afresh(content)
            self._fit()
            self.still.take(self.panel.contents)
            self._prepared = content

    def open_at(self, anchor: Rect) -> None:
        self._anchor = anchor
        if (content := self._content()) != self._prepared:
            self._draw_afresh(content)
        self._prepared = None
        self._fit()
        self.showNormal() if self.isMinimized() else self.show()
        self.raise_()
        self.activateWindow()
        self.setFocus()  # on no control, so that a stray key changes nothing
        self._clock.start()

    def was_just_dismissed(self) -> bool:
        return time.monotonic() - self._hidden_at < _SAME_CLICK_SECONDS

    def _new_panel(self) -> SummaryPanel:
        panel = SummaryPanel(self._snapshot.translator, lambda: session_choices(self._snapshot), self._emit)
        if old := self._scroll.takeWidget():
            old.deleteLater()
        self._scroll.setWidget(panel)
        panel.installEventFilter(self)
        return panel

    def _content(self) -> _Content:
        return describe(self._snapshot, datetime.now(UTC)), self._snapshot.autostart

    def _draw(self) -> None:
        self.still.lift()
        self._show(self._content())

    def _draw_afresh(self, content: _Content) -> None:
        if self._prepared is None:
            self.panel.threshold.start_afresh()
        self._show(content)
        # Qt passes a change of size up through nested layouts only while they are on screen.
        for layout in reversed(self.panel.findChildren(QLayout)):
            layout.activate()
        QApplication.removePostedEvents(self.panel, QEvent.Type.LayoutRequest)  # or it would be fitted twice

    def _show(self, content: _Content) -> None:
        if self._snapshot.translator.language != self._language:
            self._language = self._snapshot.translator.language
            self.panel = self._new_panel()
        self.panel.show_view(*content)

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
        self.still.uncover_changes(self.panel.contents)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            self._fit()
        return False

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab follows the layout. Qt's own order is that of creation, and notes and links come and go."""
        stops = [each for each in self.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
        stops = [each for each in stops if each.isVisible() and each.isEnabled() and each.window() is self]
        stops.sort(
            key=lambda each: (each.mapTo(self, each.rect().center()).y() // 16, each.mapTo(self, each.pos()).x())
        )
        focused = self.focusWidget()
        at = stops.index(focused) if focused in stops else -1 if forwards else 0
        target = stops[(at + (1 if forwards else -1)) % len(stops)]
        target.setFocus(Qt.FocusReason.TabFocusReason)
        self._scroll.ensureWidgetVisible(target)
        return True

    def changeEvent(self, event: QEvent) -> None:
        lost_focus = event.type() == QEvent.Type.ActivationChange and not self.isActiveWindow()
        if lost_focus and self.windowType() == Qt.WindowType.Tool and QApplication.activePopupWidget() is None:
            self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and not self.standalone:
            self.panel.threshold.slider.abandon()
            self.hide()
            self._hidden_at = float("-inf")

    def hideEvent(self, event: QHideEvent) -> None:
        self._hidden_at = time.monotonic()
        self._clock.stop()
        self._quiet.start()
        self.hidden.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
