"""What each intent does: a call on the controller, or a window to open."""

from collections.abc import Callable, Coroutine
from typing import Any, Protocol

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from tray.actions.compaction import CompactionFailed
from tray.bridge.failures import why_nothing
from tray.bridge.wire import Compaction, Outcome
from tray.controller import Controller
from tray.i18n import message
from tray.labels.intents import CompactRequest, ConnectRequest, Intent, NotesRequest
from tray.problems import Problem
from tray.settings.policy import Target
from tray.settings.thresholds import RECOMMENDED, Change

Work = Coroutine[Any, Any, object]


class Windows(Protocol):
    """What intents need of whoever owns the windows."""

    def open_popover(self) -> None: ...
    def open_window(self, name: str, page: str) -> None: ...
    def open_editor(self, intent: Intent, subject: str | NotesRequest) -> None: ...
    def choose_home(self) -> None: ...
    def show_notice(self) -> None: ...
    def show_result(self, record: Compaction) -> None: ...
    async def send_test_notification(self) -> None: ...
    def quit(self) -> None: ...


class IntentHandler:
    def __init__(self, controller: Controller, windows: Windows) -> None:
        self._controller, self._windows = controller, windows

    def perform(self, intent: Intent, value: object) -> None:
        controller = self._controller
        if work := self._work_for(intent, value):
            controller.set_notice(None)
            task = controller.tasks.start(work)
            task.add_done_callback(lambda _: None if task.cancelled() else self._windows.show_notice())
            return
        try:
            self._do_at_once(intent, value)
        except Problem as problem:
            controller.set_notice(problem.message, "error")

    def _work_for(self, intent: Intent, value: Any) -> Work | None:
        """Intents that wait for DSH or the disk. Their scope is read now, while it is still the one on screen."""
        controller = self._controller
        work: dict[Intent, Callable[[], Work]] = {
            Intent.CONNECT: lambda: self._connect(value),
            Intent.ANSWER_THRESHOLD_OFFER: lambda: self._answer_threshold_offer(value),
            Intent.UPGRADE: controller.connection.connect,
            Intent.SET_PAGE_PILL: lambda: controller.connection.set_page_pill(value),
            Intent.DISCONNECT: controller.connection.disconnect,
            Intent.USE_HOME: lambda: controller.connection.choose_home(value),
            Intent.IMPORT: self._import,
            Intent.RESTORE_RECOMMENDED: lambda: controller.settings.reset_recommended(value),
            Intent.SET_AUTOSTART: lambda: controller.settings.configure("autostart", value),
            Intent.SET_THRESHOLD: lambda: self._set_threshold(
                value, controller.snapshot.edited_target(controller.snapshot.current)
            ),
            Intent.CHANGE_THRESHOLD: lambda: self._set_threshold(*value),
            Intent.CLEAR_OVERRIDE: lambda: self._set_threshold("default", value),
            Intent.CLEAR_SETTING: lambda: controller.settings.clear_overrides([value[0]], value[1]),
            Intent.KEEP_WITH_PROVIDER: lambda: controller.settings.keep_with_provider(value),
            Intent.COMPACT: lambda: self._compact(value),
            Intent.CANCEL_COMPACTION: lambda: controller.compaction.cancel(value),
            Intent.PUT_AWAY_LAST_STEP: lambda: controller.context.put_away_last_step(value),
            Intent.TAKE_BACK: lambda: controller.context.take_back(value),
            Intent.UNDO: lambda: controller.restore.as_copy(value),
            Intent.KEEP_NOTES: lambda: controller.settings.set_notes(*value),
            Intent.KEEP_PROJECT_NOTES: lambda: controller.settings.set_project_notes(*value),
            Intent.TEST_NOTIFICATION: self._windows.send_test_notification,
        }
        return work[intent]() if intent in work else None

    def _do_at_once(self, intent: Intent, value: Any) -> None:
        controller, windows = self._controller, self._windows
        actions: dict[Intent, Callable[[], object]] = {
            Intent.OPEN: windows.open_popover,
            Intent.PREVIEW: lambda: controller.selection.preview(value),
            Intent.PIN_SESSION: lambda: controller.selection.pin(value),
            Intent.CHOOSE_SCOPE: lambda: controller.selection.choose_scope(value),
            Intent.CHOOSE_HOME: windows.choose_home,
            Intent.DECLINE_IMPORT: lambda: controller.files.save_preferences(import_offered=True),
            Intent.MOVE_PILL: lambda: controller.files.save_preferences(pill_position=value),
            Intent.SNOOZE: lambda: controller.settings.snooze(value),
            Intent.READ_AUTOSTART: controller.settings.read_autostart,
            Intent.HISTORY: lambda: windows.open_window("history", value or "compactions"),
            Intent.DRAFT: lambda: windows.open_editor(intent, value),
            Intent.CORRECT_SUMMARY: lambda: windows.open_editor(intent, value),
            Intent.HAND_OFF: lambda: windows.open_editor(intent, value),
            Intent.EDIT_NOTES: lambda: windows.open_editor(intent, value),
            Intent.SETTINGS: lambda: self._open_settings(value),
            Intent.OPEN_DEMO: lambda: QDesktopServices.openUrl(QUrl(controller.snapshot.demo_url or "")),
            Intent.QUIT: windows.quit,
        }
        actions[intent]()

    def _open_settings(self, page: str | None) -> None:
        self.perform(Intent.READ_AUTOSTART, None)
        self._windows.open_window("settings", page or "compaction")

    async def _connect(self, request: ConnectRequest) -> None:
        if request.recommended is not None:
            await self._answer_threshold_offer(request.recommended)
        await self._controller.connection.connect(page_pill=request.page_pill)

    async def _answer_threshold_offer(self, is_wanted: bool) -> None:
        """It starts no compaction: a session that is over the new trigger is compacted at its next step."""
        if is_wanted:
            await self._controller.thresholds.set(RECOMMENDED, Target(), compact=False)
        self._controller.files.save_preferences(threshold_offered=True)

    async def _import(self) -> None:
        found = await self._controller.settings.import_plugins()
        self._controller.set_notice(message("import.done" if found else "import.nothing"), "good" if found else "plain")

    async def _set_threshold(self, change: Change, target: Target) -> None:
        if compaction := await self._controller.thresholds.set(change, target):
            self._report(await compaction)

    async def _compact(self, request: CompactRequest) -> None:
        self._report(await self._controller.compaction.compact_now(request.session_id, model=request.model))

    def _report(self, outcome: Outcome) -> None:
        if outcome.status == "failed":
            raise CompactionFailed(outcome)
        if outcome.status == "nothing":
            self._controller.set_notice(why_nothing(outcome.reason))
        if outcome.status == "done" and outcome.record:
            self._windows.show_result(outcome.record)
