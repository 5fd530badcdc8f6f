"""A scripted model on loopback, speaking the Messages API that DSH's DeepSeek adapter expects."""

import json
import re
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

_CHARACTERS_A_TOKEN = 4
_CHINESE = re.compile("[\u4e00-\u9fff]")


@dataclass(frozen=True)
class ModelCall:
    """A request that reached the model: the evidence of whether DSH compacted, and how."""

    session_id: str
    compaction: bool
    model: str
    input_tokens: int
    max_tokens: int
    last_text: str


def _tokens_in(value: object) -> int:
    """Like a real tokenizer, and unlike DSH's estimate, this counts a Chinese character as a whole token."""
    text = json.dumps(value, ensure_ascii=False)
    chinese = 0 if text.isascii() else _CHINESE.subn("", text)[1]
    return (len(text) - chinese) // _CHARACTERS_A_TOKEN + chinese


class ScriptedModel:
    """A prompt that starts `steps=N` gets N tool calls before its answer; `delegate TEXT` starts a subagent on TEXT."""

    def __init__(self) -> None:
        self.calls: list[ModelCall] = []
        self.latest_request: dict[str, Any] = {}
        self.reply = "Done."
        self.summary = "## Current Work\n- scripted checkpoint"
        self.delay = 0.0
        self.summary_delay = 0.0
        self.summary_status = 200
        self.summary_error = "scripted summary failure"
        self.reported_total: int | None = None
        """The context size that replies claim, to put a session on an exact token."""
        self.windows: dict[str, int] = {}
        """Requests larger than this, by model, are refused as a provider refuses an overflow."""
        self.replying = threading.Event()
        self.summarising = threading.Event()
        """Clear either event to hold those answers back."""
        self.replying.set()
        self.summarising.set()
        self._closed = threading.Event()
        self._steps_left: dict[str, int] = {}
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                with suppress(ConnectionError, json.JSONDecodeError):  # DSH cancelled the call
                    answer(self)

            def log_message(self, *_: object) -> None:
                """Keeps requests off stderr."""

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def summaries(self, session_id: str) -> list[ModelCall]:
        return [call for call in self.calls if call.compaction and call.session_id == session_id]

    def replies(self, session_id: str) -> list[ModelCall]:
        return [call for call in self.calls if not call.compaction and call.session_id == session_id]

    def close(self) -> None:
        for event in (self._closed, self.replying, self.summarising):
            event.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, http: BaseHTTPRequestHandler) -> None:
        body = json.loads(http.rfile.read(int(http.headers["content-length"])))
        texts = [block.get("text", "") for block in body["messages"][-1]["content"]]
        call = ModelCall(
            session_id=http.headers.get("x-deepseek-harness-session-id", ""),
            compaction=http.headers.get("x-deepseek-harness-compact") == "1",
            model=body["model"],
            input_tokens=_tokens_in([body.get(part) for part in ("system", "tools", "messages")]),
            max_tokens=body.get("max_tokens", 0),
            last_text="\n".join(texts)[-4000:],
        )
        if not call.compaction and not body.get("tools"):  # DSH asking for a session's title
            _stream(http, call, {"type": "text", "text": "Scripted session"})
            return
        self.latest_request = body
        self.calls.append(call)
        (self.summarising if call.compaction else self.replying).wait()
        self._closed.wait(self.summary_delay if call.compaction else self.delay)
        if call.compaction and self.summary_status != 200:
            _refuse(http, self.summary_status, self.summary_error)
        elif call.input_tokens > self.windows.get(call.model, call.input_tokens):
            _refuse(http, 400, "This model's maximum context length was exceeded")
        elif call.compaction:
            _stream(http, call, {"type": "text", "text": self.summary})
        else:
            _stream(http, call, self._next_block(call, texts), self.reported_total)

    def _next_block(self, call: ModelCall, texts: list[str]) -> dict[str, Any]:
        for text in texts:
            if asked := re.match(r"steps=(\d+)", text):
                self._steps_left[call.session_id] = int(asked[1])
            if text.startswith("delegate "):
                return _tool_call(
                    "subagent", {"description": "Scripted errand", "prompt": text.removeprefix("delegate ")}
                )
        if left := self._steps_left.get(call.session_id, 0):
            self._steps_left[call.session_id] = left - 1
            return _tool_call("todo_write", {"todos": [{"content": f"step {left}", "status": "in_progress"}]})
        return {"type": "text", "text": self.reply}


def _tool_call(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    return {"type": "tool_use", "id": f"call_{uuid.uuid4().hex}", "name": name, "input": arguments}


def _stream(http: BaseHTTPRequestHandler, call: ModelCall, block: dict[str, Any], total: int | None = None) -> None:
    input_tokens = call.input_tokens if total is None else total - _tokens_in(block)
    http.send_response(200)
    http.send_header("content-type", "text/event-stream")
    http.end_headers()
    stop = "tool_use" if block["type"] == "tool_use" else "end_turn"
    events: dict[str, dict[str, Any]] = {
        "message_start": {"message": {"usage": {"input_tokens": input_tokens}}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": stop}, "usage": {"output_tokens": _tokens_in(block)}},
        "message_stop": {},
    }
    for name, fields in events.items():
        http.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n".encode())


def _refuse(http: BaseHTTPRequestHandler, status: int, reason: str) -> None:
    http.send_response(status)
    http.end_headers()
    http.wfile.write(json.dumps({"error": {"type": "invalid_request_error", "message": reason}}).encode())
