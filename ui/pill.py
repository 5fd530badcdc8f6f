"""The floating pill: the threshold, its usage bar and a Compact button, always on top."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from tray import APP_NAME
from tray.desktop.placement import Rect, kept_on_screen, nearest_screen
from tray.labels.icon import tooltip_of
from tray.labels.menu import compact_action
from tray.labels.sessions import title_of
from tray.labels.usage import Bar, usage_of
from tray.state import Snapshot
from ui.screens import screens
from ui.widgets.actions import Emit, changing_button
from ui.widgets.basics import column, label, plain_tooltip, row
from ui.widgets.rounded_window import RoundedWindow
from ui.widgets.usage_bar import UsageBar

_HEIGHT = 44
_FIRST_MARGIN = 48


class Pill(RoundedWindow):
    clicked = Signal()
    dropped = Signal(int, int)

    def __init__(self, emit: Emit) -> None:
        kind = Qt.WindowType
        # It takes no focus, so typing goes on in DSH's input box.
        super().__init__(
            kind.Tool | kind.FramelessWindowHint | kind.WindowStaysOnTopHint | kind.WindowDoesNotAcceptFocus, 12
        )
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_AlwaysShowToolTips)
        self.setWindowTitle(f"{APP_NAME} pill")
        self.title, self.bar, self.compact = label(role="pill"), UsageBar("", 6), changing_button("small", emit)
        self.setLayout(row(column(self.title, self.bar, spacing=0), self.compact, spacing=12, margins=(12, 6)))
        self._grip: QPoint | None = None
        self._dragged = False

    def show_snapshot(self, snapshot: Snapshot) -> None:
        t, session = snapshot.translator, snapshot.current
        usage = usage_of(t, session) if session else None
        self.title.setText(tooltip_of(snapshot))
        self.setAccessibleName(self.title.text())
        self.setToolTip(plain_tooltip(f"{t(title_of(session))}\n{usage.spoken}" if session and usage else ""))
        self.bar.setAccessibleName(t("name.usage"))
        self.bar.show_bar(usage.bar if usage else Bar(), usage.spoken if usage else "")
        self.compact.show_action(compact_action(snapshot, short=True))
        earlier_width = self.width()
        self.setFixedSize(self.sizeHint().width(), _HEIGHT)
        if not self.isVisible() or (self.width() != earlier_width and self._grip is None):
            self._place(snapshot.preferences.pill_position)
            self.show()

    def _place(self, remembered: tuple[int, int] | None) -> None:
        """A monitor may have gone since its place was remembered."""
        first = screens()[0].free
        x, y = remembered or (first.right - self.width() - _FIRST_MARGIN, first.bottom - _HEIGHT - _FIRST_MARGIN)
        place = kept_on_screen(Rect(x, y, self.width(), _HEIGHT), nearest_screen(screens(), x, y).free, gap=0)
        self.move(place.x, place.y)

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
