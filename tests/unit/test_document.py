"""policy.json under bad luck: nothing is lost."""

import errno
import json
import os
import subprocess
import sys

import pytest

from tests.support.cli import PROJECT
from tray.problems import Problem
from tray.settings.document import Document, put
from tray.settings.policy import Target, Threshold, build_policy
from tray.settings.thresholds import store_change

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
