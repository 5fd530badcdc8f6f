"""A compaction, or a summary that was never used, as an item of the History window and in detail."""

from datetime import datetime
from typing import NamedTuple

from tray.bridge.failures import failure_words
from tray.bridge.wire import Compaction, Session, UnusedSummary
from tray.i18n import Message, Translator, message
from tray.labels.effects import effect_of
from tray.labels.intents import Action, Intent, ThresholdChange
from tray.labels.numbers import short_count
from tray.labels.session_names import SessionNames
from tray.labels.sessions import outcome_of
from tray.settings.policy import Target, Threshold
from tray.state import Connection, Snapshot
from tray.text import one_line

Entry = Compaction | UnusedSummary

_CAUSES = {
    "threshold": "fact.automatic",
    "manual": "fact.manual",
    "guard": "fact.guard",
    "overflow": "fact.overflow",
}
_OUR_PROVIDER = "compact-tray/"
"""A checkpoint that no model wrote names this as its provider."""


class Card(NamedTuple):
    """An item of a list: a heading over a body, each with a short text at its right."""

    heading: str
    beside_heading: str
    body: str
    beside_body: str = ""
    failed: bool = False


def local_minute(moment: datetime) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M")


def with_error_text(snapshot: Snapshot, entry: Entry) -> Entry:
    """DSH's words for a failure are never stored, but an open session still has those of its latest compaction."""
    session = snapshot.session(entry.session_id)
    last = session.last if session else None
    return last if isinstance(entry, Compaction) and last and last.end_seq == entry.end_seq else entry


def entry_card(names: SessionNames, entry: Entry) -> Card:
    t = names.snapshot.translator
    card = Card(names.title(entry.session_id), names.project(entry.session_id), local_minute(entry.at))
    if isinstance(entry, UnusedSummary):
        return card._replace(beside_body=t("history.unused"))
    if entry.ok or entry.error == "CANCELLED":
        return card._replace(beside_body=t(outcome_of(entry)))
    return card._replace(beside_body=t("history.failed"), failed=True)


def _wait_of(milliseconds: int) -> Message:
    if milliseconds >= 1000:
        return message("fact.waited", time=message("time.seconds", count=round(milliseconds / 1000)))
    return message("fact.short_wait" if milliseconds else "fact.no_wait")


def _summary_of(record: Compaction) -> str | None:
    """A record of an earlier release tells only by its method that it had a summary."""
    if not record.ok:
        return None
    return record.summary or ("new" if record.method in ("summary", "pieces") else None)


def method_of(record: Compaction) -> Message:
    """The method in a few words, with whether there was a summary and whether the user edited it."""
    name = record.method or "summary"
    if name == "outline" and record.summary in ("carried", "none"):
        method = message(f"history.method.{record.summary}")
    else:
        method = message(f"history.method.{name}")
    return message("history.method.edited", method=method) if record.edited else method


def facts_of(t: Translator, entry: Entry) -> str:
    """One line. What an older record does not have is left out."""
    model = one_line((entry.summariser or "").partition("/")[2])
    writer = [t("fact.writer", model=model)] if model else []
    if isinstance(entry, UnusedSummary):
        return " · ".join([t("fact.unused"), *writer])
    about = "≈" if entry.estimated else ""
    if entry.method == "put_away":
        freed = t("fact.freed", tokens=about + short_count(entry.trimmed_tokens or 0))
        return " · ".join([t("fact.put_away"), t("fact.put_away_count", count=entry.trimmed_nodes or 0), freed])
    sizes = {
        "fact.summarised": entry.summarised_tokens,
        "fact.trimmed": entry.trimmed_tokens,
        "fact.kept": entry.kept_tokens,
    }
    facts = [t(_CAUSES[entry.cause])]
    facts += [t(key, tokens=about + short_count(tokens)) for key, tokens in sizes.items() if tokens and entry.ok]
    if summary := _summary_of(entry):
        facts.append(t(f"fact.summary.{summary}"))
    if entry.method == "digest":
        facts.append(t("fact.digest"))
    elif entry.method != "outline" and not (entry.summariser or "").startswith(_OUR_PROVIDER):
        facts += writer
    if entry.method == "pieces":
        facts.append(t("fact.pieces"))
    if entry.edited:
        facts.append(t("fact.edited"))
    if entry.summary_error:
        facts.append(t("fact.no_new_summary", cause=failure_words(entry.summary_error)))
    if entry.waited_ms is not None:
        facts.append(t(_wait_of(entry.waited_ms)))
    return " · ".join(facts)


def why_no_checkpoint(snapshot: Snapshot, entry: Entry) -> Message | None:
    """None where DSH can be asked for it."""
    if isinstance(entry, UnusedSummary):
        return message("history.unused_explained")
    if not entry.ok:
        return message("history.failed_explained", outcome=outcome_of(entry))
    if entry.method == "trim":
        return message("history.trim_explained")
    if entry.method == "put_away":
        return message("history.put_away_explained")
    return None if snapshot.connection == Connection.CONNECTED else message("history.needs_dsh")


def is_in_dsh(snapshot: Snapshot, entry: Entry) -> bool:
    """Whether it changed its session, and DSH can be asked about the change now."""
    return isinstance(entry, Compaction) and entry.ok and snapshot.connection == Connection.CONNECTED


def correct_action(snapshot: Snapshot, entry: Entry) -> Action:
    """Only the checkpoint that an open session has in its context can be corrected."""
    session = snapshot.session(entry.session_id)
    is_in_use = (
        isinstance(entry, Compaction)
        and why_no_checkpoint(snapshot, entry) is None
        and session is not None
        and entry.restore_seq < (session.compacted_seq or 0) <= entry.end_seq
    )
    return Action(
        snapshot.translator("action.correct"), Intent.CORRECT_SUMMARY if is_in_use else None, entry.session_id
    )


def apply_action(t: Translator, session: Session, percent: int) -> Action:
    """Advice comes from one session's work, so it is applied to that session."""
    change = ThresholdChange(Threshold(percent=percent), Target("session", session.id))
    effect = effect_of(session, Threshold(percent=percent))
    if effect and effect.trigger_tokens == session.trigger_tokens:
        return Action(t("history.applied"))
    label = t("history.apply_compacts" if effect and effect.compacts else "history.apply")
    return Action(label, Intent.CHANGE_THRESHOLD, change)
