"""The least that Qt needs to put an icon in the tray."""

from benchmarks.baselines.qt import app  # isort: skip

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QSystemTrayIcon

picture = QPixmap(22, 22)
picture.fill(QColor("#15171c"))
icon = QSystemTrayIcon(QIcon(picture))
icon.show()
app.exec()
