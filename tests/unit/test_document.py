"""policy.json under bad luck: nothing is lost."""

import errno
import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from tests.support.cli import PROJECT, Cli
from tray.problems import Problem
from tray.settings.document import Document, put
from tray.settings.policy import Target, Threshold, build_policy
from tray.settings.thresholds import store_change
from tray.storage import MAX_FILE_BYTES

WRITER = """
import os, pathlib, sys
from tray.settings.document import Document, put
from tray.settings.policy import build_policy
policy = Document(pathlib.Path(sys.argv[1]), build_policy)
"""


def writer(home, code):
    return subprocess.Popen([sys.executable, "-c", WRITER + code, str(home.policy_file)], cwd=PROJECT)


@pytest.fixture
def policy(home):
    document = Document(home.policy_file, build_policy)
    change(document, Threshold(percent=40))
    return document


def change(document, value, *target):
    return document.edit(lambda stored: store_change(stored, Target(*target), value, [Target()] if target else []))


def test_unknown_keys_survive_at_every_level(policy):
    policy.path.write_text(
        '{"later": [1], "threshold": {"percent": 40, "why": "mine"}, "guard": {"x": "保留"}}', encoding="utf-8"
    )
    change(policy, Threshold(tokens=100_000))
    policy.edit(lambda stored: put(stored, "guard.enabled", False))
    assert json.loads(policy.path.read_bytes()) == {
        "version": 1,
        "later": [1],
        "threshold": {"enabled": True, "tokens": 100_000, "why": "mine"},
        "guard": {"x": "保留", "enabled": False},
    }


def test_off_remembers_the_value_and_on_leaves_no_empty_override(policy):
    for word in ("off", "on"):
        change(policy, word)
        change(policy, word, "model", "a/b")
        assert policy.value.threshold == Threshold(word == "on", 40)
    assert policy.value.models == {}


def test_on_for_a_session_beats_a_wider_off(policy):
    change(policy, "off")
    change(policy, "on", "session", "s")
    assert policy.value.sessions == {"s": Threshold()}


def test_a_broken_file_is_copied_before_it_is_rebuilt_from_the_last_good_one(policy):
    policy.path.write_bytes(b'{"threshold": {"percent": 6')
    notice = policy.edit(lambda stored: put(stored, "retain_tokens", 5))
    assert (policy.path.parent / notice.values["copy"]).read_bytes() == b'{"threshold": {"percent": 6'
    assert (policy.value.threshold.percent, policy.value.retain_tokens, policy.problem) == (40, 5, None)


def test_a_newer_file_is_never_overwritten(policy):
    policy.path.write_bytes(b'{"version": 2}')
    with pytest.raises(Problem, match="newer version"):
        change(policy, "off")
    assert policy.path.read_bytes() == b'{"version": 2}'


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_leaves_the_file_as_it_was(policy, monkeypatch, code):
    def fail(_):
        raise OSError(code, os.strerror(code))

    before = policy.path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(Problem, match=f"policy.json cannot be written .{os.strerror(code)}"):
        change(policy, "off")
    assert (policy.path.read_bytes(), list(policy.path.parent.glob("*.tmp"))) == (before, [])


def test_a_writer_killed_in_mid_write_leaves_the_file_and_no_lock(policy, home):
    before = policy.path.read_bytes()
    assert writer(home, "os.fsync = lambda _: os._exit(9)\npolicy.edit(lambda stored: stored.clear())").wait() == 9
    assert policy.path.read_bytes() == before
    change(policy, Threshold(percent=50))
    assert policy.value.threshold.percent == 50


def test_writers_at_once_lose_nothing(policy, home):
    code = (
        "for n in range(25): policy.edit(lambda stored: put(stored, f'sessions.{os.getpid()}-{n}', {'enabled': False}))"
    )
    writers = [writer(home, code) for _ in range(3)]
    assert [each.wait() for each in writers] == [0, 0, 0]
    policy.refresh()
    assert (len(policy.value.sessions), policy.value.threshold.percent) == (75, 40)


@pytest.mark.parametrize("was_cut_short", [False, True])
def test_what_an_editor_saves_during_an_edit_is_kept(policy, monkeypatch, was_cut_short):
    saves = ['{"mine": 1}']

    def save(*_):
        if saves:
            policy.path.write_text(saves.pop())

    def edit(stored):
        save()
        put(stored, "safeguards", False)

    if was_cut_short:
        policy.path.write_text("")
        monkeypatch.setattr("time.sleep", save)
    assert policy.edit(edit) is None
    assert json.loads(policy.path.read_bytes()) == {"version": 1, "mine": 1, "safeguards": False}


def test_with_no_room_for_the_backup_a_change_applies_and_says_so(policy, home):
    backup = home.folder / "policy.last-good.json"
    backup.unlink()
    backup.mkdir()
    done = Cli(home)("set", "60%")
    assert ("60%" in done.stdout, "saved and in force, but its backup is not" in done.stderr) == (True, True)
    assert Cli(home).json("status")["threshold"]["percent"] == 60


def test_the_last_good_policy_outlives_a_file_that_is_gone_for_a_moment(policy):
    policy.path.unlink()
    policy.refresh()
    policy.path.write_text('{"threshold": {"percent": 50},}')
    policy.refresh()
    assert (policy.value.threshold.percent, policy.problem.key) == (40, "file.not_json")


def test_a_passing_read_error_does_not_stick_and_costs_no_edit(policy, monkeypatch):
    def in_use(*_, **__):
        raise PermissionError(errno.EACCES, "in use by another process")

    policy.path.write_text('{"threshold": {"percent": 55}}')
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", in_use)
        policy.refresh()
        with pytest.raises(Problem, match="cannot be read"):
            change(policy, "off")
    assert policy.problem.key == "file.unreadable"
    policy.refresh()
    assert (policy.value.threshold, policy.problem) == (Threshold(percent=55), None)


def test_half_an_emoji_in_a_key_or_a_value_is_replaced(policy):
    policy.path.write_text(
        '{"\\ud83d": 1, "threshold": {"\\uD83D": 1}, "summary": {"prompt": "a\\ud83d\\ude00\\ud83d"}}'
    )
    policy.refresh()
    assert (policy.value.summary.prompt, policy.problem) == ("a😀\ufffd", None)


def write_dead_sessions(home, count, group="sessions", entry=None):
    entries = {f"session-{uuid.UUID(int=n)}": entry or {"enabled": False, "percent": 40} for n in range(count)}
    home.policy_file.write_text(json.dumps({"threshold": {"percent": 40}, group: entries}, indent=2))
    assert home.policy_file.stat().st_size > MAX_FILE_BYTES


def test_a_threshold_can_be_set_beside_12000_dead_sessions(policy, home):
    write_dead_sessions(home, 12_000)
    Cli(home)("set", "50%")
    policy.refresh()
    assert (policy.value.threshold.percent, len(policy.value.sessions), policy.problem) == (50, 12_000, None)


def test_reset_works_where_no_other_change_fits(policy, home):
    write_dead_sessions(home, 30_000)
    assert "reset --closed" in Cli(home)("set", "50%", status=1).stderr
    Cli(home)("reset")
    policy.refresh()
    assert (policy.value.threshold, policy.value.sessions, policy.problem) == (None, {}, None)


def test_reset_keeps_notes_that_do_not_fit_in_a_copy(policy, home):
    write_dead_sessions(home, 100, "notes", "x" * 20_000)
    before = home.policy_file.read_bytes()
    warning = Cli(home)("reset").stderr
    [copy] = home.folder.glob("policy.broken-*.json")
    policy.refresh()
    assert (copy.name in warning, copy.read_bytes() == before, policy.value.safeguards) == (True, True, False)
