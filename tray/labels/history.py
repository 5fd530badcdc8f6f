"""A compaction, or a summary that was never used, as a row of the History window and in detail."""

from collections.abc import Iterable
from typing import NamedTuple

from tray.bridge.wire import Compaction, UnusedSummary
from tray.i18n import Message, Translator, message
from tray.labels.numbers import full_count, local_time, seconds_of, short_count
from tray.labels.sessions import outcome_of, title_of
from tray.state import Connection, Snapshot
from tray.text import one_line, short_id

Entry = Compaction | UnusedSummary
_UNKNOWN = full_count(None)


class EntryRow(NamedTuple):
    time: str
    session: str
    cause: str
    method: str
    waited: str
    summary_cost: str
    outcome: str


def session_name(snapshot: Snapshot, session_id: str) -> str:
    """A title is known only while its session is open."""
    t, session = snapshot.translator, snapshot.session(session_id)
    return t(title_of(session)) if session else t("session.closed", id=one_line(short_id(session_id)))


def session_options(snapshot: Snapshot, others: Iterable[str] = ()) -> dict[str, str]:
    ids = dict.fromkeys([*(session.id for session in snapshot.sessions), *others])
    return {session_id: session_name(snapshot, session_id) for session_id in ids}


def with_error_text(snapshot: Snapshot, entry: Entry) -> Entry:
    """DSH's words for a failure are never stored, but an open session still has those of its latest."""
    session = snapshot.session(entry.session_id)
    last = session.last if session else None
    return last if isinstance(entry, Compaction) and last and last.end_seq == entry.end_seq else entry


def _duration(t: Translator, milliseconds: int | None) -> str:
    return _UNKNOWN if milliseconds is None else t(seconds_of(milliseconds))


def entry_row(t: Translator, entry: Entry, session: str, cost: Message | None) -> EntryRow:
    time, spent = local_time(entry.at), t(cost) if cost else _UNKNOWN
    if isinstance(entry, UnusedSummary):
        return EntryRow(time, session, t("history.ahead"), _UNKNOWN, _UNKNOWN, spent, t("history.unused"))
    method = t(f"history.method.{entry.method or 'summary'}") if entry.ok else _UNKNOWN
    waited = t("history.no_wait") if entry.waited_ms == 0 else _duration(t, entry.waited_ms)
    return EntryRow(time, session, t(f"cause.{entry.cause}"), method, waited, spent, t(outcome_of(entry)))


def facts_of(t: Translator, entry: Entry) -> list[tuple[str, str]]:
    """Names and values. What the record does not have, as an old one does not, is left out."""
    facts: list[tuple[str, Message | str | None]] = []
    if isinstance(entry, Compaction):
        spans = {
            "fact.summarised": (entry.summarised_nodes, entry.summarised_tokens),
            "fact.trimmed": (entry.trimmed_nodes, entry.trimmed_tokens),
            "fact.kept": (entry.kept_nodes, entry.kept_tokens),
        }
        for name, (nodes, tokens) in spans.items():
            if entry.ok and nodes is not None:
                span = message("fact.span", count=nodes, tokens=short_count(tokens or 0))
                facts.append((name, span if nodes else message("fact.nothing")))
        took = seconds_of(entry.duration_ms)
        facts.append(("column.duration", message("fact.ahead", took=took) if entry.ahead else took))
    facts.append(("column.summariser", entry.summariser and one_line(entry.summariser.partition("/")[2])))
    facts.append(("fact.calls", str(entry.attempts) if entry.attempts else None))
    if usage := entry.usage:
        facts.append(("usage.cache_hit", full_count(usage.cache_read_tokens)))
        facts.append(("usage.cache_miss", full_count(usage.input_tokens)))
        facts.append(("usage.output", full_count(usage.output_tokens)))
    return [(t(name), t(value) if isinstance(value, Message) else value) for name, value in facts if value]


def why_no_checkpoint(snapshot: Snapshot, entry: Entry) -> Message | None:
    """None where DSH can be asked for it."""
    if isinstance(entry, UnusedSummary):
        return message("history.unused_explained")
    if not entry.ok:
        return message("history.failed_explained", outcome=outcome_of(entry))
    if entry.method == "trim":
        return message("history.trim_explained")
    return None if snapshot.connection == Connection.CONNECTED else message("history.needs_dsh")
