"""`dsh-compact history`, and a compaction in one line."""

from contextlib import suppress
from typing import NamedTuple

import msgspec

from tray.bridge.recall import StoredSession
from tray.bridge.wire import Compaction, UnusedSummary
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.i18n import Translator
from tray.labels.history import method_of
from tray.labels.numbers import full_count, local_time, seconds_of
from tray.labels.session_names import SessionNames
from tray.labels.sessions import outcome_of, title_of
from tray.problems import Problem
from tray.state import Snapshot
from tray.text import short_id

_NOT_KNOWN = full_count(None)


class HistoryRow(NamedTuple):
    time: str
    session: str
    cause: str
    method: str
    duration: str
    waited: str
    summariser: str
    outcome: str


def _method_of(t: Translator, record: Compaction) -> str:
    if not record.ok or record.method is None:
        return _NOT_KNOWN
    method = t(method_of(record))
    return t("history.made_ahead", method=method) if record.ahead and not record.edited else method


def _name_of(names: SessionNames, session_id: str) -> str:
    """A closed session keeps its id, since `--session` needs it and `status` does not list it."""
    if names.snapshot.session(session_id):
        return names.label(session_id)
    has_title = names.session(session_id).title
    return f"{names.label(session_id)} · {short_id(session_id)}" if has_title else short_id(session_id)


def history_row(snapshot: Snapshot, record: Compaction | UnusedSummary) -> HistoryRow:
    """A title, and DSH's words for a failure, are known only while the session is open."""
    t, session = snapshot.translator, snapshot.session(record.session_id)
    row = HistoryRow(*[_NOT_KNOWN] * len(HistoryRow._fields))._replace(
        time=local_time(record.at),
        session=t(title_of(session)) if session else short_id(record.session_id),
        summariser=(record.summariser or "").partition("/")[2] or _NOT_KNOWN,
    )
    if isinstance(record, UnusedSummary):
        method = t("history.made_ahead", method=t("history.method.summary"))
        return row._replace(method=method, outcome=t("history.unused"))
    if session and session.last and session.last.end_seq == record.end_seq:
        record = session.last
    return row._replace(
        cause=t(f"cause.{record.cause}"),
        method=_method_of(t, record),
        duration=t(seconds_of(record.duration_ms)),
        waited=_NOT_KNOWN if record.waited_ms is None else t(seconds_of(record.waited_ms)),
        outcome=t(outcome_of(record)),
    )


async def history(controller: Controller, terminal: Terminal, as_json: bool, only_unused: bool) -> None:
    """The table mixes in the summaries that were never used. The JSON list does not: its items have one shape."""
    snapshot, queries = controller.snapshot, controller.queries
    records: list[Compaction | UnusedSummary] = [] if only_unused else [*queries.history()]
    if only_unused or not as_json:
        records = sorted([*records, *queries.unused_summaries()], key=lambda record: record.at)
    if as_json:
        lines = msgspec.to_builtins(records)
        terminal.json([{key: value for key, value in line.items() if key != "error_text"} for line in lines])
    elif records:
        stored: dict[str, StoredSession] = {}
        with suppress(Problem):  # without DSH, the sessions go by their ids
            stored = await queries.stored_sessions()
        names = SessionNames(snapshot, stored)
        heading = [snapshot.translator(f"column.{name}") for name in HistoryRow._fields]
        rows = [history_row(snapshot, each)._replace(session=_name_of(names, each.session_id)) for each in records]
        terminal.table([heading, *rows])
    else:
        terminal.say("history.none_unused" if only_unused else "history.empty")
