"""Runs the real `dsh web` on loopback, and drives it through the API that its own page uses."""

import json
import os
import re
import ssl
import subprocess
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx

from tray.demo import stop_file, wheel_repair
from tray.demo.model import ScriptedModel
from tray.demo.model.images import new_image
from tray.problems import Problem

T = TypeVar("T")

PROVIDER = "deepseek-official"
USUAL_MODELS = {"deepseek-flash": (1_000_000, 256_000), "deepseek-v4-pro": (1_000_000, 256_000)}
"""The windows and output reserves in DSH's own catalogue."""
# The rest of DSH's own entry for deepseek-flash, which a catalogue with more models has to repeat.
_FLASH = {"inputModalities": ["text", "image"], "systemPromptUpdate": "in-history", "toolUpdate": "addition-only"}
# DSH still retries five times, but waits 0.6 s in all where it would wait 16 s.
_QUICK_RETRIES = {"retryPolicy": {"mode": "normal", "backoff": {"initialDelayMs": 20}}}


def wait_for(probe: Callable[[], T | None], what: str = "the condition", seconds: float = 60) -> T:
    """The probe's first truthy answer."""
    started = time.monotonic()
    while (waited := time.monotonic() - started) < seconds:
        if answer := probe():
            return answer
        # A probe may cost DSH 10 ms, so a long wait asks less often.
        time.sleep(min(0.02 + waited / 20, 0.1))
    raise TimeoutError(f"waited {seconds} s for {what}")


def loopback_client(seconds: float) -> httpx.Client:
    return httpx.Client(
        trust_env=False,
        timeout=seconds,
        verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),  # no TLS here, so skip loading the CA bundle
        # A busy DSH closes an idle connection late, just as it is used again, so none is kept.
        limits=httpx.Limits(max_keepalive_connections=0),
    )


def runtime_path() -> Path:
    try:
        from deepseek_harness_runtime import bundled_runtime_path
    except ImportError as error:
        raise Problem("demo.missing") from error
    return Path(bundled_runtime_path())


def _catalogue(models: Mapping[str, tuple[int, int]]) -> dict[str, Any]:
    """A model whose id starts with `deepseek-flash` can do what that one can."""
    if models == USUAL_MODELS:
        return {}
    catalogue = [
        {"id": name, "contextWindow": window, "maxTokens": reserve}
        | (_FLASH if name.startswith("deepseek-flash") else {})
        for name, (window, reserve) in models.items()
    ]
    return {"models": catalogue}


class Harness:
    """`stop()` then `start()` is a cold start. `models` maps an id to its window and output reserve."""

    def __init__(
        self,
        home: Path,
        model: ScriptedModel,
        models: Mapping[str, tuple[int, int]] = USUAL_MODELS,
        patches: Sequence[Mapping[str, Any]] = (),
        *,
        quick_retries: bool = False,
    ) -> None:
        self.home, self.model = home, model
        self.workspace = home.with_name(f"{home.name}-workspace")
        self._temporary = home.with_name("tmp")
        self.log = home.with_name(f"{home.name}-{uuid.uuid4().hex[:6]}.log")
        self.overlay = self.log.with_suffix(".yml")
        self._stop_file = self.log.with_suffix(".stop")
        self.page_url = ""
        self.port = 0
        """0 lets DSH choose. An open page finds a restarted DSH only at its old port."""
        self.process: subprocess.Popen[bytes] | None = None
        self._http = loopback_client(600)
        self._retries = _QUICK_RETRIES if quick_retries else {}
        model.agent.workspace = self.workspace
        for folder in (home, self.workspace, self._temporary):
            folder.mkdir(parents=True, exist_ok=True)
        rows: list[dict[str, Any]] = [{"id": "office-to-pdf", "disabled": True}]
        if deepseek := _catalogue(models) | self._retries:
            rows.append({"id": "llm-deepseek", "config": deepseek})
        rows += stop_file.rows(self._stop_file)
        self._rows = [*rows, *wheel_repair.resolver_rows(self.log.with_suffix(".mjs")), *patches]
        self._has_workspaces = False
        self.overlay.write_text(json.dumps(self._rows), encoding="utf-8")

    def add_providers(self, providers: Mapping[str, Mapping[str, Any]]) -> None:
        """pi-ai providers by name. They use chat completions unless they name an `api`. Call it before `start()`."""
        route = {"api": "openai-completions", "baseURL": self.model.url, "apiKeyEnv": "DEEPSEEK_API_KEY"}
        config = {"providers": {name: {**route, **self._retries, **provider} for name, provider in providers.items()}}
        self._rows.append({"id": "llm-pi-ai", "config": config})
        self.overlay.write_text(json.dumps(self._rows), encoding="utf-8")

    def environment(self) -> dict[str, str]:
        """No proxy, account or skill of the user's reaches this DSH, and it reports to nobody."""
        inherited = {
            name: value for name, value in os.environ.items() if not re.search("^DSH_|^DEEPSEEK_|_PROXY$", name.upper())
        }
        return inherited | {
            "DSH_HOME": str(self.home),
            "DSH_AGENTS_HOME": str(self.workspace / "agents"),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._temporary)),
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_BASE_URL": self.model.url,
            "DEEPSEEK_API_KEY": "scripted",
        }

    def launch(self) -> None:
        if self._has_workspaces:
            wheel_repair.unload_controller(self.home)
            self._has_workspaces = False
        options = ["--patch", str(self.overlay), "--no-open", "--port", str(self.port)]
        command = [str(runtime_path()), "--profile", "web", *options]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command,
                cwd=self.workspace,
                env=self.environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def sign_in(self) -> None:
        def printed_url() -> re.Match[str] | None:
            output = self.log.read_text(encoding="utf-8", errors="replace")
            if self.process is None or self.process.poll() is not None:
                raise Problem("demo.exited", output=output[-1000:])
            return re.search(r"(http://127\.0\.0\.1:\d+)/\?token=\S+(?=\s)", output)

        url = wait_for(printed_url, "DSH to listen", 120)
        self.page_url = url[0]
        self._http.base_url = httpx.URL(url[1])
        self._http.get(self.page_url)  # trades the launch token for a cookie

    def start(self) -> Self:
        self.launch()
        try:
            self.sign_in()
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self) -> None:
        if self.process is None:
            return
        if stop_file.IS_NEEDED:
            self._stop_file.touch()
        else:
            self.process.terminate()
        try:
            self.process.wait(15)
        except subprocess.TimeoutExpired:
            self.kill()
        self._stop_file.unlink(missing_ok=True)

    def kill(self) -> None:
        """A crash: DSH gets no chance to tidy up."""
        assert self.process
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self.stop()
        self._http.close()

    def load_workspaces(self) -> None:
        """DSH's page and archiving need this after each start. It takes a few seconds, and resets the default model."""
        if not self._has_workspaces:
            wheel_repair.load_controller(self.home)
            wait_for(lambda: self._http.post("/api/workspace/archiveSession", json={}).status_code != 404, "workspaces")
            self._has_workspaces = True

    def call(self, method: str, **args: Any) -> Any:
        request = {"type": "client-request", "rpcId": uuid.uuid4().hex, "method": method, "payload": {"args": args}}
        result = self._http.post(f"/api/{method}", json=request).raise_for_status().json()["result"]
        if not result["ok"]:
            raise RuntimeError(f"{method}: {result['error']}")
        return result.get("value")

    def new_session(self, title: str | None = None, model: str | None = None, preset: str = "standard") -> str:
        session_id: str = self.call("session/create", request={"cwd": str(self.workspace), "agentPreset": preset})[
            "sessionId"
        ]
        if title:
            self.rename(session_id, title)
        if model:
            self.select_model(session_id, model)
        return session_id

    def open_session(self, session_id: str) -> None:
        """Loads a stored session without a turn, as showing it on the page does."""
        self.call("commands/list", agentId=session_id)

    def rename(self, session_id: str, title: str) -> None:
        self.call("session/rename", request={"sessionId": session_id, "title": title})

    def select_model(self, session_id: str, model: str, effort: str | None = None, provider: str = PROVIDER) -> None:
        """DSH makes the choice its default too."""
        choice = {"provider": provider, "model": model} | ({"reasoningEffort": effort} if effort else {})
        self.call("session/selectModel", request={"sessionId": session_id, **choice})

    def set_default_model(self, model: str, provider: str = PROVIDER) -> None:
        self.call("settings/update", ns="agent-default-model", patch={"provider": provider, "model": model})

    def stop_turn(self, session_id: str) -> None:
        """Presses Stop."""
        self.call("session/cancel", request={"sessionId": session_id})
        self.model.agent.drop_work(session_id)

    def fork(self, session_id: str, at_seq: int | None = None) -> str:
        place = {} if at_seq is None else {"atSeq": at_seq}
        fork_id: str = self.call("session/fork", request={"sessionId": session_id, **place})["sessionId"]
        return fork_id

    def archive(self, session_id: str) -> None:
        self.load_workspaces()
        self.call("workspace/archiveSession", request={"sessionId": session_id, "stopActivity": True})
        self.model.agent.drop_work(session_id)

    def unarchive(self, session_id: str) -> None:
        self.call("workspace/unarchiveSession", request={"sessionId": session_id})

    def command(self, session_id: str, line: str) -> Any:
        """Types a slash command, such as `/compact`."""
        return self.call("commands/execute", agentId=session_id, line=line, submittedAttachments=[])

    def is_running(self, session_id: str) -> bool:
        rows = self.call("session/list", _request={})["items"]
        return any(row["sessionId"] == session_id and row["running"] for row in rows)

    def send(self, session_id: str, text: str = "go on", tokens: int = 0, images: int = 0) -> None:
        """Starts a turn that adds about `tokens` of text and some small images, and returns at once."""
        content = [{"type": "text", "text": text + " and" * tokens}, *(new_image() for _ in range(images))]
        self.model.prompted_session = session_id
        self.call(
            "session/prompt",
            request={"requestId": uuid.uuid4().hex, "sessionId": session_id, "mode": "queue", "content": content},
        )

    def wait_until_idle(self, session_id: str, seconds: float = 180) -> None:
        def is_idle() -> bool:
            # Each question costs DSH about 10 ms, so it is asked seldom while the agent has steps left.
            with suppress(TimeoutError):
                wait_for(lambda: not self.model.agent.has_work(session_id), seconds=0.5)
            return not self.is_running(session_id)

        wait_for(is_idle, "the turn to end", seconds)

    def say(self, session_id: str, text: str = "go on", tokens: int = 0, images: int = 0) -> None:
        """Runs one whole turn."""
        seen = len(self.model.replies(session_id))
        self.send(session_id, text, tokens, images)
        wait_for(lambda: len(self.model.replies(session_id)) > seen, "the turn to start")
        self.wait_until_idle(session_id)
