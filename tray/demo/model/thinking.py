"""What providers demand of the thinking blocks that are sent back to them."""

import hashlib
import json
from typing import Any

from tray.demo.model.answers import Answer


def refusal_of_bare_tool_turns(body: dict[str, Any]) -> Answer | None:
    """With thinking on, DeepSeek refuses an earlier tool turn that has no thinking block."""
    if body.get("thinking", {}).get("type") != "enabled":
        return None
    for message in body["messages"]:
        kinds = {block["type"] for block in message["content"]}
        if "tool_use" in kinds and "thinking" not in kinds:
            return Answer.error(400, "The `content[].thinking` in the thinking mode must be passed back to the API.")
    return None


class Signatures:
    """Checks a request's thinking blocks, and signs the next one, as Anthropic's newer models do.

    A signature covers all that came before it. Removing a thinking block changes no signature.
    """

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
