import json
import subprocess
import sys

import pytest

from tray.dsh import installer
from tray.dsh.home import Home, find_home
from tray.i18n import Translator
from tray.problems import Problem


def test_a_refused_patch_file_is_untouched_and_gets_no_bridge(home):
    home.patch_file.write_bytes(b"id: a\n")
    with pytest.raises(Problem, match="must be a YAML list"):
        installer.connect(home)
    assert (home.patch_file.read_bytes(), list(home.folder.glob("bridge-*"))) == (b"id: a\n", [])


def test_connecting_twice_does_not_rewrite_the_patch_file(home):
    installer.connect(home)
    before = home.patch_file.stat()
    installer.connect(home)
    assert (home.patch_file.stat().st_ino, home.patch_file.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_damaged_bridge_is_repaired(home):
    installer.connect(home)
    next(home.folder.glob("bridge-*/index.mjs")).unlink()
    assert installer.freshness(home) == "outdated"
    installer.connect(home)
    assert installer.freshness(home) == "current"


def test_a_newer_apps_bridge_is_not_downgraded(home, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(installer, "__version__", "99.0.0")
        newer.setattr(installer, "bridge_hash", lambda: "abc123")
        installer.connect(home)
    assert installer.connect(home).key == "bridge.newer"
    assert (installer.freshness(home), [each.name for each in home.folder.glob("bridge-*")]) == (
        "newer",
        ["bridge-abc123"],
    )


def test_a_commented_out_row_is_not_a_connection(home):
    home.patch_file.write_text("[]\n# - insert:\n#     - id: compact-tray-abc123\n")
    assert installer.freshness(home) == "absent"


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and mode bits")
def test_a_linked_private_patch_file_stays_so(home, tmp_path):
    real = tmp_path / "dotfiles.yml"
    real.write_bytes(b"[]\n")
    real.chmod(0o600)
    home.patch_file.symlink_to(real)
    installer.connect(home)
    assert (home.patch_file.is_symlink(), real.stat().st_mode & 0o777, installer.freshness(home)) == (
        True,
        0o600,
        "current",
    )
    installer.disconnect(home)
    assert real.read_bytes() == b"[]\n"


@pytest.mark.parametrize("exists", [False, True])
def test_only_the_user_can_read_the_run_folder(home, exists):
    if exists:
        home.run_folder.mkdir(parents=True)
    assert installer.connect(home) is None
    if sys.platform == "win32":
        listing = subprocess.run(["icacls", home.run_folder], capture_output=True, check=True).stdout
        assert (listing.count(b":(OI)(CI)(F)"), listing.count(b":(")) == (4, 4)
    else:
        assert home.run_folder.stat().st_mode & 0o777 == 0o700


def test_a_run_folder_that_cannot_be_made_private_is_connected_with_a_warning(home, monkeypatch):
    def refuse(_):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr(installer.system, "make_private", refuse)
    warning = Translator("en")(installer.connect(home))
    assert f"read {home.run_folder}," in warning
    assert "(Operation not permitted)" in warning
    assert installer.freshness(home) == "current"


@pytest.mark.skipif(sys.platform == "darwin", reason="the sandbox's config folder is not macOS's")
def test_the_order_in_which_a_home_is_found(user_folder, monkeypatch):
    def made(*parts):
        user_folder.joinpath(*parts).mkdir(parents=True)
        return user_folder.joinpath(*parts)

    assert not find_home(None, None).exists()
    for folder in (("config", "dsh-desktop", "harness"), (".dsh",)):
        assert Home(made(*folder)) == find_home(None, None)
    state = made("config", "DSH Desktop", "data-directory") / "state.json"
    state.write_text(json.dumps({"activeHome": str(made("active"))}), encoding="utf-8-sig")
    monkeypatch.setenv("DSH_HOME", "  ")
    assert find_home(None, None).path == user_folder / "active"
    monkeypatch.setenv("DSH_HOME", "~/named")
    assert [find_home(*asked).path.name for asked in ((None, None), (None, "chosen"), ("given", "chosen"))] == [
        "named",
        "chosen",
        "given",
    ]
    assert find_home(None, None).path == user_folder / "named"


def test_a_read_only_patch_file_that_we_made_is_not_deleted(home):
    installer.connect(home)
    home.patch_file.chmod(0o400)
    with pytest.raises(Problem, match="read-only"):
        installer.disconnect(home)
    assert installer.freshness(home) == "current"
