"""What the provider can send back, good and bad."""

import uuid
from dataclasses import dataclass, field
from typing import Any, Literal

SUMMARY = """\
## Primary Request and Intent
- Move the invoice export from the nightly batch to an on-demand endpoint, and keep its CSV columns.

## Files and Code
- src/export/invoices.py: builds the rows, and now streams them page by page.
- src/api/routes.py: has the new GET /invoices/export, behind the billing role.
- tests/test_export.py: covers an empty month, a refund and a foreign currency.

## Errors and Fixes
- Totals were a cent out, because each line was rounded. They are now rounded once, at the end.

## Current Work
- This is a scripted checkpoint: no model wrote it.
- The endpoint works, and the batch job has yet to be removed.

## Next Step
- Delete jobs/nightly_export.py, then run the whole test suite."""


def summary_with(text: str) -> str:
    """A summary that passes the bridge's check, and ends with `text`."""
    return f"{SUMMARY}\n\n{text}"


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any]
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex}")


@dataclass(frozen=True)
class Answer:
    """With a status other than 200, `text` is the error's message."""

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    status: int = 200
    retry_after: int | None = None
    ending: Literal["complete", "cut_off", "broken", "never"] = "complete"

    @classmethod
    def error(cls, status: int, text: str = "scripted failure") -> "Answer":
        return cls(text, status=status)

    @classmethod
    def rate_limit(cls, retry_after: int | None = 1) -> "Answer":
        return cls("Rate limit reached", status=429, retry_after=retry_after)

    @classmethod
    def overflow(cls) -> "Answer":
        return cls.error(400, "This model's maximum context length was exceeded")

    @classmethod
    def refusal(cls) -> "Answer":
        return cls("Sorry, I can't help with that.")

    @classmethod
    def tool_call(cls, text: str = "Let me look at that file first.") -> "Answer":
        return cls(text, (ToolCall("read", {"file_path": "README.md"}),))

    @classmethod
    def cut_off(cls) -> "Answer":
        """Stops at the output cap."""
        return cls(SUMMARY[:-30], ending="cut_off")

    @classmethod
    def broken_stream(cls) -> "Answer":
        return cls(SUMMARY[:-30], ending="broken")

    @classmethod
    def endless_reasoning(cls) -> "Answer":
        return cls(ending="never")
