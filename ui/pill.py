"""The floating pill: the threshold, its usage bar and a Compact button, always on top."""

from datetime import UTC, datetime

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QEnterEvent, QHideEvent, QMouseEvent
from PySide6.QtWidgets import QApplication

from tray import APP_NAME
from tray.bridge.wire import Compaction
from tray.desktop.placement import Rect, kept_on_screen, nearest_screen
from tray.labels.compaction import shrink_of
from tray.labels.pill import pill_of
from tray.state import Snapshot
from ui import native
from ui.screens import screens
from ui.widgets.actions import Emit, changing_button
from ui.widgets.basics import ElidedLabel, column, plain_tooltip, row, set_role
from ui.widgets.rounded_window import RoundedWindow
from ui.widgets.usage_bar import UsageBar

_HEIGHT, _MARGIN = 44, 12
_FIRST_MARGIN = 48
_RESULT_MS, _STOPWATCH_MS = 8000, 250


class Pill(RoundedWindow):
    clicked = Signal()
    dropped = Signal(int, int)
    hovered = Signal(bool)

    def __init__(self, emit: Emit) -> None:
        kind = Qt.WindowType
        # It takes no focus, so typing goes on in DSH's input box.
        super().__init__(
            kind.Tool | kind.FramelessWindowHint | kind.WindowStaysOnTopHint | kind.WindowDoesNotAcceptFocus, 12
        )
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_AlwaysShowToolTips)
        self.setWindowTitle(f"{APP_NAME} pill")
        self.title, self.bar, self.compact = ElidedLabel("pill"), UsageBar("", 6), changing_button("small", emit)
        layout = row(column(self.title, self.bar, spacing=0), self.compact, spacing=_MARGIN, margins=(_MARGIN, 6))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._grip: QPoint | None = None
        self._dragged = False
        self._hovered = False
        self._snapshot: Snapshot | None = None
        self._result: Compaction | None = None
        self._result_shown = QTimer(self, singleShot=True, interval=_RESULT_MS)
        self._stopwatch = QTimer(self, singleShot=True, interval=_STOPWATCH_MS)
        for timer in (self._result_shown, self._stopwatch):
            timer.timeout.connect(self._draw)
        native.never_activate(self)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._draw()

    def show_result(self, record: Compaction) -> None:
        """For a few seconds, in the title's place, unless the title has something newer to tell."""
        self._result = record
        self._result_shown.start()
        self._draw()

    def _draw(self) -> None:
        if self._snapshot is None:
            return
        t, session, record = self._snapshot.translator, self._snapshot.current, self._result
        view, result = pill_of(self._snapshot, session, datetime.now(UTC)), ""
        is_news = self._result_shown.isActive() and session and session.condition in ("normal", "off")
        if record and session and record.session_id == session.id and is_news:
            result = t(shrink_of(record))
        self.title.setText(view.progress or result or view.title)
        set_role(self.title, "pill-good" if result and not view.progress else "pill")
        self.setAccessibleName(self.title.text())
        self.setToolTip(plain_tooltip(view.tooltip))
        self.bar.setAccessibleName(t("name.usage"))
        self.bar.show_bar(view.bar, view.spoken)
        self.compact.show_action(view.compact)
        if view.progress:
            self._stopwatch.start()
        if not ((self._hovered or self._grip) and self.isVisible()):  # the button must not move under the pointer
            self._fit(view.title, self._snapshot.preferences.pill_position)

    def _fit(self, title: str, remembered: tuple[int, int] | None) -> None:
        """A passing text never narrows the pill."""
        self.title.ensurePolished()
        text_width = max(map(self.title.fontMetrics().horizontalAdvance, (title, self.title.text())))
        earlier_width = self.width()
        wanted = text_width + self.compact.sizeHint().width() + 3 * _MARGIN + 2
        self.setFixedSize(min(wanted, *(each.free.width for each in screens())), _HEIGHT)
        if not self.isVisible() or self.width() != earlier_width:
            self._place(remembered)
            self.show()

    def _place(self, remembered: tuple[int, int] | None) -> None:
        """A monitor may have gone since its place was remembered."""
        first = screens()[0].free
        x, y = remembered or (first.right - self.width() - _FIRST_MARGIN, first.bottom - _HEIGHT - _FIRST_MARGIN)
        place = kept_on_screen(Rect(x, y, self.width(), _HEIGHT), nearest_screen(screens(), x, y).free, gap=0)
        self.move(place.x, place.y)

    def enterEvent(self, event: QEnterEvent) -> None:
        self._hovered = True
        self.hovered.emit(True)

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = False
        self.hovered.emit(False)
        self._stopwatch.start()  # draws once more, at the size that it wants

    def hideEvent(self, event: QHideEvent) -> None:
        self._snapshot = None  # so that no timer shows it again
        self._result_shown.stop()
        self._stopwatch.stop()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip, self._dragged = event.position().toPoint(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            return
        self._dragged |= (event.position().toPoint() - self._grip).manhattanLength() >= QApplication.startDragDistance()
        if self._dragged and QApplication.platformName() == "wayland":  # only the compositor may move a window there
            self._grip = None
            self.windowHandle().startSystemMove()
        elif self._dragged:
            self.move(event.globalPosition().toPoint() - self._grip)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._grip = self._grip is not None, None
        if held and self._dragged:
            self.dropped.emit(self.x(), self.y())
        elif held:
            self.clicked.emit()
