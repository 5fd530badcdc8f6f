"""The demo's look-up: the agent reads a log, a compaction puts it away, and `recall_earlier` gets it back."""

import re
from pathlib import Path

from tray.demo.model import Answer, ModelCall
from tray.demo.model.answers import ToolCall
from tray.i18n import Translator

_TOOL = "recall_earlier"
_ERROR = re.compile(r"GatewayTimeout: [^`\n]+")
_LOG = """\
09:14:02 INFO  charge ch_7f3a: attempt 1 of 5
09:14:32 ERROR GatewayTimeout: no answer from acquirer-eu-2 after 30000 ms (request 4c91e0)
09:14:34 INFO  charge ch_7f3a: attempt 2 of 5
09:14:35 INFO  charge ch_7f3a: approved
"""


def read_log(workspace: Path) -> Answer:
    (workspace / "payments.log").write_text(_LOG, encoding="utf-8")
    return Answer("", (ToolCall("read", {"file_path": "payments.log"}),))


def is_put_away(call: ModelCall) -> bool:
    """Whether this request lacks the error, and has the tool that finds it."""
    return not _ERROR.search(call.text) and any(tool["name"] == _TOOL for tool in call.request["tools"])


def search(t: Translator) -> Answer:
    return Answer(t("demo.lookup.searching"), (ToolCall(_TOOL, {"query": "gateway timeout error"}),))


def report(t: Translator, call: ModelCall) -> Answer:
    """Quotes what the tool has really found."""
    found = _ERROR.search(call.text)
    return Answer(t("demo.lookup.found", error=found[0]) if found else t("demo.lookup.not_found"))
