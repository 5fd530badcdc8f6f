"""How a summariser goes wrong."""

import re
import time

from tray.demo.model import SUMMARY, Answer

_PROSE = re.sub(r"^## .*\n|^- ", "", SUMMARY, flags=re.MULTILINE).replace("\n", " ")


def _always(answer):
    return lambda _: answer


def _at_first(answer):
    return lambda number: answer if number == 0 else Answer(SUMMARY)


def _slow_to_start(_):
    time.sleep(0.9)
    return Answer(SUMMARY)


# Each gives the answer to a model's summary call of that number.
OWN_FAULTS = {
    "500": _always(Answer.error(500)),
    "429": _always(Answer.rate_limit(None)),
    "broken stream": _always(Answer.broken_stream()),
    "no headings": _always(Answer(_PROSE)),
    "one line": _always(Answer("The user is moving the invoice export to an endpoint.")),
    "refuses": _always(Answer.refusal()),
    "loops": _always(Answer(SUMMARY + "\n- The endpoint works, and is tested." * 200)),
    "thinks aloud": _always(Answer(f"<think>I should list what happened.</think>\n{SUMMARY}")),
    "a tool call": _always(Answer.tool_call()),
    "a summary and a tool call": _always(Answer.tool_call(SUMMARY)),
    "no text": _always(Answer()),
    "cut off": _always(Answer.cut_off()),
    "long": _always(Answer.oversized(14_000)),
    "1 MB": _always(Answer.oversized()),
    "slow": _always(Answer(SUMMARY, seconds=0.9)),
    "slow to start": _slow_to_start,
    "400": _always(Answer.error(400)),
    "401": _always(Answer.error(401, "Authentication Fails", "authentication_error")),
    "429 at first": _at_first(Answer.rate_limit()),
    "invalid 503 at first": _at_first(Answer.error(503, error_type="invalid_request_error")),
    "a tool call at first": _at_first(Answer.tool_call()),
    "no text at first": _at_first(Answer()),
}
# Stock DSH would wait for ever for an endless answer, so the session's own model never gives one.
HELPER_FAULTS = OWN_FAULTS | {
    "endless text": _always(Answer.endless_text()),
    "endless reasoning": _always(Answer.endless_reasoning()),
    "reads 4,096 tokens": _always(Answer(SUMMARY)),
}
SUMMARISERS = HELPER_FAULTS | {
    "good": _always(Answer(SUMMARY)),
    "good, in a second": _always(Answer(SUMMARY, seconds=1)),
}
