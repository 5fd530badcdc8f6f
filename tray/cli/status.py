"""`dsh-compact status`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

from tray.bridge.wire import Session
from tray.cli.config import as_cell
from tray.cli.history import history_row
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.guard.decision import level_of
from tray.guard.runner import is_guarded, now_ms
from tray.i18n import Message, message
from tray.labels.activity import ahead_of
from tray.labels.icon import tooltip_of
from tray.labels.notes import app_notes, session_notes
from tray.labels.overrides import override_groups
from tray.labels.reports import (
    breakdown_of,
    effective_limits,
    guard_reason,
    guard_row,
    size_of,
)
from tray.labels.sessions import heading_for, limited_trigger, title_of, turns_to_go, value_of
from tray.labels.state_card import why_unsupported
from tray.labels.summariser import other_provider_lines
from tray.labels.usage import usage_of
from tray.settings.policy import Target
from tray.settings.projects import has_gone
from tray.settings.rules import SCOPED_RULES
from tray.state import Connection, Snapshot

_NOTES_SHOWN = 60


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


def _states_of(session: Session) -> list[Message]:
    states = (
        message(f"activity.{session.state}"),
        message("result.queued") if session.queued else None,
        ahead_of(session),
        message("row.archived") if session.archived else None,
    )
    return [state for state in states if state]


def _last_result(snapshot: Snapshot, session: Session) -> list[str]:
    record = snapshot.last_result(session)
    if record is None:
        return []
    row = history_row(snapshot, record)
    waited = "" if record.waited_ms is None else snapshot.translator("row.waited", time=row.waited)
    return [row.outcome, row.cause, row.method if record.ok and record.method else "", waited]


def _shortened(notes: str) -> str:
    return notes if len(notes) <= _NOTES_SHOWN else f"{notes[:_NOTES_SHOWN]}…"


def _started_in(snapshot: Snapshot, session: Session) -> str:
    return "" if session.cwd == session.project else snapshot.translator("row.started_in", folder=session.cwd)


def _set_to(snapshot: Snapshot, session: Session) -> str:
    return snapshot.translator("row.set_to", value=value_of(session.threshold)) if limited_trigger(session) else ""


def _overrides(snapshot: Snapshot, session: Session) -> Iterator[str]:
    values = snapshot.policy_of(session).values
    for key in SCOPED_RULES:
        if (scope := snapshot.source_of(session, key).scope) != "global":
            value = "none" if values[key] is None else _shortened(as_cell(values[key]))
            yield f"{key} {value} ({snapshot.translator(f'title.{scope}')})"


def _print_session(terminal: Terminal, snapshot: Snapshot, session: Session, guarded: bool) -> None:
    t = snapshot.translator
    usage, guard = usage_of(t, session), guard_row(snapshot, session, now_ms(), guarded=guarded)
    terminal.line()
    terminal.line(f"{'*' if session == snapshot.current else ' '} {t(title_of(session))}  ({session.id})")
    scope = "dsh" if session.threshold.scope == "dsh" else snapshot.source_of(session, "threshold").scope
    rows = {
        "project": [session.project or "", _started_in(snapshot, session)],
        "model": [session.model_key, *map(t, _states_of(session))],
        "threshold": [t(heading_for(snapshot, session)), _set_to(snapshot, session), t(f"scope.{scope}")],
        "overrides": list(_overrides(snapshot, session)),
        "usage": [f"{usage.used} / {usage.window}", usage.share, usage.forecast],
        "limits": [effective_limits(t, session)],
        "size": [size_of(t, session), breakdown_of(t, session)],
        "last": _last_result(snapshot, session),
        "notes": [_shortened(snapshot.notes_of(session))],
        "project_notes": [_shortened(snapshot.project_notes_of(session))],
        "waiting": [f"#{message_id}" for message_id in session.recall_waiting],
        "guard": [t("row.guard.facts", **guard._asdict())],
    }
    table = [(t(f"row.{name}"), " · ".join(filter(None, cells))) for name, cells in rows.items() if any(cells)]
    notes = [("!", note.text) for note in session_notes(snapshot, session, datetime.now(UTC))]
    notes += [("!", t(line)) for line in other_provider_lines([session])]
    terminal.table([*table, ("", guard.verdict), *notes], "    ")


def _project_json(snapshot: Snapshot, folder: str) -> dict[str, Any]:
    target = Target("project", folder)
    return {
        "folder": folder,
        "exists": not has_gone(folder),
        "threshold": msgspec.to_builtins(snapshot.policy.at(target)),
        "settings": snapshot.policy.overrides.get(target, {}),
        "kept_notes": snapshot.notes_at(target),
    }


def _print_projects_and_models(terminal: Terminal, snapshot: Snapshot) -> None:
    for group in override_groups(snapshot, 0)[0]:
        if group.target.scope == "session":
            continue
        is_project = group.target.scope == "project"
        terminal.line()
        terminal.line(f"  {group.title}  ({group.target.key})" if is_project else f"  {group.title}")
        gone = [("!", snapshot.translator("overrides.gone"))] if is_project and has_gone(group.target.key) else []
        terminal.table([*((each.name, _shortened(each.value)) for each in group.overrides), *gone], "    ")


async def status(controller: Controller, terminal: Terminal, as_json: bool) -> None:
    snapshot = controller.snapshot
    guarded = is_guarded(snapshot.home)
    notes = [note.text for note in app_notes(snapshot)]
    if as_json:
        terminal.json(
            {
                "connected": snapshot.connection == Connection.CONNECTED,
                "state": snapshot.connection.value,
                "home": str(snapshot.home.path),
                "threshold": msgspec.to_builtins(snapshot.policy.threshold),
                "guard_running": guarded,
                "processes": [
                    msgspec.to_builtins(peer.process or {"pid": peer.pid}) | {"health": peer.health}
                    for peer in snapshot.peers
                ],
                "sessions": [_session_json(snapshot, session, guarded) for session in snapshot.sessions],
                "projects": [_project_json(snapshot, folder) for folder in snapshot.policy.owners("project")],
                "problems": notes,
            }
        )
        return
    terminal.line(tooltip_of(snapshot, snapshot.current))
    terminal.say("row.home", path=snapshot.home.path)
    if snapshot.connection == Connection.UNSUPPORTED:
        terminal.say(why_unsupported(snapshot))
    elif snapshot.connection != Connection.CONNECTED:
        terminal.say(f"hint.{snapshot.connection}", path=snapshot.home.path)
    elif not snapshot.sessions:
        terminal.say("session.none")
    for note in notes:
        terminal.line(f"! {note}")
    for session in snapshot.sessions:
        _print_session(terminal, snapshot, session, guarded)
    _print_projects_and_models(terminal, snapshot)
