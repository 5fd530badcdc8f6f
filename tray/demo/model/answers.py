"""What the provider can send back, good and bad."""

import json
import uuid
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from tray.demo.model.tokenizer import start_of, tokens_in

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
    """With a status other than 200, `text` is the error's message. An error with no message has no body."""

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    status: int = 200
    retry_after: int | None = None
    error_type: str | None = None
    """The `type` in an error's body. None gives the usual one for the status."""
    ending: Literal["complete", "cut_off", "broken", "endless_reasoning", "endless_text"] = "complete"
    seconds: float = 0
    """How long the text takes to stream."""
    obeys_max_tokens: bool = True
    signature: str | None = None
    """With one, the answer starts with a signed thinking block."""

    @property
    def is_endless(self) -> bool:
        return self.ending in ("endless_reasoning", "endless_text")

    @property
    def tokens(self) -> int:
        return tokens_in([self.text, *(vars(call) for call in self.tool_calls)])

    def within(self, max_tokens: int) -> "Answer":
        """What is left of the answer when the model stops at `max_tokens`. 0 means no limit."""
        if not max_tokens or not self.obeys_max_tokens or self.tokens <= max_tokens:
            return self
        return replace(self, text=start_of(self.text, max_tokens), tool_calls=(), ending="cut_off")

    def error_body(self) -> bytes:
        if not self.text:
            return b""
        usual = "rate_limit_error" if self.status == 429 else "invalid_request_error"
        kind = self.error_type or (usual if self.status < 500 else "api_error")
        return json.dumps({"error": {"type": kind, "message": self.text}}).encode()

    @classmethod
    def error(cls, status: int, text: str = "scripted failure", error_type: str | None = None) -> "Answer":
        return cls(text, status=status, error_type=error_type)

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
        return cls(ending="endless_reasoning")

    @classmethod
    def endless_text(cls) -> "Answer":
        """A summary that gets a new line twenty times a second, for ever."""
        return cls(SUMMARY, ending="endless_text")

    @classmethod
    def oversized(cls, characters: int = 1_000_000) -> "Answer":
        """A summary from a server that ignores `max_tokens`."""
        facts = "".join(f"- Fact {number:07} holds.\n" for number in range(characters // 22))
        return cls(summary_with(facts), obeys_max_tokens=False)
