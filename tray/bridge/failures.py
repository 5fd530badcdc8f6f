"""Words for why a bridge did not do what was asked."""

import re

from tray.bridge.wire import Compaction, SummariserTest, SummaryProblem
from tray.i18n import Message, Translator, message
from tray.text import one_line

# Our words say all that there is to say about these. For any other code, DSH or the provider may know more.
_OWN_ERRORS = ("SUMMARY_", "CANCELLED", "CHANGED", "MAX_TOKENS", "NOT_SMALLER", "SHORT_READ", "TIMEOUT")


def failure_words(code: str, text: str | None = None, status: int | None = None) -> Message:
    """Our words in the user's language, followed by DSH's own where they add something."""
    if http := re.fullmatch(r"HTTP_(\d{3})", code):
        code, status = "SERVER" if http[1] >= "500" else "INVALID_REQUEST", int(http[1])
    is_worded = Translator("en").knows(f"error.{code}")
    words = message(f"error.{code}") if is_worded else message("failure.unknown", code=one_line(code))
    if is_worded and code.startswith(_OWN_ERRORS):
        return words
    if text:
        return message("failure.with_text", words=words, text=one_line(text))
    return message("failure.with_status", words=words, status=status) if status else words


def failure_of(record: Compaction | SummariserTest | SummaryProblem) -> Message:
    """DSH's own words last only while the session is open. The history keeps their code."""
    return failure_words(record.error or "FAILED", record.error_text, record.error_status)


def why_nothing(reason: str | None) -> Message:
    """Why there is nothing to compact. An older bridge gives no reason."""
    return message(f"nothing.{reason}" if Translator("en").knows(f"nothing.{reason}") else "compact.nothing")
