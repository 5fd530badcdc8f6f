"""`dsh-compact status --json`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec

from tray.bridge.wire import Session
from tray.guard.decision import level_of
from tray.guard.runner import now_ms
from tray.labels.notes import app_notes, session_notes
from tray.labels.reports import guard_reason
from tray.labels.sessions import turns_to_go
from tray.settings.policy import Target
from tray.settings.projects import has_gone
from tray.settings.rules import SCOPED_RULES
from tray.state import Connection, Snapshot


def _session_json(snapshot: Snapshot, session: Session, guarded: bool) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(session)
    del fields["choices"]  # a long table that only a slider needs
    return fields | {
        "current": session == snapshot.current,
        "last": msgspec.to_builtins(snapshot.last_result(session)),
        "turns_to_go": turns_to_go(session),
        "level": level_of(session, snapshot.policy.guard),
        "guard": {
            "attempts": session.guard.attempts,
            "reason": guard_reason(snapshot, session, now_ms(), guarded=guarded),
        },
        "settings": {key: snapshot.policy_of(session).values[key] for key in SCOPED_RULES},
        "project_notes": snapshot.project_notes_of(session),
        "kept_notes": snapshot.notes_of(session),
        "notes": [note.text for note in session_notes(snapshot, session, datetime.now(UTC))],
    }


def _project_json(snapshot: Snapshot, folder: str) -> dict[str, Any]:
    target = Target("project", folder)
    return {
        "folder": folder,
        "exists": not has_gone(folder),
        "threshold": msgspec.to_builtins(snapshot.policy.at(target)),
        "settings": snapshot.policy.overrides.get(target, {}),
        "kept_notes": snapshot.notes_at(target),
    }


def status_json(snapshot: Snapshot, sessions: Sequence[Session], guarded: bool) -> dict[str, Any]:
    return {
        "connected": snapshot.connection == Connection.CONNECTED,
        "state": snapshot.connection.value,
        "home": str(snapshot.home.path),
        "threshold": msgspec.to_builtins(snapshot.policy.threshold),
        "guard_running": guarded,
        "processes": [
            msgspec.to_builtins(peer.process or {"pid": peer.pid}) | {"health": peer.health} for peer in snapshot.peers
        ],
        "sessions": [_session_json(snapshot, session, guarded) for session in sessions],
        "projects": [_project_json(snapshot, folder) for folder in snapshot.policy.owners("project")],
        "problems": [note.text for note in app_notes(snapshot)],
    }
