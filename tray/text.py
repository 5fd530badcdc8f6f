"""Text from DSH, made fit to show."""

import re


def one_line(text: str) -> str:
    """Control characters could rewrite a terminal, or break a row in two."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text).strip()


def short_id(session_id: str) -> str:
    return session_id.removeprefix("session-")[:8]
