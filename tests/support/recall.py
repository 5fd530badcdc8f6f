"""Has the scripted model use `recall_earlier`, and reads what its requests say of the tool."""

from tray.demo.model.answers import Answer, ToolCall
from tray.demo.model.calls import strings_in

TOOL = "recall_earlier"


def tools_of(call):
    return [tool["name"] for tool in call.request.get("tools", [])]


def recall(work, *arguments):
    """Has the model make these calls in one step. Returns their results."""
    calls = tuple(ToolCall(TOOL, each) for each in arguments)
    waiting = [Answer("", calls)]
    work.rig.model.answer_for = lambda call: waiting.pop() if waiting and not call.compaction else None
    messages = work.say("look it up").request["messages"]
    results = {block.get("tool_use_id"): block for message in messages for block in message["content"]}
    assert [results[call.id] for call in calls if results[call.id].get("is_error")] == []
    return ["\n".join(strings_in(results[call.id]["content"])) for call in calls]


def keeps_cache(earlier, later):
    return later.hit_tokens >= earlier.input_tokens
