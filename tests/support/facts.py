"""Sessions, compactions and snapshots to show, for tests of logic and widgets that need no DSH."""

from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from tray.bridge.wire import AppliedThreshold, Compaction, Process, ScopeThreshold, Session, Summariser
from tray.dsh.home import Home
from tray.settings.policy import build_policy
from tray.settings.preferences import build_preferences
from tray.state import Peer, Snapshot

NOW = datetime(2027, 1, 15, 12, 0, tzinfo=UTC)
MARKUP = '<b>&"x"'


def a_session(**changes):
    usual = {
        "id": "session-1234abcd",
        "pid": 1,
        "title": "Refactor payment retries",
        "provider": "deepseek-official",
        "model": "deepseek-flash",
        "used_tokens": 262_480,
        "window_tokens": 1_000_000,
        "reserve_tokens": 256_000,
        "headroom_tokens": 65_536,
        "ceiling_tokens": 678_464,
        "trigger_tokens": 400_000,
        "threshold": AppliedThreshold(percent=40, scope="global"),
        "summariser": Summariser("deepseek-official/deepseek-flash", 1_000_000, None),
    }
    session = Session(**usual | changes)
    lineage = session.lineage or (session.id, *filter(None, [session.parent_id]))
    scopes = changes.get("threshold_scopes", tuple(_scopes(session, lineage)))
    return replace(session, lineage=lineage, threshold_scopes=scopes)


def _scopes(session, lineage):
    """A scope that is wider than the ruling one has 40%. `choices.reported` has the bridge work out the real values."""
    owners = {"session": lineage, "model": [session.model_key], "project": session.projects, "global": [None]}
    targets = [(scope, owner) for scope, each in owners.items() for owner in each]
    applied, reaches = session.threshold, True
    for scope, owner in targets:
        value = (applied.enabled, applied.percent, applied.tokens) if reaches else (True, 40, None)
        rules = (scope, owner) == (applied.scope, applied.owner)
        yield ScopeThreshold(
            scope, owner, *value, is_set=rules, reaches=reaches, on_compacts=False, clear_compacts=False
        )
        reaches = reaches and not rules


def a_compaction(**changes):
    usual = {
        "version": 1,
        "session_id": "session-1234abcd",
        "at": NOW,
        "cause": "threshold",
        "ok": True,
        "before_tokens": 402_000,
        "after_tokens": 131_000,
        "duration_ms": 2400,
        "summariser": "deepseek-official/deepseek-flash",
        "restore_seq": 99,
        "end_seq": 103,
    }
    return Compaction(**usual | changes)


def a_snapshot(*sessions, policy=None, preferences=None, **changes):
    usual = {
        "home": Home(Path("DSH home")),
        "policy": build_policy({"threshold": {"percent": 40}} if policy is None else policy),
        "preferences": build_preferences(preferences or {}),
        "home_exists": True,
        "installed": True,
        "peers": (Peer(1, "live", Process(1, "web", "0.2.1-rc.2")),),
        "sessions": sessions,
    }
    return Snapshot(**usual | changes)
