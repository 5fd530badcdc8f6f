"""The bridge says what a change of the threshold would do, and does it."""

import json
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.rig import key_of, preset_row, running_rig
from tray.demo.harness import wait_for
from tray.lock import locked

EFFECT = ("trigger_tokens", "trigger_percent", "limited_by", "compacts")


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    with running_rig(
        tmp_path_factory.mktemp("dsh"), [preset_row("early", thresholdRatio=0.05, retainRatio=0.01)]
    ) as rig:
        yield rig


def ask(rig, route, session, change, scope="global", owner=None, **more):
    body = {"session_id": session, "scope": scope, "owner": owner, "change": change, **more}
    return rig.bridge("POST", f"/v1/threshold{route}", body)


def stored(rig):
    return json.loads(rig.home.policy_file.read_bytes())


def test_a_preview_is_what_the_change_then_does(rig):
    session = rig.session(60_000, "w128k-r32k", turns=3)
    owners = {"global": None, "project": str(rig.dsh.workspace), "model": key_of("w128k-r32k"), "session": session}
    steps = [
        ("global", {"percent": 80}, 73_728, False),
        ("project", {"percent": 40}, 52_428, True),
        ("global", {"percent": 20}, 52_428, False),
        ("model", {"tokens": 5_000_000}, 73_728, False),
        ("session", "off", None, False),
        ("model", "default", None, False),
        ("session", "on", 52_428, True),
        ("project", "default", 26_214, True),
    ]
    for scope, change, trigger, compacts in steps:
        row = next(each for each in rig.report(session)["threshold_scopes"] if each["scope"] == scope)
        previewed = ask(rig, "/preview", session, change, scope, owners[scope])
        applied = ask(rig, "", session, change, scope, owners[scope], compact=False)
        assert previewed == {key: applied[key] for key in EFFECT}
        assert (previewed["trigger_tokens"], previewed["compacts"]) == (trigger, compacts), (scope, change)
        assert rig.report(session)["trigger_tokens"] == trigger
        if change in ("on", "default"):
            assert row["on_compacts" if change == "on" else "clear_compacts"] == compacts
    assert rig.report(session)["last"] is None
    presets = [(each["trigger_percent"], each["limited_by"]) for each in rig.report(session)["presets"]]
    assert presets == [(percent, "setting") for percent in (20, 30, 40, 50)] + [(56, "window")] * 3


def test_clear_warns_by_dshs_own_threshold_and_compacts(rig):
    rig.write_policy(threshold={"percent": 50}, mine=2**64 + 1)
    session = rig.dsh.new_session(model="deepseek-flash", preset="early")
    for _ in range(4):
        rig.dsh.say(session, tokens=20_000)
    assert rig.report(session)["threshold_scopes"][-1]["clear_compacts"]
    answer = ask(rig, "", session, "default")
    assert (answer["trigger_tokens"], answer["compacting"]) == (50_000, True)
    assert wait_for(lambda: rig.report(session)["last"], "the compaction")["cause"] == "threshold"
    assert stored(rig) == {"version": 1, "mine": 2**64 + 1}


def test_a_refused_change_leaves_the_file_as_it_was(rig, tmp_path):
    rig.write_policy(threshold={"percent": 50})
    before = rig.home.policy_file.read_bytes()
    changes = [None, 40, "40%", {}, {"percent": 81}, {"percent": None}, {"percent": 40, "tokens": 50_000}, ["on"]]
    targets = [("all", None), ("global", "x"), ("model", "bare"), ("session", ""), ("project", str(tmp_path / "no"))]
    for arguments in [*((each,) for each in changes), *(("on", *each) for each in targets)]:
        with pytest.raises(httpx.HTTPStatusError, match="400"):
            ask(rig, "", None, *arguments)
    with locked(rig.home.policy_file, rig.home.policy_file.with_suffix(".lock")):
        assert ask(rig, "", None, "off")["status"] == "locked"
    assert rig.home.policy_file.read_bytes() == before

    rig.home.policy_file.write_text('{"notes": {"a": "mine"},}')
    assert ask(rig, "", None, "off")["status"] == "broken"
    assert "mine" in rig.home.policy_file.read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="freezes by signal")
def test_a_change_that_was_given_up_on_is_not_made_later(rig):
    rig.write_policy(threshold={"percent": 50})
    address, body = rig.address(), {"scope": "global", "change": "off"}
    url, headers = f"http://127.0.0.1:{address['port']}/v1/threshold", {"authorization": f"Bearer {address['token']}"}
    rig.dsh.process.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(httpx.ReadTimeout):
            httpx.post(url, headers=headers, json=body, trust_env=False, timeout=0.2)
    finally:
        rig.dsh.process.send_signal(signal.SIGCONT)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda owner: ask(rig, "", None, "off", "session", owner), "abc"))
    assert (stored(rig)["threshold"], sorted(stored(rig)["sessions"])) == ({"percent": 50}, list("abc"))
