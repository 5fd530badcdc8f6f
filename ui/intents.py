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
    found = await shell.controller.settings.import_plugins()
    shell.controller.set_notice(message("import.done" if found else "import.nothing"), "good" if found else "plain")


def _work_for(shell: "Shell", intent: Intent, value: Any) -> Work | None:
    """Intents that wait for DSH or the disk. Their scope is read now, while it is still the one on screen."""
    controller, snapshot = shell.controller, shell.controller.snapshot
    work: dict[Intent, Callable[[], Work]] = {
        Intent.CONNECT: controller.connection.connect,
        Intent.DISCONNECT: controller.connection.disconnect,
        Intent.USE_HOME: lambda: controller.connection.choose_home(value),
        Intent.IMPORT: lambda: _import(shell),
        Intent.RESET: controller.settings.reset,
        Intent.SET_AUTOSTART: lambda: controller.settings.configure("autostart", value),
        Intent.SET_THRESHOLD: lambda: controller.thresholds.set(value, snapshot.edited_target()),
        Intent.SET_APPLIED_THRESHOLD: lambda: controller.thresholds.set(value, snapshot.applied_target()),
        Intent.CLEAR_OVERRIDE: lambda: controller.thresholds.set("default", value),
        Intent.COMPACT: lambda: controller.compaction.compact_now(value),
        Intent.CANCEL_COMPACTION: lambda: controller.compaction.cancel(value),
        Intent.UNDO: lambda: controller.restore.as_copy(value),
        Intent.TEST_NOTIFICATION: shell.alerts.send_test,
    }
    return work[intent]() if intent in work else None


def _do_at_once(shell: "Shell", intent: Intent, value: Any) -> None:
    controller = shell.controller
    actions: dict[Intent, Callable[[], object]] = {
        Intent.OPEN: shell.open_popover,
        Intent.PREVIEW: lambda: controller.selection.preview(value),
        Intent.PIN_SESSION: lambda: controller.selection.pin(value),
        Intent.CHOOSE_SCOPE: lambda: controller.selection.choose_scope(value),
        Intent.CHOOSE_HOME: lambda: _choose_home(shell),
        Intent.DECLINE_IMPORT: lambda: controller.files.save_preferences(import_offered=True),
        Intent.MOVE_PILL: lambda: controller.files.save_preferences(pill_position=value),
        Intent.SNOOZE: lambda: controller.settings.snooze(value),
        Intent.READ_AUTOSTART: controller.settings.read_autostart,
        Intent.HISTORY: lambda: shell.open_window("history", value or "compactions"),
        Intent.SETTINGS: lambda: _open_settings(shell, value),
        Intent.OPEN_DEMO: lambda: QDesktopServices.openUrl(QUrl(controller.snapshot.demo_url or "")),
        Intent.QUIT: shell.quit,
    }
    actions[intent]()


def perform(shell: "Shell", intent: Intent, value: object) -> None:
    controller = shell.controller
    if work := _work_for(shell, intent, value):
        controller.set_notice(None)
        controller.tasks.start(work).add_done_callback(lambda task: None if task.cancelled() else shell.show_notice())
        return
    try:
        _do_at_once(shell, intent, value)
    except Problem as problem:
        controller.set_notice(problem.message, "error")
