"""The pill comes and goes in an open page, and outlives its bridge."""

import json
import subprocess
from contextlib import closing

import pytest

from tests.support.page import PILL
from tests.support.rig import Rig, install_older_bridge
from tray.demo.harness import runtime_path, wait_for
from tray.dsh import installer

NAME = "dsh-compact-tray-pill"


@pytest.fixture
def tab(rig):
    installer.connect(rig.home, page_pill=True)
    rig.session_id = rig.listed_session("Open", "read=9000,600", "read=9000,600", "read=9000")
    opened = rig.open_tab(rig.session_id)
    opened.wait_for_part("heading", "Auto-compact 40%")
    return opened


def next_request(rig):
    rig.dsh.say(rig.session_id)
    return rig.model.replies(rig.session_id)[-1].request


def wait_for_another_bridge(rig, old):
    wait_for(lambda: rig.address() not in (None, old), "another bridge")


def test_the_provider_is_told_a_name_only_while_the_pill_is_on(rig, tab):
    bridge = rig.address()
    assert {"name": NAME, "version": "1.0.0"} in next_request(rig)["dsh_plugin_packages"]["packages"]

    installer.set_page_pill(rig.home, False)
    has_style = f"[...document.querySelectorAll('style')].some(each => each.textContent.includes('{PILL}'))"
    wait_for(lambda: not tab.evaluate(has_style), "its style to go")
    assert tab.query(PILL, "true") is None
    request = next_request(rig)
    assert request["dsh_plugin_packages"]["packages"]
    assert "compact-tray" not in json.dumps(request)
    assert rig.report(rig.session_id)["viewed_at"] == 0

    installer.set_page_pill(rig.home, True)
    tab.wait_for_part("heading", "Auto-compact 40%")
    assert rig.address() == bridge


def test_an_upgrade_replaces_the_pill_in_an_open_page(rig, tab, monkeypatch):
    files = installer._pill_bundle()
    older = {
        **files,
        "sentences.json": files["sentences.json"].replace(b"Auto-compact", b"Older host"),
        "client.pill.js": files["client.pill.js"].replace(b"}, heading)", b"}, `${heading} older page`)"),
    }
    with monkeypatch.context() as patch:
        patch.setattr(installer, "_pill_bundle", lambda: older)
        installer.connect(rig.home)
    tab.wait_for_part("heading", "Older host 40% older page")
    assert installer.freshness(rig.home) == "outdated"
    installer.connect(rig.home)
    tab.wait_for_part("heading", "Auto-compact 40%")
    assert tab.evaluate(f"document.querySelectorAll('{PILL}').length") == 1


def test_a_new_bridge_is_told_what_is_on_screen(rig, tab, monkeypatch):
    old = rig.address()
    install_older_bridge(rig.home, monkeypatch)
    wait_for_another_bridge(rig, old)
    wait_for(lambda: rig.report(rig.session_id)["viewed_at"], "the new bridge to be told")
    rig.write_policy(threshold={"percent": 30})
    tab.wait_for_part("heading", "Auto-compact 30%")
    old = rig.address()
    installer.connect(rig.home)
    wait_for_another_bridge(rig, old)


def test_it_says_when_there_is_no_bridge(rig, tab):
    patch = rig.home.patch_file.read_bytes()
    disabled = f"- id: compact-tray-{installer.bridge_hash()}\n  disabled: true\n"
    rig.home.patch_file.write_bytes(patch + disabled.encode())
    try:
        tab.wait_for_part("status", "Not connected")
        assert (tab.part("heading"), tab.part("compact", "e.ariaDisabled")) == ("Auto-compact", "true")
        tab.press("open")
        tab.wait_for_words("note", "is not connected to this DSH")
    finally:
        rig.home.patch_file.write_bytes(patch)
    tab.wait_for_part("heading", "Auto-compact 40%")
    wait_for(rig.address, "the bridge to listen")


def test_disconnect_takes_it_out_of_an_open_page(rig, tab):
    installer.disconnect(rig.home)
    wait_for(lambda: rig.address() is None and not tab.query(PILL, "true"), "both plugins to go")
    assert "compact-tray" not in json.dumps(next_request(rig))
    installer.connect(rig.home, page_pill=True)
    tab.wait_for_part("heading", "Auto-compact 40%")
    wait_for(rig.address, "the bridge to listen")


def test_a_dsh_with_no_page_works_and_exits(tmp_path):
    with closing(Rig(tmp_path)) as rig:
        installer.connect(rig.home, page_pill=True)
        command = [runtime_path(), "headless", "read=500"]
        done = subprocess.run(command, cwd=rig.dsh.workspace, env=rig.dsh.environment(), capture_output=True)
    assert (done.returncode, len(rig.model.calls)) == (0, 2), done.stderr
    assert b"compact-tray" not in done.stdout + done.stderr
