"""`dsh-compact status`: a row for each session, and the warnings below."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tray.bridge.wire import Session
from tray.cli.status_detail import print_detail, session_warnings
from tray.cli.status_json import status_json
from tray.cli.terminal import Terminal, shortened
from tray.controller import Controller
from tray.guard.runner import is_guarded
from tray.i18n import Translator
from tray.labels.activity import status_of
from tray.labels.icon import headline_of
from tray.labels.notes import Note, app_notes
from tray.labels.numbers import percent_of, short_count
from tray.labels.overrides import override_groups
from tray.labels.projects import project_of
from tray.labels.session_list import SessionRow, session_choices
from tray.labels.sessions import fired_percent, title_of
from tray.labels.state_card import why_unsupported
from tray.labels.usage import used_of
from tray.settings.projects import has_gone
from tray.state import Connection, Snapshot
from tray.text import short_id

_TITLE_COLUMNS = 30
_NAME_COLUMNS = 20


def _usage(session: Session) -> str:
    used, window = session.used_tokens, session.window_tokens
    return f"{used_of(session)} ({percent_of(used, window)}%)" if used is not None and window else used_of(session)


def _trigger(t: Translator, session: Session) -> str:
    if trigger := session.trigger_tokens:
        return f"{short_count(trigger)} ({fired_percent(session, trigger)}%)"
    return t("off") if session.blocked_by == "off" else "—"


def _in_order(snapshot: Snapshot) -> Iterator[tuple[Session, int]]:
    """The order and the depths of the popover's list, and then the archived sessions, which that list leaves out."""
    for row in session_choices(snapshot):
        if isinstance(row, SessionRow) and (session := snapshot.session(str(row.value))):
            yield session, row.depth
    yield from ((session, 0) for session in snapshot.sessions if session.archived)


def _row(snapshot: Snapshot, session: Session, depth: int) -> tuple[str, ...]:
    t = snapshot.translator
    return (
        "*" if session == snapshot.current else "",
        short_id(session.id),
        shortened("↳ " * depth + t(title_of(session)), _TITLE_COLUMNS),
        shortened(project_of(session), _NAME_COLUMNS),
        shortened(session.model, _NAME_COLUMNS),
        _usage(session),
        _trigger(t, session),
        t("row.archived") if session.archived else t(status_of(session)),
    )


def _print_sessions(terminal: Terminal, snapshot: Snapshot) -> None:
    t = snapshot.translator
    names = t("row.id"), t("row.session"), t("row.project"), t("row.model"), t("row.usage"), t("row.trigger")
    terminal.line()
    terminal.table([("", *names, t("row.state")), *(_row(snapshot, *each) for each in _in_order(snapshot))])
    terminal.line()
    terminal.say("row.legend")


def _warnings_of_sessions(snapshot: Snapshot, guarded: bool) -> Iterator[Note]:
    """A sentence that holds for several sessions is said once."""
    t, sessions = snapshot.translator, [each for each, _ in _in_order(snapshot) if not each.archived]
    owners: dict[Note, list[Session]] = defaultdict(list)
    for session in sessions:
        for note in session_warnings(snapshot, session, guarded):
            owners[note].append(session)
    for note, having in owners.items():
        ids = t("separator").join(short_id(each.id) for each in having)
        yield note if len(having) == len(sessions) else Note(t("row.of_sessions", ids=ids, text=note.text), note.tone)


def _print_notes(terminal: Terminal, notes: Sequence[Note]) -> None:
    if notes:
        terminal.line()
    for note in sorted(notes, key=lambda note: note.tone not in ("warning", "error")):
        terminal.note(note)


def _print_projects_and_models(terminal: Terminal, snapshot: Snapshot) -> None:
    t, rows = snapshot.translator, []
    for group in override_groups(snapshot, 0)[0]:
        values = [f"{each.name} {shortened(each.value)}" for each in group.overrides]
        if group.target.scope == "project":
            gone = [t("overrides.gone")] if has_gone(group.target.key) else []
            rows.append((f"{t('row.project')} {group.target.key}", " · ".join([*values, *gone])))
        elif group.target.scope == "model":
            rows.append((f"{t('row.model')} {group.target.key}", " · ".join(values)))
    if rows:
        terminal.line()
        terminal.say("row.overrides")
        terminal.table(rows, "  ")


def _print_overview(terminal: Terminal, snapshot: Snapshot, guarded: bool) -> None:
    # The folder's session is held by a pin, which the user did not set.
    terminal.line(headline_of(replace(snapshot, pinned_id=None), snapshot.current))
    terminal.say("row.home", path=snapshot.home.path)
    if snapshot.connection == Connection.UNSUPPORTED:
        terminal.say(why_unsupported(snapshot))
    elif snapshot.connection != Connection.CONNECTED:
        terminal.say(f"hint.{snapshot.connection}", path=snapshot.home.path)
    elif snapshot.sessions:
        _print_sessions(terminal, snapshot)
    else:
        terminal.say("session.none")
    _print_projects_and_models(terminal, snapshot)
    _print_notes(terminal, [*app_notes(snapshot), *_warnings_of_sessions(snapshot, guarded)])


async def status(controller: Controller, terminal: Terminal, session_id: str | None, as_json: bool) -> None:
    snapshot = controller.snapshot
    session = controller.bridges.require_session(session_id) if session_id else None
    guarded = is_guarded(snapshot.home)
    if as_json:
        terminal.json(status_json(snapshot, [session] if session else snapshot.sessions, guarded))
    elif session:
        print_detail(terminal, snapshot, session, guarded)
        _print_notes(terminal, [*app_notes(snapshot), *session_warnings(snapshot, session, guarded)])
    else:
        _print_overview(terminal, snapshot, guarded)
