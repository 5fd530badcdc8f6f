"""The app, the command line, two bridges and a text editor write policy.json together, and no write is lost."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.app import running_app, until
from tests.support.cli import finish
from tests.support.rig import MODELS
from tray.demo.harness import Harness, wait_for
from tray.lock import locked
from tray.storage import write_atomically

ROUNDS = 40


def apply_through(home, process, owner):
    run_file = home.run_folder / f"{process.pid}.json"
    address = json.loads(wait_for(lambda: run_file.exists() and run_file.read_bytes(), "the bridge"))
    body = {"scope": "session", "owner": owner, "change": {"percent": 30}}
    url, headers = f"http://127.0.0.1:{address['port']}/v1/threshold", {"authorization": f"Bearer {address['token']}"}
    return httpx.post(url, headers=headers, json=body, trust_env=False, timeout=60, verify=False).json()["status"]


def save_as_an_editor(file, name):
    stored = json.loads(file.read_bytes())
    text = json.dumps(stored | {name: True}, indent="\t").replace("\n", "\r\n")
    write_atomically(file, text.encode("utf-8-sig"))


def test_all_of_them_writing(own_rig):
    rig, file = own_rig, own_rig.home.policy_file
    rig.write_policy()
    second = Harness(rig.home.path, rig.model, MODELS)

    def as_a_bridge(process, name):
        for number in range(ROUNDS):
            while (status := apply_through(rig.home, process, f"{name}-{number}")) != "applied":
                assert status == "locked"

    def as_the_command_line():
        for number in range(2):
            commands = ("keep", "notes"), ("set", "30%")
            started = [rig.cli.start(*each, "--session", f"{each[0]}-{number}") for each in commands]
            for process in started:
                finish(process)

    def as_an_editor():
        """The lock only keeps this save out of the instant before another's rename, which no program can protect."""
        for number in range(ROUNDS):
            with locked(file, file.with_suffix(".lock")):
                save_as_an_editor(file, f"editor-{number}")
            wait_for(lambda: len(json.loads(file.read_bytes()).get("sessions", ())) > number, "a bridge's write")  # noqa: B023

    async def as_the_app(controller):
        for number in range(ROUNDS):
            await controller.settings.set_notes(f"app-{number}", "notes")

    try:
        second.start()
        with running_app(rig.home) as app, ThreadPoolExecutor() as pool:
            until(lambda: sum(peer.usable for peer in app.snapshot.peers) == 2, "both bridges")
            writers = [
                pool.submit(as_a_bridge, rig.dsh.process, "first"),
                pool.submit(as_a_bridge, second.process, "second"),
                pool.submit(as_the_command_line),
                pool.submit(as_an_editor),
                app.controller.tasks.start(as_the_app(app.controller)),
            ]
            until(lambda: all(each.done() for each in writers), "the writers", 180)
            for each in writers:
                each.result()
    finally:
        second.close()

    def names(prefix, count=ROUNDS):
        return {f"{prefix}-{number}" for number in range(count)}

    stored = json.loads(file.read_bytes())
    assert stored["sessions"].keys() == names("first") | names("second") | names("set", 2)
    assert stored["notes"].keys() == names("app") | names("keep", 2)
    assert stored.keys() >= names("editor")
