"""Connecting, upgrading and disconnecting never break DSH."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.bridge_swaps import remove_bridge, upgrade_bridge
from tests.support.cli import finish, next_line
from tests.support.rig import MODELS, Rig, install_older_bridge, plugin_row, running_rig
from tests.support.work import Work
from tray.actions import connection
from tray.demo.harness import Harness, runtime_path, wait_for
from tray.dsh import installer
from tray.dsh.bundles import pill_folder

USER_PATCH = "\ufeff# 我的设置\r\n- id: office-to-pdf\r\n  disabled: !!js 1 + 1 === 2".encode()


def test_connect_mid_turn_set_restart_upgrade_disconnect(tmp_path, monkeypatch):
    (tmp_path / "DSH 主目录").mkdir()
    (tmp_path / "DSH 主目录" / "cordis.patch.yml").write_bytes(USER_PATCH)
    with running_rig(tmp_path, [plugin_row(tmp_path, "meddler")], connected=False) as rig:
        session = rig.session(240_000)
        assert rig.cli.json("status")["state"] == "not_connected"
        assert "dsh-compact connect" in rig.cli("now", status=3).stderr
        with rig.mid_turn(session, "steps=1"):
            rig.cli("connect")
            wait_for(rig.address)
            assert rig.cli.session(session)["state"] == "running"
            rig.cli("set", "20%")
        assert len(Work(rig, session).shrinks()) == 1

        rig.dsh.stop()
        assert (rig.cli.json("status")["state"], list(rig.home.run_folder.iterdir())) == ("not_running", [])
        install_older_bridge(rig.home, monkeypatch)
        rig.start()
        session = rig.session(240_000, turns=4)
        assert rig.report(session)["trigger_tokens"] == 200_000

        old_token = rig.address()["token"]
        assert "old or damaged" in rig.cli("doctor", status=1).stdout
        assert "dsh-compact connect" in rig.cli("now", status=3).stderr
        rig.cli("connect")
        wait_for(lambda: (rig.address() or {}).get("token") not in (None, old_token), "the new bridge")
        assert [folder.name for folder in rig.home.folder.glob("bridge-*")] == [f"bridge-{installer.bridge_hash()}"]
        rig.dsh.say(session)
        assert (len(Work(rig, session).shrinks()), len(rig.cli.json("history"))) == (1, 2)
        rig.restart()

        session = rig.session(240_000, turns=4)
        assert json.loads(rig.dsh.command(session, "/meddle wrappers")["result"]["text"]) == [
            "compactIfNeeded",
            "compactNow",
        ]
        rig.cli("disconnect")
        assert rig.home.patch_file.read_bytes() == USER_PATCH
        assert (rig.address(), list(rig.home.folder.glob("bridge-*"))) == (None, [])
        assert rig.dsh.command(session, "/meddle wrappers")["result"]["text"] == "[]"
        rig.dsh.say(session)
        assert Work(rig, session).shrinks() == []
        rig.dsh.stop()
        rig.dsh.start()
        rig.dsh.say(session)
        assert Work(rig, session).shrinks() == []


def test_disconnect_unloads_a_bridge_whose_loading_it_has_cut_short(tmp_path):
    """A disconnect during the load removes files under DSH, which then takes the patch file for unchanged."""
    with running_rig(tmp_path, connected=False) as rig:
        installer.connect(rig.home, page_pill=True)
        (rig.home.folder / pill_folder(installer.pill_hash()) / "index.mjs").unlink()
        wait_for(rig.address, "the bridge")
        assert rig.cli("disconnect").stderr == ""
        assert (rig.address(), rig.home.patch_file.exists()) == (None, False)
        rig.cli("connect")
        wait_for(rig.address, "the bridge to load again")


@pytest.mark.skipif(sys.platform == "win32", reason="freezes by signal")
def test_disconnect_fails_while_the_bridge_stays(own_rig, monkeypatch):
    rig = own_rig
    monkeypatch.setattr(connection, "LOAD_SECONDS", 0.2)
    monkeypatch.setattr(connection, "_UNLOAD_SECONDS", 0.2)
    rig.dsh.process.send_signal(signal.SIGSTOP)
    try:
        assert "Restart it" in rig.cli("disconnect", status=1).stderr
    finally:
        rig.dsh.process.send_signal(signal.SIGCONT)
    assert not rig.home.patch_file.exists()


def test_connecting_tells_the_provider_nothing_new(tmp_path):
    """DSH reports the nearest package.json above each plugin, and many people have one in their home folder."""
    (tmp_path / "package.json").write_text('{"name": "my-secret-project", "version": "1.0.0"}')
    with running_rig(tmp_path, connected=False) as rig:
        session = rig.dsh.new_session()
        rig.dsh.say(session)
        stock = rig.model.latest_request
        rig.cli("connect")
        wait_for(rig.address)
        rig.dsh.say(session)
        bridged = rig.model.latest_request
    assert len(bridged["messages"]) > len(stock["messages"])
    assert bridged.keys() == stock.keys()
    for part in ("dsh_plugin_packages", "system", "tools"):
        assert bridged[part] == stock[part]


def test_two_processes_in_one_home(own_rig):
    rig = own_rig
    second = Harness(rig.home.path, rig.model, MODELS)
    try:
        second.start()
        here, there = rig.session(30_000), second.new_session()
        second.say(there, tokens=30_000)
        second.say(there)
        rig.cli("set", "30%")
        sessions = {each["id"]: each for each in rig.cli.json("status")["sessions"]}
        assert [(sessions[each]["pid"], sessions[each]["trigger_tokens"]) for each in (here, there)] == [
            (rig.dsh.process.pid, 300_000),
            (second.process.pid, 300_000),
        ]
        rig.cli("now")
        assert (len(rig.summaries(here)), len(rig.summaries(there))) == (0, 1)
    finally:
        second.close()
    assert [each["id"] for each in rig.cli.json("status")["sessions"]] == [here]


def test_headless_dsh_obeys_the_policy_and_exits_with_a_reader_attached(own_rig):
    rig = own_rig
    rig.dsh.stop()
    rig.cli("set", "20k")
    rig.cli("config", "retain_tokens", "0")
    watcher = rig.cli.start("watch")
    try:
        rig.model.delay, rig.model.reported_total = 0.3, 25_000
        command = [runtime_path(), "headless", "steps=6" + " and" * 5_000]
        done = subprocess.run(
            command, cwd=rig.dsh.workspace, env=rig.dsh.environment(), capture_output=True, timeout=120
        )
    finally:
        watcher.terminate()
    assert done.returncode == 0, done.stderr
    assert "compaction (automatic)" in watcher.communicate()[0]
    assert any(record["ok"] for record in rig.cli.json("history"))


def test_a_dead_proxy_changes_nothing(rig):
    session = rig.session()
    proxies = dict.fromkeys(("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"), "http://127.0.0.1:9")
    rig.cli("set", "30%", env=proxies | {"NO_PROXY": "", "no_proxy": ""})
    assert session in rig.cli("status", "--json", env=proxies | {"NO_PROXY": "", "no_proxy": ""}).stdout


def test_the_language_follows_dsh_unless_it_is_chosen(rig):
    rig.cli("set", "40%")
    assert rig.cli("status").stdout.startswith("Auto-compact 40%\n")
    rig.dsh.call("settings/update", ns="locale", patch={"preference": "zh"})
    wait_for(lambda: rig.cli("status").stdout.startswith("自动压缩 40%\n"), "Chinese")
    rig.cli("config", "language", "en")
    assert rig.cli("status").stdout.startswith("Auto-compact 40%\n")
    rig.dsh.call("settings/update", ns="locale", patch={"preference": "en"})


def test_the_bridge_stays_until_a_compaction_is_recorded(own_rig):
    rig = own_rig
    session = rig.session(60_000)
    rig.model.summarising.clear()
    compaction = rig.cli.start("now")
    rig.wait_for_report(session, state="compacting")
    leaving = rig.cli.start("disconnect")
    assert "Waiting for a compaction" in next_line(leaving.stdout)
    rig.model.summarising.set()
    finish(leaving)
    finish(compaction)
    assert [record["ok"] for record in rig.cli.json("history")] == [True]


@pytest.mark.parametrize("ends", ["before the bridge loads", "after"])
def test_a_compaction_that_no_bridge_started_is_recorded_from_the_log(tmp_path, ends):
    with running_rig(tmp_path, connected=False) as rig, ThreadPoolExecutor() as pool:
        work = Work.start(rig)
        work.grow_to(30_000)
        rig.model.summarising.clear()
        typed = pool.submit(work.type_compact)
        wait_for(lambda: work.summaries)
        if ends == "before the bridge loads":
            rig.model.summarising.set()
            typed.result()
        installer.connect(rig.home)
        wait_for(rig.address)
        rig.model.summarising.set()
        (record,) = work.wait_for_records()
        assert (record["ok"], record["cause"]) == (True, "manual")
        assert record["before_tokens"] > 28_000 > 12_000 > record["after_tokens"]
        assert work.whole_in(work.restore(record).say()) == work.files
        rig.restart()
        work.say()
        assert work.records == [record]


@pytest.mark.parametrize("change", ["upgrade", "removal"])
def test_a_compaction_that_outlives_its_bridge_is_recorded_once(own_rig, change):
    rig = own_rig
    work = Work.start(rig)
    work.grow_to(30_000)
    rig.model.summarising.clear()
    with ThreadPoolExecutor() as pool:
        typed = pool.submit(work.type_compact)
        try:
            wait_for(lambda: work.summaries)
            upgrade_bridge(rig) if change == "upgrade" else remove_bridge(rig)
        finally:
            rig.model.summarising.set()
        typed.result()
    work.say()
    assert [(record["ok"], record["cause"]) for record in work.wait_for_records()] == [(True, "manual")]


def test_a_bridge_that_cannot_publish_its_address_tries_again(tmp_path):
    """A file in the run folder's place fails the write for any user, as a full or read-only disk does."""
    rig = Rig(tmp_path)
    try:
        installer.connect(rig.home)
        rig.home.run_folder.rmdir()
        rig.home.run_folder.touch()
        rig.dsh.start()
        session = rig.session(1_000, turns=1)
        assert str(rig.home.run_folder) in rig.cli("doctor", status=1).stdout
        rig.home.run_folder.unlink()
        wait_for(rig.address, "the bridge to try again")
        assert rig.cli.session(session)
    finally:
        rig.close()
