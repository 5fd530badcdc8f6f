"""Numbers as people type them."""

import re
from decimal import Decimal

_MULTIPLIERS = {
    "": 1,
    "k": 10**3,
    "千": 10**3,
    "w": 10**4,
    "万": 10**4,
    "萬": 10**4,
    "m": 10**6,
    "百万": 10**6,
    "千万": 10**7,
}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {ord("。"): ord(".")}
# A comma only ever groups thousands, so `0,4M` is refused and never read as 4M.
_COUNT = re.compile(
    r"(?P<number>(?:[1-9]\d{0,2}(?:[, _']\d{3}){1,4}|\d{1,15})(?:\.\d{1,9})?|\.\d{1,9})"
    rf" ?(?P<unit>{'|'.join(_MULTIPLIERS)}) ?(?:个? ?tokens?)?",
    re.ASCII,
)


def normalise(text: str) -> str:
    """Lower case, trimmed, and with full-width forms and a Chinese keyboard's full stop made ASCII."""
    return " ".join(text.translate(_FULL_WIDTH).split()).lower()


def parse_count(text: str) -> int | None:
    """`400k`, `400,000`, `0.4M` and `40万` are all 400000. None unless the text is a whole number."""
    found = _COUNT.fullmatch(normalise(text))
    if not found:
        return None
    # In much of Europe `400.000` is four hundred thousand; it must not pass for 400.
    if not found["unit"] and re.search(r"\.\d{3}$", found["number"]):
        return None
    count = Decimal(re.sub(r"[, _']", "", found["number"])) * _MULTIPLIERS[found["unit"]]
    return int(count) if count == int(count) else None
