"""Each session gets its own policy, from the session, its model, its project and all sessions."""

import json

import pytest

from tests.support.rig import key_of, running_rig

LOCAL = {"local": {"models": [{"id": "small", "contextWindow": 131_072, "maxTokens": 8_192}]}}
FLASH = key_of("deepseek-flash")


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    with running_rig(tmp_path_factory.mktemp("dsh"), providers=LOCAL) as rig:
        yield rig


def session_in(rig, folder):
    folder.mkdir(parents=True, exist_ok=True)
    session = rig.dsh.call("session/create", request={"cwd": str(folder), "agentPreset": "standard"})["sessionId"]
    rig.dsh.select_model(session, "deepseek-flash")
    return session


def grow_and_compact(rig, session):
    for _ in range(3):
        rig.dsh.say(session, tokens=15_000)
    assert rig.bridge("POST", f"/v1/sessions/{session}/compact", {"tail": False})["status"] == "done"


def test_a_project_covers_the_sessions_in_and_below_its_folder(rig, tmp_path):
    app = tmp_path / "应用 app"
    inside, below, beside = (session_in(rig, each) for each in (app, app / "docs", tmp_path / "应用 app2"))

    def triggers():
        return [rig.report(each)["trigger_tokens"] for each in (inside, below, beside)]

    rig.write_policy(threshold={"percent": 60})
    rig.cli("set", "30%", "--project", f"{app}/")
    assert triggers() == [300_000, 300_000, 600_000]
    rig.cli("set", "100k", "--project", app / "docs")
    assert triggers() == [300_000, 100_000, 600_000]

    report = rig.report(inside)
    assert report["sources"]["threshold"] == {"scope": "project", "owner": str(app)}
    assert report["threshold"]["scope"] == "project"
    assert f"{app}\n" in rig.cli("status", "--session", inside).stdout

    rig.cli("keep", "--project", app, "Use tabs.")
    rig.cli("keep", "--session", below, "Write in British English.")
    grow_and_compact(rig, below)
    rig.dsh.say(below)
    request = rig.model.replies(below)[-1].text
    assert request.index("Use tabs.") < request.index("Write in British English.")

    rig.cli("set", "50%", "--model", FLASH)
    assert triggers() == [500_000] * 3
    assert "Project docs has its own threshold: 100K" in rig.cli("set", "default", "--model", FLASH).stdout


def test_a_local_model_keeps_its_text_and_its_one_slot(rig):
    local, remote = rig.session(), rig.session()
    rig.dsh.select_model(local, "small", provider="local")
    elsewhere = key_of("w200k")
    assert "local/small" in rig.cli("config", "summary.model", elsewhere).stderr
    assert [rig.report(each)["other_providers"] for each in (local, remote)] == [[elsewhere], []]

    rig.cli("config", "summary.model", "local/small", "--model", "local/small")
    rig.cli("config", "summary.ahead", "off", "--model", "local/small")
    rig.cli("config", "retain_tokens", "5k", "--session", remote)
    sessions = {each["id"]: each for each in rig.cli.json("status")["sessions"]}
    assert sessions[local]["other_providers"] == []
    assert [sessions[each]["settings"]["summary.ahead"] for each in (local, remote)] == [False, True]
    assert [sessions[each]["retain_tokens"] == 5_000 for each in (local, remote)] == [False, True]
    assert json.loads(rig.home.policy_file.read_bytes()).keys().isdisjoint({"models", "sessions"})

    for session, summariser in ((local, "small"), (remote, "w200k")):
        grow_and_compact(rig, session)
        assert {call.model for call in rig.summaries(session)} == {summariser}
