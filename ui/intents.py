"""What each intent does: a call on the controller, or a window to open."""

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QDir, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from tray.i18n import message
from tray.labels.intents import Intent
from tray.problems import Problem

if TYPE_CHECKING:
    from ui.shell import Shell

Work = Coroutine[Any, Any, object]


def _choose_home(shell: "Shell") -> None:
    snapshot = shell.controller.snapshot
    shell.dismiss_popover()
    dialog = QFileDialog(
        shell.windows.get("settings"), snapshot.translator("setting.home"), str(snapshot.home.path.parent)
    )
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.setFilter(dialog.filter() | QDir.Filter.Hidden)  # the usual home, .dsh, is hidden
    dialog.fileSelected.connect(lambda path: shell.perform(Intent.USE_HOME, path))
    dialog.finished.connect(lambda _: None if "settings" in shell.windows else shell.open_popover())
    dialog.finished.connect(dialog.deleteLater)
    shell.dialog = dialog
    dialog.open()


def _open_settings(shell: "Shell", page: str | None) -> None:
    shell.perform(Intent.READ_AUTOSTART, None)
    shell.open_window("settings", page or "threshold")


async def _import(shell: "Shell") -> None:
    found = await shell.controller.import_plugins()
    shell.controller.tell(message("import.done" if found else "import.nothing"), "good" if found else "plain")


def _work_for(shell: "Shell", intent: Intent, value: Any) -> Work | None:
    """Intents that wait for DSH or the disk. Their scope is read now, while it is still the one on screen."""
    controller, snapshot = shell.controller, shell.controller.snapshot
    work: dict[Intent, Callable[[], Work]] = {
        Intent.CONNECT: controller.connect,
        Intent.DISCONNECT: controller.disconnect,
        Intent.USE_HOME: lambda: controller.choose_home(value),
        Intent.IMPORT: lambda: _import(shell),
        Intent.RESET: controller.reset,
        Intent.SET_AUTOSTART: lambda: controller.configure("autostart", value),
        Intent.SET_THRESHOLD: lambda: controller.set_threshold(value, snapshot.edited_target()),
        Intent.SET_APPLIED_THRESHOLD: lambda: controller.set_threshold(value, snapshot.applied_target()),
        Intent.CLEAR_OVERRIDE: lambda: controller.set_threshold("default", value),
        Intent.COMPACT: lambda: controller.compact_now(value),
        Intent.CANCEL_COMPACTION: lambda: controller.cancel_compaction(value),
        Intent.UNDO: lambda: controller.undo(value),
        Intent.TEST_NOTIFICATION: shell.alerts.send_test,
    }
    return work[intent]() if intent in work else None


def _do_at_once(shell: "Shell", intent: Intent, value: Any) -> None:
    controller = shell.controller
    actions: dict[Intent, Callable[[], object]] = {
        Intent.OPEN: shell.open_popover,
        Intent.PREVIEW: lambda: controller.preview(value),
        Intent.PICK_SESSION: lambda: controller.pick(value),
        Intent.CHOOSE_SCOPE: lambda: controller.choose_scope(value),
        Intent.CHOOSE_HOME: lambda: _choose_home(shell),
        Intent.DECLINE_IMPORT: lambda: controller.remember(import_offered=True),
        Intent.MOVE_PILL: lambda: controller.remember(pill_position=value),
        Intent.SNOOZE: lambda: controller.snooze(value),
        Intent.READ_AUTOSTART: controller.read_autostart,
        Intent.HISTORY: lambda: shell.open_window("history", value or "compactions"),
        Intent.SETTINGS: lambda: _open_settings(shell, value),
        Intent.OPEN_DEMO: lambda: QDesktopServices.openUrl(QUrl(controller.snapshot.demo_url or "")),
        Intent.QUIT: shell.quit,
    }
    actions[intent]()


def perform(shell: "Shell", intent: Intent, value: object) -> None:
    controller = shell.controller
    if work := _work_for(shell, intent, value):
        controller.tell(None)
        controller.tasks.start(work).add_done_callback(lambda task: None if task.cancelled() else shell.show_notice())
        return
    try:
        _do_at_once(shell, intent, value)
    except Problem as problem:
        controller.tell(problem.message, "error")
