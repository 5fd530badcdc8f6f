"""The dialog for choosing a DSH home."""

from PySide6.QtCore import QDir
from PySide6.QtWidgets import QFileDialog, QWidget

from tray.labels.intents import Intent
from tray.state import Snapshot
from ui.widgets.actions import Emit


def home_dialog(parent: QWidget | None, snapshot: Snapshot, emit: Emit) -> QFileDialog:
    dialog = QFileDialog(parent, snapshot.translator("setting.home"), str(snapshot.home.path.parent))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.setFilter(dialog.filter() | QDir.Filter.Hidden)  # the usual home, .dsh, is hidden
    dialog.fileSelected.connect(lambda path: emit(Intent.USE_HOME, path))
    dialog.finished.connect(dialog.deleteLater)
    return dialog
