"""A program that reads a released version's JSON finds every key in today's, with the same type of value."""

from tests.support.released import RELEASED, released_json, replay_commands, shape_of
from tests.support.rig import key_of


def test_exit_statuses_and_json_keys(own_rig):
    rig = own_rig
    replay_commands(rig.cli, "no_session")
    replay_commands(rig.cli, "a_session", session=rig.session(30_000, turns=3))

    rig.home.policy_file.write_bytes((RELEASED / "policy.json").read_bytes())
    session = rig.session(90_000, "w200k", "Compacted")
    report = rig.report(session)
    assert (report["trigger_tokens"], report["retain_tokens"]) == (60_000, 8_000)
    assert report["summariser"]["model"] == key_of("deepseek-v4-pro")
    rig.cli("set", "off", "--session", rig.session())
    rig.session(8_000, turns=4)
    rig.model.summary_status = 400
    failing = rig.session(12_000, "w200k", "Failing", turns=3)
    rig.dsh.say(failing, tokens=60_000)
    rig.dsh.say(failing)
    today = {
        "frame.json": rig.bridge("GET", "/v1/state"),
        "status.json": rig.cli.json("status"),
        "history.json": rig.cli.json("history"),
    }
    for name, output in today.items():
        assert shape_of(released_json(name)) - shape_of(output) == set(), name
