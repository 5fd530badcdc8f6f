"""`dsh-compact status --session ID`, and what there is to warn of in one session."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from tray.bridge.wire import Session
from tray.cli.config import as_cell
from tray.cli.history import history_row
from tray.cli.terminal import Terminal, shortened
from tray.guard.runner import now_ms
from tray.i18n import Message, Translator, message
from tray.labels.activity import ahead_of
from tray.labels.intents import Action, CompactRequest, Intent
from tray.labels.notes import Note, session_notes
from tray.labels.numbers import full_count, percent_of
from tray.labels.reports import breakdown_of, guard_reason, guard_row
from tray.labels.sessions import fired_percent, forecast_of, title_of, value_of
from tray.labels.summariser import other_provider_lines
from tray.labels.usage import used_of
from tray.settings.rules import SCOPED_RULES
from tray.state import Snapshot
from tray.text import short_id

Cells = Sequence[Message | str | None]

_GUARD_HAS_NO_WORK = ("short", "no_growth")


def _command_for(session: Session, action: Action) -> str | None:
    """The command that does what a note's link does in the popover."""
    match action.intent, action.value:
        case Intent.COMPACT, CompactRequest(model=False):
            return "now --no-model"
        case Intent.PUT_AWAY_LAST_STEP, _:
            return "put-away --last-step"
        case Intent.HISTORY, "context":
            return "context"
        case Intent.HAND_OFF, _ if session.handoff is None:
            return "handoff"
    return None


def session_warnings(snapshot: Snapshot, session: Session, guarded: bool) -> Iterator[Note]:
    t = snapshot.translator
    for note in session_notes(snapshot, session, datetime.now(UTC)):
        command = next(filter(None, (_command_for(session, action) for action in note.actions)), None)
        text = t("row.try", text=note.text, command=command, id=short_id(session.id)) if command else note.text
        yield Note(text, note.tone)
    yield from (Note(t(line), "warning") for line in other_provider_lines([session]))
    if guard_reason(snapshot, session, now_ms(), guarded=guarded) not in _GUARD_HAS_NO_WORK:
        yield Note(t("row.long_log", verdict=guard_row(snapshot, session, now_ms(), guarded=guarded).verdict))


def _states(session: Session) -> list[Message | None]:
    return [
        message(f"activity.{session.state}"),
        message("result.queued") if session.queued else None,
        ahead_of(session),
        message("row.archived") if session.archived else None,
    ]


def _share(tokens: str, percent: int, session: Session) -> Message:
    return message("row.share", tokens=tokens, percent=percent, window=full_count(session.window_tokens))


def _usage(session: Session) -> Message:
    used, window = used_of(session, in_full=True), session.window_tokens
    if session.used_tokens is None or not window:
        return message("text", text=used)
    return _share(used, percent_of(session.used_tokens, window), session)


def _trigger(session: Session) -> list[Message | None]:
    trigger = session.trigger_tokens
    if trigger is None:
        return [message("off") if session.blocked_by == "off" else message("text", text=full_count(None))]
    return [_share(full_count(trigger), fired_percent(session, trigger), session), forecast_of(session)]


def _threshold(t: Translator, session: Session) -> list[str]:
    return [
        value_of(session.threshold) if session.threshold.enabled else t("off"),
        t(f"scope.{session.threshold.scope}"),
    ]


def _tail(session: Session) -> Message | None:
    tail = session.retain_tokens if session.keeps_tail and session.trigger_tokens else None
    return message("row.tail.tokens", tokens=full_count(tail)) if tail else None


def _overrides(snapshot: Snapshot, session: Session) -> Iterator[str]:
    values = snapshot.policy_of(session).values
    for key in SCOPED_RULES:
        if (scope := snapshot.source_of(session, key).scope) != "global":
            value = "none" if values[key] is None else shortened(as_cell(values[key]))
            yield f"{key} {value} ({snapshot.translator(f'title.{scope}')})"


def _last_result(snapshot: Snapshot, session: Session) -> list[str]:
    record = snapshot.last_result(session)
    if record is None:
        return []
    row = history_row(snapshot, record)
    waited = "" if record.waited_ms is None else snapshot.translator("row.waited", time=row.waited)
    return [row.outcome, row.cause, row.method if record.ok and record.method else "", waited]


def print_detail(terminal: Terminal, snapshot: Snapshot, session: Session, guarded: bool) -> None:
    t, guard = snapshot.translator, guard_row(snapshot, session, now_ms(), guarded=guarded)
    is_below = session.cwd != session.project
    rows: dict[str, Cells] = {
        "project": [session.project, message("row.started_in", folder=session.cwd) if is_below else None],
        "model": [session.model_key],
        "state": _states(session),
        "usage": [_usage(session)],
        "parts": [breakdown_of(t, session)],
        "trigger": _trigger(session),
        "threshold": _threshold(t, session),
        "tail": [_tail(session)],
        "overrides": list(_overrides(snapshot, session)),
        "last": _last_result(snapshot, session),
        "notes": [shortened(snapshot.notes_of(session))],
        "project_notes": [shortened(snapshot.project_notes_of(session))],
        "waiting": [f"#{message_id}" for message_id in session.recall_waiting],
        "log": [t("row.log.events", events=guard.seq), guard.level],
        "guard": [guard.verdict],
    }
    terminal.line(f"{t(title_of(session))}  ({session.id})")
    terminal.table([(t(f"row.{name}"), _joined(t, cells)) for name, cells in rows.items() if any(cells)], "  ")


def _joined(t: Translator, cells: Cells) -> str:
    return " · ".join(t(cell) if isinstance(cell, Message) else cell for cell in cells if cell)
