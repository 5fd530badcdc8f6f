"""A program that reads a released version's JSON finds every key in today's, with the same type of value."""

import json
import shutil

import pytest

from tests.support.released import FIRST, RELEASES, SECOND, shape_of
from tests.support.rig import key_of
from tests.support.work import Work
from tray.folders import AppFolders

DROPPED = {
    # The breaker has no failures and no timer any more, so these keys are always null.
    ".sessions[].breaker.error: str",
    ".sessions[].breaker.retry_at: int",
    # A bridge that is used at all has every feature.
    ".processes[].features",
    ".processes[].features[]: str",
}


def use_policy(rig, file):
    shutil.copyfile(file, rig.home.policy_file)
    rig.bridge("POST", "/v1/policy/reload")


@pytest.mark.parametrize("release", [FIRST, SECOND], ids=lambda release: release.commit)
def test_exit_statuses(own_rig, release):
    release.replay_commands(own_rig.cli, "no_session")
    release.replay_commands(own_rig.cli, "a_session", session=own_rig.session(30_000, turns=3))


def test_a_home_that_was_reset_keeps_dshs_own_behaviour(rig):
    use_policy(rig, SECOND.folder / "policy-after-reset.json")
    work = Work.start(rig, trigger=30_000)
    work.grow_to(40_000)
    work.say()
    assert {(record["ok"], record["ahead"]) for record in work.records} == {(True, False)}
    assert work.checkpoint.strip() == rig.model.summarise(work.summaries[-1])
    assert work.request.request["tools"] == work.replies[0].request["tools"]


def fill_in_every_key(rig):
    """Leaves sessions in each state that the released outputs show, and returns one that has compacted."""
    use_policy(rig, FIRST.folder / "policy.json")
    compacted = rig.session(90_000, "w200k", "Compacted", turns=12)
    report = rig.report(compacted)
    assert (report["trigger_tokens"], report["retain_tokens"]) == (60_000, 8_000)
    assert report["summariser"]["model"] == key_of("deepseek-v4-pro")

    use_policy(rig, SECOND.folder / "policy.json")
    assert rig.report(compacted)["summariser"]["missing_fallbacks"] == ["gone/model"]
    rig.cli("set", "off", "--session", rig.session())
    for scope in (("--project", rig.dsh.workspace), ("--model", key_of("w200k")), ("--session", compacted)):
        rig.cli("config", "retain_tokens", "8k", *scope)
    rig.cli("config", "summary.template", "terse", "--project", rig.dsh.workspace)
    rig.cli("config", "summary.ahead", "false", "--model", key_of("w500k"))
    rig.cli("set", "40%", "--project", rig.dsh.workspace)
    rig.cli("keep", "Use pnpm.", "--project", rig.dsh.workspace)
    rig.cli("keep", "Keep the API stable.", "--session", compacted)
    rig.session(8_000, turns=4)
    rig.dsh.fork(compacted)
    trimmed = Work.start(rig, model="w200k")
    trimmed.say("read=11000,11000,11000,11000,11000")
    digested = Work.start(rig, model="w200k")
    digested.grow_to(52_000)
    digested.wait_for(ahead="ready")
    assert digested.compact(model=False)["status"] == "done"
    ready = Work.start(rig, model="w200k")
    ready.grow_to(52_000)
    ready.wait_for(ahead="ready")

    stuck = Work.start(rig)
    rig.cli("set", "20k", "--session", stuck.id)
    rig.cli("keep", "记住这条规则。" * 2_800, "--session", stuck.id)
    rig.cli("config", "summary.keep_user_tokens", "20k", "--session", stuck.id)
    stuck.say("read=3000")
    stuck.say("read=3000")

    rig.model.summary_status = 400
    rig.cli("now", "--session", rig.session(30_000, "w200k", "Failing", turns=3), status=1)
    return compacted


def test_json_keys(rig):
    config = AppFolders.of_user().config
    config.mkdir(parents=True, exist_ok=True)
    shutil.copy(SECOND.folder / "prices.json", config)
    session = fill_in_every_key(rig)
    today = {
        "status.json": rig.cli.json("status"),
        "history.json": rig.cli.json("history"),
        "unused.json": json.loads(rig.cli("history", "--unused", "--json").stdout),
        "advise.json": json.loads(rig.cli("advise", "--session", session, "--json").stdout),
    }
    shapes = {name: shape_of(output) for name, output in today.items()}
    rig.cli("set", "500k", "--no-compact")
    shapes["status.json"] |= shape_of(rig.cli.json("status"))
    lost = {
        (release.commit, name, key)
        for release in RELEASES
        for name in today.keys() & {file.name for file in release.folder.iterdir()}
        for key in shape_of(release.json(name)) - shapes[name] - DROPPED
    }
    assert not lost, "\n".join(map(str, sorted(lost)))
