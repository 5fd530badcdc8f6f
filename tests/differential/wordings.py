"""Error bodies. The generated ones come from one grammar whatever their cause, so their words tell nothing."""

from tray.demo.model import Answer


class Refusal(Answer):
    def __repr__(self):
        return f"Refusal({self.status}, {self.text!r}, {self.error_type!r})"


USUAL_SIZE_REFUSALS = [
    Refusal.error(
        400, "This model's maximum context length is 65536 tokens. Please reduce the length of the messages."
    ),
    Refusal.error(400, "Your input exceeds the context window of this model. Please adjust your input and try again."),
    Refusal.error(400, "prompt is too long: 210412 tokens > 200000 maximum"),
    Refusal.error(400, "the request exceeds the available context size, try increasing it"),
    Refusal.error(400, "The input token count (140211) exceeds the maximum number of tokens allowed (131072)."),
    Refusal.error(400, "Range of input length should be [1, 129024]"),
    Refusal.error(413, "Request Entity Too Large"),
    Refusal.error(429, "Request too large for this model on tokens per min (TPM): Limit 30000, Requested 41207."),
]
"""In the manner of DeepSeek, OpenAI, Anthropic, llama.cpp, Gemini, Qwen, a gateway, and OpenAI's lowest tier."""

_EITHER_CAUSE = [400, 400, 400, 400, 402, 404, 409, 422, 500, 500, 502, 503]
# The bridge takes these statuses at their word, so each is given only for the cause that it means.
_ONLY_SIZE = [413]
_NEVER_SIZE = [401, 403, 429, 429]

_SUBJECTS = ["The request", "This message", "Your plan", "The upload", "The token budget", "The operation", "Content"]
_COMPLAINTS = [
    "took too long",
    "is too big",
    "is over the limit",
    "has an invalid length",
    "was blocked by our policy",
    "needs more credits",
    "could not be processed",
    "has too many items",
    "is not supported in this context",
    "went past the maximum",
    "is not allowed on the free tier",
    "has a bad parameter",
]
_ADVICE = ["", "", "Try again later.", "Shorten it.", "Upgrade your plan.", "Contact support.", "Quota exceeded."]
_CHINESE = ["请求失败", "输入内容过长", "内容不合规", "余额不足", "参数有误", "系统繁忙", "超出限制", "请稍后再试"]
_SYLLABLES = [first + vowel for first in "bdfgklmnprstvz" for vowel in "aeiou"]


def _invented_word(dice):
    return "".join(dice.choices(_SYLLABLES, k=dice.randint(2, 4)))


def _text(dice):
    sentence = f"{dice.choice(_SUBJECTS)} {dice.choice(_COMPLAINTS)}"
    texts = {
        f"{sentence}. {dice.choice(_ADVICE)}".strip(): 4,
        f"{_invented_word(dice).upper()}_{dice.randint(10_000, 99_999)}: {sentence}": 2,
        " ".join(_invented_word(dice) for _ in range(dice.randint(2, 7))): 2,
        "，".join(dice.sample(_CHINESE, 2)): 2,
        "Bad Request": 0.5,
        "": 0.5,
    }
    return dice.choices(list(texts), list(texts.values()))[0]


def _generated(dice, statuses):
    text, kind = _text(dice), dice.choice([None, None, "invalid_request_error", "api_error", _invented_word(dice)])
    return Refusal.error(dice.choice(statuses), text, kind)


def size_refusal(dice):
    return _generated(dice, _EITHER_CAUSE + _ONLY_SIZE)


def other_refusal(dice):
    return _generated(dice, _EITHER_CAUSE + _NEVER_SIZE)


def throttle_refusal(dice, statuses=(429, 429, 503)):
    """pi-ai takes these words for an overflow, whatever the status."""
    words = dice.choice(["Too many tokens", "Token limit exceeded", f"Usage exceeds the limit of {dice.randint(1, 9)}"])
    return Refusal.error(dice.choice(statuses), f"{words}: {_invented_word(dice)}, please wait.")


def busy_refusal(dice):
    return _generated(dice, [429, 429, 429, 500, 500, 503, 409, 400])
