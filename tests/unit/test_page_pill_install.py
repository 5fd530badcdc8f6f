import re

import pytest
from hypothesis import given, settings

from tests.support.patch_files import patch_files
from tray.dsh import installer
from tray.dsh.home import Home
from tray.problems import Problem


def copies(home):
    return sorted(folder.name for folder in home.folder.glob("bridge-*"))


def ours(*, pill):
    return [f"bridge-{installer.bridge_hash()}", *[f"bridge-page-{installer.pill_hash()}"] * pill]


def connect_as_release(home, monkeypatch, version, **options):
    with monkeypatch.context() as other:
        other.setattr(installer, "__version__", version)
        other.setattr(installer, "bridge_hash", lambda: "abc123")
        other.setattr(installer, "pill_hash", lambda: "def456")
        installer.connect(home, **options)


@settings(max_examples=25)
@given(original=patch_files())
def test_the_users_file_is_the_same_afterwards(tmp_path_factory, original):
    home = Home(tmp_path_factory.mktemp("home"))
    home.patch_file.write_bytes(original)
    installer.connect(home)
    connected = home.patch_file.read_bytes()
    for on in (True, False, True):
        installer.set_page_pill(home, on)
        assert (installer.has_page_pill(home), installer.freshness(home)) == (on, "current")
        assert (copies(home), home.patch_file.read_bytes() == connected) == (ours(pill=on), not on)
    installer.disconnect(home)
    assert (home.patch_file.read_bytes(), copies(home)) == (original, [])


@pytest.mark.parametrize("had", [False, True])
@pytest.mark.parametrize("asked", [None, False, True])
def test_an_upgrade_keeps_the_choice_unless_it_is_given(home, monkeypatch, had, asked):
    connect_as_release(home, monkeypatch, "0.0.1", page_pill=had)
    installer.connect(home, page_pill=asked)
    assert (installer.freshness(home), copies(home)) == ("current", ours(pill=had if asked is None else asked))


def test_the_switch_leaves_an_older_bridge_running(home, monkeypatch):
    connect_as_release(home, monkeypatch, "0.0.1")
    installer.set_page_pill(home, True)
    assert copies(home) == ["bridge-abc123", f"bridge-page-{installer.pill_hash()}"]


def test_a_newer_apps_pill_is_kept_but_can_be_switched_off(home, monkeypatch):
    connect_as_release(home, monkeypatch, "99.0.0", page_pill=True)
    installer.connect(home, page_pill=True)
    assert copies(home) == ["bridge-abc123", "bridge-page-def456"]
    installer.connect(home, page_pill=False)
    assert (copies(home), installer.has_page_pill(home)) == (["bridge-abc123"], False)


def test_the_switch_does_not_connect(home):
    installer.set_page_pill(home, True)
    assert list(home.path.iterdir()) == []


def test_a_damaged_pill_is_repaired(home):
    installer.connect(home, page_pill=True)
    next(home.folder.glob("bridge-page-*/client.js")).write_bytes(b"")
    assert installer.freshness(home) == "outdated"
    installer.connect(home)
    assert (installer.freshness(home), installer.has_page_pill(home)) == ("current", True)


def test_a_pill_whose_bridge_was_deleted_by_hand_is_no_connection_and_can_be_removed(home):
    installer.connect(home, page_pill=True)
    home.patch_file.write_text(re.sub(r"- insert:\n.*\n.*\n", "", home.patch_file.read_text(), count=1))
    assert (installer.freshness(home), installer.has_page_pill(home)) == ("absent", True)
    installer.set_page_pill(home, False)
    assert (home.patch_file.exists(), copies(home)) == (False, [])


def test_a_refused_patch_file_gets_no_pill(home):
    installer.connect(home)
    broken = home.patch_file.read_bytes() + b"- id: [unclosed\n"
    home.patch_file.write_bytes(broken)
    with pytest.raises(Problem, match="not valid YAML"):
        installer.set_page_pill(home, True)
    assert (home.patch_file.read_bytes(), copies(home)) == (broken, ours(pill=False))
