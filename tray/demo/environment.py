"""`--demo`: a scratch home, the real DSH, and three sessions, two of which keep working."""

import itertools
import shutil
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from tray.demo.harness import USUAL_MODELS, Harness, runtime_path
from tray.demo.model import ScriptedModel
from tray.dsh import installer
from tray.dsh.home import Home
from tray.folders import AppFolders
from tray.i18n import Translator
from tray.logs import log_crash
from tray.problems import Problem
from tray.settings.document import Document
from tray.settings.policy import Target, Threshold, build_policy
from tray.settings.thresholds import store_change

_SMALL_MODEL = "demo-small"
_TURN_SECONDS = 8


class DemoEnvironment:
    """Everything lives in one temporary folder, the app's preferences included."""

    def __init__(self) -> None:
        runtime_path()
        self.root = Path(tempfile.mkdtemp(prefix="dsh-compact-demo-"))
        self.home = Home(self.root / "home")
        self.folders = AppFolders.inside(self.root / "app")
        self._model = ScriptedModel()
        self._harness = Harness(self.home.path, self._model, {**USUAL_MODELS, _SMALL_MODEL: (131_072, 32_768)})
        self._closing = threading.Event()
        self._player: threading.Thread | None = None

    def open(self, t: Translator, on_ready: Callable[[str], object], on_problem: Callable[[Problem], object]) -> None:
        """`on_ready` gets the address of DSH's page. Both are called from another thread."""
        installer.connect(self.home)
        policy = Document(self.home.policy_file, build_policy)
        policy.edit(lambda stored: store_change(stored, Target(), Threshold(percent=40)))
        self._model.summary = t("demo.checkpoint")
        self._model.summary_delay = 2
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
        harness = self._harness
        harness.sign_in()
        main = harness.new_session(t("demo.session.main"), "deepseek-flash")
        on_ready(harness.page_url)
        for _ in range(8):
            harness.say(main, tokens=30_000)
        idle = harness.new_session(t("demo.session.idle"), "deepseek-v4-pro")
        for _ in range(6):
            harness.say(idle, tokens=50_000)
        small = harness.new_session(t("demo.session.small"), _SMALL_MODEL)
        self._model.delay = 0.8
        for session_id, tokens in itertools.cycle([(small, 9_000), (main, 12_000)]):
            self._model.calls.clear()
            if not harness.is_running(session_id):
                harness.send(session_id, "steps=2", tokens)
            if self._closing.wait(_TURN_SECONDS):
                return
