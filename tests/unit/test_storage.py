"""Files that belong to someone else, are read-only, or lie on a full disk."""

import errno
import os
import stat
import sys
from pathlib import Path

import pytest

from tests.support.cli import Cli
from tests.support.facts import a_snapshot
from tray.doctor.checks import run_checks
from tray.i18n import Translator

USER = (12345, 23456)
as_root = pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="only root can do as sudo does")
PATCH = "- id: mine\n  disabled: true\n"


def owners_under(folder):
    return {path.relative_to(folder).as_posix(): (path.stat().st_uid, path.stat().st_gid) for path in folder.rglob("*")}


@as_root
def test_sudo_leaves_nothing_in_a_users_home_to_root(home):
    home.patch_file.write_text(PATCH)
    home.patch_file.chmod(0o600)
    for path in (home.path, home.patch_file):
        os.chown(path, *USER)
    for command in ("connect", "set 40%", "status", "doctor", "disconnect"):
        Cli(home)(*command.split())
        assert {name for name, owner in owners_under(home.path).items() if owner != USER} == set(), command
    assert (home.patch_file.read_text(), stat.S_IMODE(home.patch_file.stat().st_mode)) == (PATCH, 0o600)


@pytest.mark.parametrize("own_rows", [PATCH, None], ids=["edited", "created"])
def test_a_read_only_patch_file_is_refused(home, own_rows):
    if own_rows:
        home.patch_file.write_text(own_rows)
    Cli(home)("connect")
    before = home.patch_file.read_bytes()
    home.patch_file.chmod(0o444)
    assert "cordis.patch.yml is read-only" in Cli(home)("disconnect", status=1).stderr
    assert (home.patch_file.read_bytes(), len(list(home.folder.glob("bridge-*")))) == (before, 1)


def test_a_read_only_policy_is_refused(home):
    Cli(home)("set", "40%")
    home.policy_file.chmod(0o444)
    assert "policy.json is read-only" in Cli(home)("set", "50%", status=1).stderr
    assert Cli(home).json("status")["threshold"]["percent"] == 40


@pytest.mark.skipif(sys.platform == "win32", reason="a folder's read-only attribute stops no write on Windows")
@pytest.mark.parametrize("name", ["", "run"])
def test_doctor_names_a_read_only_folder(home, name):
    Cli(home)("connect")
    (home.folder / name).chmod(0o555)
    assert f"{home.folder / name} cannot be written (Permission denied)" in Cli(home)("doctor", status=1).stdout
    (home.folder / name).chmod(0o755)
    Cli(home)("doctor")


def test_doctor_names_a_full_disk(home, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Cli(home)("connect")
    monkeypatch.setattr(Path, "write_bytes", fail)
    findings = run_checks(a_snapshot(home=home, peers=()))
    [failure] = [Translator("en")(finding.message) for finding in findings if finding.level == "failed"]
    assert f"{home.folder} cannot be written (No space left on device)" in failure
