"""Signed thinking blocks, as Anthropic's newer models have them: a signature covers all that came before it."""

import hashlib
import json
from typing import Any

from tray.demo.model.answers import Answer


class Signatures:
    """Checks a request's thinking blocks, and signs the next one. Removing a thinking block changes no signature."""

    def __init__(self, body: dict[str, Any]) -> None:
        self.refusal: Answer | None = None
        digest = hashlib.sha256(json.dumps([body.get("system"), body.get("tools")]).encode())
        for number, message in enumerate(body["messages"]):
            for index, block in enumerate(message["content"]):
                if block["type"] != "thinking":
                    digest.update(json.dumps([message["role"], block]).encode())
                elif block.get("signature") != digest.hexdigest() and not self.refusal:
                    place = f"messages.{number}.content.{index}"
                    self.refusal = Answer.error(400, f"{place}: Invalid `signature` in `thinking` block")
        self.next = digest.hexdigest()
