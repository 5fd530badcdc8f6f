"""The real DSH with the bridge in it, a scripted model, and the command line."""

import json
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.cli import Cli
from tray.demo.harness import PROVIDER, USUAL_MODELS, Harness, loopback_client, wait_for
from tray.demo.model import ScriptedModel
from tray.dsh import installer
from tray.dsh.home import Home
from tray.storage import write_atomically

MODELS = {
    **USUAL_MODELS,
    "w500k": (500_000, 184_000),
    "w200k": (200_000, 32_000),
    "w64k-r8k": (65_536, 8_192),
    "w128k-r64k": (131_072, 65_536),
    "w128k-r32k": (131_072, 32_768),
    "w128k-r8k": (131_072, 8_192),
}
ANTHROPIC_ROUTE = {
    "api": "anthropic-messages",
    "models": [{"id": "signing", "contextWindow": 200_000, "maxTokens": 32_000, "reasoningEfforts": {"high": "high"}}],
}
"""A custom pi-ai provider. Its model signs its thinking once it is in `rig.model.signs_thinking`."""
SHELL = "pwsh" if sys.platform == "win32" else "bash"
"""The name of the tool with which DSH runs a command."""
PLUGINS = Path(__file__).parent / "plugins"


def key_of(model):
    return f"{PROVIDER}/{model}"


class Rig:
    def __init__(self, folder, patches=(), models=MODELS, quick_retries=True):
        self.folder = folder
        self.home = Home(folder / "DSH 主目录")
        self.model = ScriptedModel()
        self.dsh = Harness(self.home.path, self.model, models, patches, quick_retries=quick_retries)
        self.cli = Cli(self.home)
        self._http = loopback_client(60)

    def close(self):
        self.dsh.close()
        self.model.close()
        self._http.close()

    def start(self):
        self.dsh.start()
        output = self.dsh.log.read_text(encoding="utf-8", errors="replace")
        assert not re.search("^compact-tray-.*failed to import", output, re.MULTILINE), output
        wait_for(self.address, "the bridge to listen")

    def restart(self):
        self.dsh.stop()
        self.start()

    def address(self):
        file = self.home.run_folder / f"{self.dsh.process.pid}.json"
        try:
            return json.loads(file.read_bytes())
        except FileNotFoundError:
            return None

    def bridge(self, method, path, body=None):
        """Straight to the bridge."""
        address = self.address()
        url, headers = f"http://127.0.0.1:{address['port']}{path}", {"authorization": f"Bearer {address['token']}"}
        return self._http.request(method, url, headers=headers, json=body).raise_for_status().json()

    def report(self, session_id):
        return next((each for each in self.bridge("GET", "/v1/state")["sessions"] if each["id"] == session_id), None)

    def wait_for_report(self, session_id, **wanted):
        def matching():
            report = self.report(session_id)
            return report if report and wanted.items() <= report.items() else None

        return wait_for(matching, f"a report with {wanted}")

    def session(self, tokens=0, model="deepseek-flash", title=None, turns=6):
        """A new session that has grown by `tokens` over a few turns."""
        session_id = self.dsh.new_session(title, model)
        for _ in range(turns if tokens else 0):
            self.dsh.say(session_id, tokens=tokens // turns)
        return session_id

    def summaries(self, session_id):
        return self.model.summaries(session_id)

    @contextmanager
    def mid_turn(self, session_id, text="go on"):
        """Inside the block, the session waits for the model's first reply."""
        seen = len(self.model.replies(session_id))
        self.model.replying.clear()
        try:
            self.dsh.send(session_id, text)
            wait_for(lambda: len(self.model.replies(session_id)) > seen, "the turn to start")
            yield
        finally:
            self.model.replying.set()
        self.dsh.wait_until_idle(session_id)

    def forget_settings(self):
        self.home.policy_file.unlink(missing_ok=True)
        self.bridge("POST", "/v1/policy/reload")
        self.model.reset()

    def write_policy(self, **policy):
        """Replaces policy.json, and returns once the bridge has read it."""
        write_atomically(self.home.policy_file, json.dumps({"version": 1, **policy}).encode())
        self.bridge("POST", "/v1/policy/reload")


def install_older_bridge(home, monkeypatch, release="an older release"):
    older = {**installer._bundle(), "index.mjs": installer._bundle()["index.mjs"] + f"// {release}\n".encode()}
    with monkeypatch.context() as patch:
        patch.setattr(installer, "_bundle", lambda: older)
        installer.connect(home)


def plugin_row(folder, name, **config):
    """A patch row that loads one of the test plugins, which stand for other people's."""
    copy = shutil.copy(PLUGINS / f"{name}.mjs", folder)
    return {"insert": [{"id": f"test-{name}", "name": str(copy), "config": config}]}


def preset_row(name, **config):
    """A patch row that declares a small preset, with DSH's engine configured so."""
    engine = {"id": "compaction-basic", "name": "@deepseek-ai/dsh-compaction-basic", "config": config}
    plugins = [
        {"id": "tool-todo", "name": "@deepseek-ai/dsh-tool-todo", "config": {"allowParallelInProgress": True}},
        {
            "id": "compaction",
            "name": "cordis:group",
            "group": True,
            "isolate": {"compaction": True},
            "config": [engine],
        },
    ]
    row = {"id": f"preset-{name}", "name": "@deepseek-ai/dsh-agent-preset", "config": {"id": name, "plugins": plugins}}
    return {"insert": [row]}


@contextmanager
def running_rig(folder, patches=(), connected=True, models=MODELS, providers=None, quick_retries=True):
    rig = Rig(folder, patches, models, quick_retries)
    if providers:
        rig.dsh.add_providers(providers)
    try:
        if connected:
            installer.connect(rig.home)
            rig.start()
        else:
            rig.dsh.start()
        yield rig
    finally:
        rig.close()
