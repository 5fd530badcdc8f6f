"""Text from DSH or from the user, made fit to show and to send."""

import re

# Colours and cursor moves (CSI), then strings such as a window title or a link (OSC, DCS and the like).
_ESCAPE_SEQUENCE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)")


def well_formed(text: str) -> str:
    """Replaces each lone surrogate, such as half of an emoji that was cut, which UTF-8 cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def plain_text(text: str) -> str:
    """Keeps line breaks and tabs, and drops whatever else could steer a terminal."""
    lines = re.sub(r"\r\n?", "\n", _ESCAPE_SEQUENCE.sub("", text))
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", lines)


def one_line(text: str) -> str:
    """Control characters could rewrite a terminal, or break a row in two."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", _ESCAPE_SEQUENCE.sub("", text)).strip()


def short_id(session_id: str) -> str:
    return session_id.removeprefix("session-")[:8]
