"""How the provider counts tokens."""

import json
import re
from bisect import bisect_right

IMAGE_TOKENS = 184
"""What DeepSeek bills for a small square image. Here every image costs that."""
_CHARACTERS_A_TOKEN = 4
TOKENS_A_CHINESE_CHARACTER = 0.6
"""As in DeepSeek V4's tokenizer. DSH's own estimate is 0.25."""
_CHINESE = re.compile("[\u4e00-\u9fff]")
_IMAGE_DATA = re.compile(r'"(?:image/\w+", "data": "|data:image/\w+;base64,)[\w+/=]+')


def tokens_in(value: object) -> int:
    text, images = _IMAGE_DATA.subn("", json.dumps(value, ensure_ascii=False))
    chinese = 0 if text.isascii() else _CHINESE.subn("", text)[1]
    others = len(text) - chinese
    return others // _CHARACTERS_A_TOKEN + int(chinese * TOKENS_A_CHINESE_CHARACTER) + images * IMAGE_TOKENS


def start_of(text: str, tokens: int) -> str:
    """The longest start of `text` that has no more than that many tokens."""
    return text[: bisect_right(range(1, len(text) + 1), tokens, key=lambda length: tokens_in([text[:length]]))]


def end_of(text: str, tokens: int) -> str:
    return start_of(text[::-1], tokens)[::-1]
