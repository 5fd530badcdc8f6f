"""Words for why a bridge did not do what was asked."""

import re
from functools import cache

import msgspec

from resources import BRIDGE
from tray.bridge.wire import Compaction, Failure, SummariserTest, SummaryProblem
from tray.i18n import Message, Translator, message
from tray.text import one_line


class _Kind(msgspec.Struct):
    codes: str
    kind: str | None
    quotes: bool
    """Whether DSH or the provider may know more than our own words say."""


@cache
def _kinds() -> list[_Kind]:
    return msgspec.json.decode((BRIDGE / "failure-kinds.json").read_bytes(), type=list[_Kind])


def words_for(failure: Failure) -> Message:
    """Our words in the user's language, followed by DSH's own where they add something."""
    key = f"error.{failure.kind}"
    words = message(key) if Translator("en").knows(key) else message("failure.unknown", code=one_line(failure.kind))
    if failure.text:
        return message("failure.with_text", words=words, text=one_line(failure.text))
    return message("failure.with_status", words=words, status=failure.status) if failure.status else words


def failure_words(code: str, text: str | None = None, status: int | None = None) -> Message:
    """For a failure that no report has sorted, such as one in the history. The bridge goes by the same table."""
    row = next((row for row in _kinds() if re.fullmatch(row.codes, code)), _Kind(code, None, True))
    if not row.quotes:
        return words_for(Failure(row.kind or code))
    http = re.fullmatch(r"HTTP_(\d{3})", code)
    return words_for(Failure(row.kind or code, text, status or (int(http[1]) if http else None)))


def failure_of(record: Compaction | SummariserTest | SummaryProblem) -> Message:
    """DSH's own words last only while the session is open. The history keeps their code."""
    return failure_words(record.error or "FAILED", record.error_text, record.error_status)


def why_nothing(reason: str | None) -> Message:
    """Why there is nothing to compact."""
    return message(f"nothing.{reason}" if Translator("en").knows(f"nothing.{reason}") else "compact.nothing")
