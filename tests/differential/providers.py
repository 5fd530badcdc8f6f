"""How a provider refuses a request that is too large, and how a summariser goes wrong."""

import re
import time

from tray.demo.model import SUMMARY, Answer

REFUSALS = {
    "DeepSeek": (
        400,
        "This model's maximum context length is {limit} tokens. However, you requested {size} tokens. "
        "Please reduce the length of the messages or completion.",
    ),
    "OpenAI": (400, "Your input exceeds the context window of this model. Please adjust your input and try again."),
    "Anthropic": (400, "prompt is too long: {size} tokens > {limit} maximum"),
    "llama.cpp": (400, "the request exceeds the available context size, try increasing it"),
    "Gemini": (400, "The input token count ({size}) exceeds the maximum number of tokens allowed ({limit})."),
    "Qwen": (400, "Range of input length should be [1, {limit}]"),
    "a gateway": (413, "Request Entity Too Large"),
    "a gateway in Chinese": (400, "请求失败：输入内容过长"),
    "no reason": (400, "Bad Request"),
}

_PROSE = re.sub(r"^## .*\n|^- ", "", SUMMARY, flags=re.MULTILINE).replace("\n", " ")


def _always(answer):
    return lambda _: answer


def _at_first(answer):
    return lambda number: answer if number == 0 else Answer(SUMMARY)


def _slow_to_start(_):
    time.sleep(0.9)
    return Answer(SUMMARY)


# Each gives the answer to a model's summary call of that number.
TRANSIENT_FAULTS = {
    "500": _always(Answer.error(500)),
    "429": _always(Answer.rate_limit(None)),
    "broken stream": _always(Answer.broken_stream()),
}
OWN_FAULTS = TRANSIENT_FAULTS | {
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
SUMMARISERS = HELPER_FAULTS | {"good": _always(Answer(SUMMARY))}


def refusal(wording, size, limit):
    status, text = REFUSALS[wording]
    return Answer.error(status, text.format(size=size, limit=limit))
