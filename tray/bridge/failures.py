"""Words for the error codes that a bridge reports."""

from tray.bridge.wire import Compaction, SummariserTest
from tray.i18n import Message, Translator, message
from tray.text import one_line

# For these, the provider's or DSH's own words say more than ours.
_VAGUE_ERRORS = ("FAILED", "CONTEXT_WINDOW_EXCEEDED")


def failure_of(record: Compaction | SummariserTest) -> Message:
    """DSH's own words last only while the session is open. The history keeps their code."""
    is_worded = Translator("en").knows(f"error.{record.error}")
    if record.error_text and (record.error in _VAGUE_ERRORS or not is_worded):
        return message("text", text=one_line(record.error_text))
    if is_worded:
        return message(f"error.{record.error}")
    return message("error.http" if record.error_status else "error.code", code=record.error, status=record.error_status)
