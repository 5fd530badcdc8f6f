"""The two streaming protocols that DSH's adapters speak: Messages, and chat completions."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from tray.demo.model.answers import Answer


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


def messages_stream(answer: Answer, usage: Usage | None) -> Iterator[str]:
    read = {"input_tokens": usage.miss_tokens, "cache_read_input_tokens": usage.hit_tokens} if usage else {}
    yield _event("message_start", message={"usage": read})
    if answer.ending == "never":
        yield _event("content_block_start", index=0, content_block={"type": "thinking", "thinking": ""})
        while True:
            yield _event("content_block_delta", index=0, delta={"type": "thinking_delta", "thinking": "Hmm. "})
    blocks: list[dict[str, Any]] = [{"type": "text", "text": answer.text}] if answer.text else []
    blocks += [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments} for call in answer.tool_calls
    ]
    for index, block in enumerate(blocks):
        yield _event("content_block_start", index=index, content_block=block)
        if answer.ending == "broken":
            return
        yield _event("content_block_stop", index=index)
    stop = "max_tokens" if answer.ending == "cut_off" else "tool_use" if answer.tool_calls else "end_turn"
    written = {"output_tokens": usage.output_tokens} if usage else {}
    yield _event("message_delta", delta={"stop_reason": stop}, usage=written)
    yield _event("message_stop")


def chat_stream(answer: Answer, usage: Usage | None) -> Iterator[str]:
    yield _chunk({"role": "assistant", "content": answer.text})
    while answer.ending == "never":
        yield _chunk({"reasoning_content": "Hmm. "})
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
