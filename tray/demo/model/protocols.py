"""The two streaming protocols that DSH's adapters speak: Messages, and chat completions."""

import itertools
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from tray.demo.model.answers import Answer

_BEAT = 0.05
"""Seconds between the events of a slow stream."""


class Pause(NamedTuple):
    seconds: float


class Usage(NamedTuple):
    miss_tokens: int
    hit_tokens: int
    output_tokens: int


def _event(name: str, **fields: Any) -> str:
    return f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n"


def _chunk(delta: dict[str, Any], finish: str | None = None, **fields: Any) -> str:
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return (
        f"data: {json.dumps({'id': 'scripted', 'object': 'chat.completion.chunk', 'choices': [choice], **fields})}\n\n"
    )


def _text_pieces(answer: Answer) -> Iterator[str | Pause]:
    """A slow text is spread evenly over its seconds."""
    count = max(1, min(round(answer.seconds / _BEAT), len(answer.text)))
    for number in range(count):
        yield Pause(answer.seconds / count)
        yield answer.text[len(answer.text) * number // count : len(answer.text) * (number + 1) // count]
    if answer.ending == "endless_text":
        for number in itertools.count():
            yield Pause(_BEAT)
            yield f"\n- Detail {number} is in src/part_{number}.py."


def _delta(index: int, kind: str, **fields: str) -> str:
    return _event("content_block_delta", index=index, delta={"type": f"{kind}_delta", **fields})


def messages_stream(answer: Answer, usage: Usage | None) -> Iterator[str | Pause]:
    read = {"input_tokens": usage.miss_tokens, "cache_read_input_tokens": usage.hit_tokens} if usage else {}
    yield _event("message_start", message={"id": "scripted", "usage": read})
    indexes = itertools.count()
    if answer.signature or answer.ending == "endless_reasoning":
        index = next(indexes)
        yield _event("content_block_start", index=index, content_block={"type": "thinking", "thinking": ""})
        yield _delta(index, "thinking", thinking="Hmm. ")
        while answer.ending == "endless_reasoning":
            yield Pause(_BEAT)
            yield _delta(index, "thinking", thinking="Hmm. ")
        yield _delta(index, "signature", signature=answer.signature or "")
        yield _event("content_block_stop", index=index)
    if answer.text:
        index = next(indexes)
        yield _event("content_block_start", index=index, content_block={"type": "text", "text": ""})
        for piece in _text_pieces(answer):
            yield piece if isinstance(piece, Pause) else _delta(index, "text", text=piece)
        if answer.ending == "broken":
            return
        yield _event("content_block_stop", index=index)
    for call, index in zip(answer.tool_calls, indexes, strict=False):
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        yield _event("content_block_start", index=index, content_block=block)
        yield _delta(index, "input_json", partial_json=json.dumps(call.arguments))
        yield _event("content_block_stop", index=index)
    stop = "max_tokens" if answer.ending == "cut_off" else "tool_use" if answer.tool_calls else "end_turn"
    written = {"output_tokens": usage.output_tokens} if usage else {}
    yield _event("message_delta", delta={"stop_reason": stop}, usage=written)
    yield _event("message_stop")


def chat_stream(answer: Answer, usage: Usage | None) -> Iterator[str | Pause]:
    yield _chunk({"role": "assistant", "content": ""})
    while answer.ending == "endless_reasoning":
        yield _chunk({"reasoning_content": "Hmm. "})
        yield Pause(_BEAT)
    for piece in _text_pieces(answer):
        yield piece if isinstance(piece, Pause) else _chunk({"content": piece})
    if answer.ending == "broken":
        return
    for index, call in enumerate(answer.tool_calls):
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        yield _chunk({"tool_calls": [{"index": index, "id": call.id, "type": "function", "function": function}]})
    stop = "length" if answer.ending == "cut_off" else "tool_calls" if answer.tool_calls else "stop"
    yield _chunk({}, stop, **({"usage": _chat_usage(usage)} if usage else {}))
    yield "data: [DONE]\n\n"


def _chat_usage(usage: Usage) -> dict[str, Any]:
    return {
        "prompt_tokens": usage.miss_tokens + usage.hit_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": sum(usage),
        "prompt_tokens_details": {"cached_tokens": usage.hit_tokens},
        "prompt_cache_hit_tokens": usage.hit_tokens,
        "prompt_cache_miss_tokens": usage.miss_tokens,
    }


def normalise_messages(body: dict[str, Any]) -> None:
    """Gives a Messages request one spelling. pi-ai moves a cache marker along, which does not change the prompt."""
    for message in body["messages"]:
        if isinstance(message["content"], str):
            message["content"] = [{"type": "text", "text": message["content"]}]
        for block in message["content"]:
            block.pop("cache_control", None)


def effort_of(body: dict[str, Any]) -> str | None:
    if body.get("thinking", {}).get("type") == "disabled":
        return "off"
    effort: str | None = body.get("output_config", {}).get("effort", body.get("reasoning_effort"))
    return effort


def new_texts(body: dict[str, Any]) -> list[str]:
    """The text blocks that have come since the model last spoke, less tool results."""
    texts: list[str] = []
    for message in reversed(body["messages"]):
        if message["role"] == "assistant":
            break
        if message["role"] == "user":
            content = message["content"]
            texts[:0] = [content] if isinstance(content, str) else [block.get("text", "") for block in content]
    return texts


def outside_checkpoint(texts: list[str]) -> list[str]:
    """A checkpoint quotes old prompts, which are not to be obeyed again."""
    ends = [index for index, text in enumerate(texts) if text.endswith("</compacted-summary>")]
    return texts[ends[-1] + 1 :] if ends else texts
