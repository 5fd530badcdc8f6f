"""Which session is current, and which entry a change to it edits."""

import pytest

from tests.support.facts import a_session, a_snapshot
from tray.actions.selection import Selection
from tray.bridge.wire import AppliedThreshold, Process
from tray.folders import AppFolders
from tray.settings.policy import Target
from tray.state import Peer
from tray.store import Store

BUSY = a_session(id="busy", active_at=900, typed_at=10)
TYPED = a_session(id="typed", active_at=20, typed_at=20)
VIEWED = a_session(id="viewed", typed_at=1, viewed_at=5)
ARCHIVED = a_session(id="archived", typed_at=99, viewed_at=99, archived=True)
SUBAGENT = a_session(id="subagent", parent_id="busy", typed_at=99)


@pytest.mark.parametrize(
    ("sessions", "choice", "current"),
    [
        ((BUSY, SUBAGENT, ARCHIVED, TYPED), {}, "typed"),
        ((BUSY, TYPED, VIEWED), {}, "viewed"),
        ((BUSY, TYPED, VIEWED), {"pinned_id": "busy"}, "busy"),
        ((BUSY, TYPED, VIEWED), {"pinned_id": "busy", "held_id": "typed"}, "typed"),
        ((BUSY, TYPED), {"pinned_id": "closed"}, "typed"),
        ((ARCHIVED, TYPED), {"pinned_id": "archived", "held_id": "archived"}, "typed"),
        ((ARCHIVED, SUBAGENT), {}, None),
    ],
)
def test_the_current_session(sessions, choice, current):
    found = a_snapshot(*sessions, **choice).current
    assert (found and found.id) == current


def test_a_subagent_edits_its_parents_entry_and_a_fork_its_own():
    inherited = AppliedThreshold(enabled=False, scope="session", owner="source")
    fork = a_session(id="fork", source_id="source", lineage=("fork", "source"), threshold=inherited)
    of_fork = a_session(id="a", parent_id="fork", lineage=("a", "fork", "source"), threshold=inherited)
    of_source = a_session(id="b", parent_id="source", lineage=("b", "source"), threshold=inherited)
    snapshot = a_snapshot(fork, of_fork, of_source)
    assert [snapshot.target_of(each).key for each in snapshot.sessions] == ["fork", "fork", "source"]


@pytest.mark.parametrize(
    ("target", "subject"),
    [
        (Target(), TYPED),
        (Target("model", TYPED.model_key), TYPED),
        (Target("model", "other/model"), None),
        (Target("session", "busy"), BUSY),
        (Target("session", "archived"), None),
        (Target("session", "closed"), None),
    ],
)
def test_which_session_a_change_is_about(target, subject):
    assert a_snapshot(BUSY, TYPED, ARCHIVED).session_under(target) == subject


def test_no_session_counts_as_closed_while_a_fork_uses_it_or_a_dsh_is_silent():
    fork, policy = a_session(id="fork", lineage=("fork", "source")), {"sessions": {"source": {}}, "notes": {"old": "x"}}
    assert a_snapshot(fork, policy=policy).closed_ids == {"old"}
    peers = Peer(1, "live", Process(1)), Peer(2, "silent", None)
    assert a_snapshot(fork, policy=policy, peers=peers).closed_ids == set()


@pytest.mark.parametrize(
    ("folder", "current"),
    [("shop", "shop"), ("shop/src", "shop"), ("shop/api/src", "api"), ("notes", "elsewhere"), (".", "home")],
)
def test_a_command_prefers_the_sessions_of_its_folder(home, tmp_path, monkeypatch, folder, current):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    store = Store(AppFolders.of_user(), str(home.path), "en")
    store.snapshot = a_snapshot(
        a_session(id="elsewhere", cwd=str(tmp_path / "shop-2"), typed_at=9),
        a_session(id="home", cwd=str(tmp_path), typed_at=8),
        a_session(id="archived", cwd=str(tmp_path / "shop" / "src"), typed_at=7, archived=True),
        a_session(id="subagent", cwd=str(tmp_path / "shop" / "src"), parent_id="shop"),
        a_session(id="earlier", cwd=str(tmp_path / "shop"), typed_at=1),
        a_session(id="shop", cwd=str(tmp_path / "shop"), typed_at=3),
        a_session(id="api", cwd=str(tmp_path / "shop" / "api"), typed_at=2),
    )
    Selection(store).prefer_folder(tmp_path / folder)
    assert store.snapshot.current.id == current
