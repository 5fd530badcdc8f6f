"""A checkpoint as Markdown for a person. The model gets its summary in a fence, and its outline a line to an entry."""

import re

_SUMMARY_HEADING = "## The summary"
_PART = re.compile(
    r"^(?P<fence>`{3,})\n(?P<quoted>.*?)\n(?P=fence)$"
    r"|^\[(?P<label>ids? \d[^\]\n]*)\] ?(?P<subject>[^\n]*)"
    r"|^## [^\n]*",
    re.MULTILINE | re.DOTALL,
)


def _as_code(text: str) -> str:
    """A command or a file's name must not be read as Markdown."""
    ticks = "`" * (max(map(len, re.findall(r"`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if text else ""


def readable(checkpoint: str) -> str:
    """The summary becomes a quotation, so that nothing in it can reach into the records that follow."""
    heading = ""

    def rewrite(part: re.Match[str]) -> str:
        nonlocal heading
        if part["label"]:
            return f"- **{part['label'].replace(' | ', ' · ').strip()}** {_as_code(part['subject'])}"
        if part["fence"] and heading == _SUMMARY_HEADING:
            return re.sub(r"(?m)^", "> ", re.sub(r"\r\n?", "\n", part["quoted"]))
        heading = heading if part["fence"] else part[0]
        return part[0]

    return _PART.sub(rewrite, checkpoint)
