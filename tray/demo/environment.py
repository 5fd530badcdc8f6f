"""`--demo`: a scratch home, the real DSH, and three sessions, two of which keep working."""

import shutil
import tempfile
import threading
import uuid
from collections.abc import Callable
from pathlib import Path

from tray.demo.harness import Harness, runtime_path
from tray.demo.model import ScriptedModel
from tray.demo.page import prepare_page, start_row
from tray.demo.work import MODELS, PERCENT, DemoWork
from tray.dsh import installer
from tray.dsh.home import Home
from tray.folders import AppFolders
from tray.i18n import Translator
from tray.logs import log_crash
from tray.problems import Problem
from tray.settings.document import Document
from tray.settings.policy import Target, Threshold, build_policy
from tray.settings.preferences import build_preferences
from tray.settings.thresholds import store_change


class DemoEnvironment:
    """Everything lives in one temporary folder, the app's preferences included."""

    def __init__(self) -> None:
        runtime_path()
        self.root = Path(tempfile.mkdtemp(prefix="dsh-compact-demo-"))
        self.home = Home(self.root / "home")
        self.folders = AppFolders.inside(self.root / "app")
        preferences = Document(self.folders.config / "preferences.json", build_preferences)
        preferences.edit(lambda stored: stored.update(page_pill=True, page_pill_offered=True))
        self._model = ScriptedModel()
        self.main_id = f"session-{uuid.uuid4()}"
        self._harness = Harness(self.home.path, self._model, MODELS, [start_row(self.root, self.main_id)])
        self._closing = threading.Event()
        self._player: threading.Thread | None = None

    def open(self, t: Translator, on_ready: Callable[[str], object], on_problem: Callable[[Problem], object]) -> None:
        """`on_ready` gets the address of DSH's page. Both are called from another thread."""
        installer.connect(self.home, page_pill=True)
        policy = Document(self.home.policy_file, build_policy)
        policy.edit(lambda stored: store_change(stored, Target(), Threshold(percent=PERCENT)))
        self._harness.launch()

        def play() -> None:
            try:
                self._play(t, on_ready)
            except Exception as error:  # closing stops DSH under whatever call is in progress
                if not self._closing.is_set():
                    log_crash(error)
                    on_problem(error if isinstance(error, Problem) else Problem("demo.exited", output=error))

        self._player = threading.Thread(target=play, daemon=True)
        self._player.start()

    def close(self) -> None:
        self._closing.set()
        self._harness.stop()
        self._model.close()
        if self._player:
            self._player.join(5)
        self._harness.close()
        shutil.rmtree(self.root, ignore_errors=True)

    def _play(self, t: Translator, on_ready: Callable[[str], object]) -> None:
        work = DemoWork(self._harness, t, self._closing)
        self._harness.sign_in()
        work.open_sessions(prepare_page(self._harness, t("demo.workspace")), self.main_id)
        on_ready(self._harness.page_url)
        work.play(self.main_id)
