"""A minimal PySide6 + qasync + httpx tray: one event stream, and a small Chinese popover. It takes a run file."""

from benchmarks.baselines.qt import app  # isort: skip

import asyncio
import json
import ssl
import sys
from pathlib import Path

import qasync
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QSlider,
    QSystemTrayIcon,
    QVBoxLayout,
    QWidget,
)

# httpx would load its command line, and with it packages that only the developers' environment has.
sys.modules["httpx._main"] = None  # type: ignore[assignment]
import httpx  # noqa: E402


class Popover(QWidget):
    def __init__(self) -> None:
        super().__init__(None, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.usage, self.bar = QLabel("已用 0"), QProgressBar()
        presets = QHBoxLayout()
        for percent in range(20, 90, 10):
            preset = QPushButton(f"{percent}%")
            preset.setMinimumWidth(30)
            presets.addWidget(preset)
        column = QVBoxLayout(self)
        for widget in (QLabel("自动压缩 40%"), self.usage, self.bar, QSlider(Qt.Orientation.Horizontal)):
            column.addWidget(widget)
        column.addLayout(presets)
        column.addWidget(QPushButton("立即压缩"))
        self.setFixedWidth(360)
        self.move(8, 32)


class Tray(QSystemTrayIcon):
    def __init__(self) -> None:
        super().__init__()
        self.popover = Popover()  # before the first click, as the app's is
        self.activated.connect(lambda: self.popover.show())
        self.paint("#6a717e")
        self.show()

    def paint(self, colour: str) -> None:
        picture = QPixmap(22, 22)
        picture.fill(QColor(colour))
        self.setIcon(QIcon(picture))

    async def follow(self, run_file: Path) -> None:
        address = json.loads(run_file.read_bytes())  # noqa: ASYNC240
        url, headers = f"http://127.0.0.1:{address['port']}/v1/events", {"authorization": f"Bearer {address['token']}"}
        client = httpx.AsyncClient(trust_env=False, timeout=None, verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
        async with client, client.stream("GET", url, headers=headers) as response:
            self.paint("#15171c")
            async for line in response.aiter_lines():
                if line.startswith("data: {"):
                    for session in json.loads(line.removeprefix("data: "))["sessions"]:
                        self.show_usage(session["used_tokens"] or 0, session["window_tokens"])

    def show_usage(self, used: int, window: int) -> None:
        self.popover.usage.setText(f"已用 {used:,}")
        self.popover.bar.setValue(used * 100 // window)


tray = Tray()
with qasync.QEventLoop(app) as loop:
    asyncio.set_event_loop(loop)
    loop.run_until_complete(tray.follow(Path(sys.argv[1])))
