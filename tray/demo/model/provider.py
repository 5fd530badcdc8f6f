"""The server, and the attributes that script it."""

import json
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from tray.demo.model import protocols
from tray.demo.model.agent import ScriptedAgent
from tray.demo.model.answers import SUMMARY, Answer
from tray.demo.model.cache import PrefixCache
from tray.demo.model.calls import ModelCall
from tray.demo.model.rules import Rule
from tray.demo.model.thinking import Signatures, refusal_of_bare_tool_turns

_SUMMARY_INSTRUCTION = re.compile("acting as a compaction engine|^Stop working on the task")


def _speaks_chat(http: BaseHTTPRequestHandler) -> bool:
    return http.path.endswith("/chat/completions")


class ScriptedModel:
    """See `agent` for the prompts that it understands."""

    def __init__(self) -> None:
        self.calls: list[ModelCall] = []
        self.latest_request: dict[str, Any] = {}
        self.agent = ScriptedAgent()
        self.prompted_session = ""
        """pi-ai's requests name no session, so they are put down to the one that was prompted last."""
        self.replying = threading.Event()
        self.summarising = threading.Event()
        """Clear either event to hold those answers back."""
        self.reset()
        self._cache = PrefixCache()
        self._closed = threading.Event()
        self._arriving = threading.Lock()
        self._at_work: list[ModelCall] = []
        serve = self._serve

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                with suppress(ConnectionError, json.JSONDecodeError):  # DSH cancelled the call
                    serve(self)

            def log_message(self, *_: object) -> None:
                """Keeps requests off stderr."""

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def reset(self) -> None:
        """Back to a quick provider that never fails. The calls so far and the cache stay."""
        self.reply = "Done."
        self.summary = SUMMARY
        self.summarise: Callable[[ModelCall], str] = lambda _: self.summary
        self.delay = 0.0
        self.summary_delay = 0.0
        self.summary_status = 200
        self.summary_error = "scripted summary failure"
        self.next_summaries: list[Answer] = []
        """Answers for the next summary calls, one each."""
        self.rules: list[Rule] = []
        """Asked about every call as it arrives. The first refusal is sent at once, even while answers are held back."""
        self.answer_for: Callable[[ModelCall], Answer | None] = lambda _: None
        """Asked about every call that the rules let in; None leaves the usual answer. It may block, to hold it back."""
        self.reported_total: int | None = None
        """The context size that replies claim, to put a session on an exact token."""
        self.reports_usage = True
        self.windows: dict[str, int] = {}
        """Requests larger than this, by model, are refused as a provider refuses an overflow."""
        self.counts_max_tokens = False
        """Whether the input and `max_tokens` must fit that window together."""
        self.size_limits: dict[str, int] = {}
        """Requests of more tokens than this, by model, get a gateway's 413."""
        self.output_limits: dict[str, int] = {}
        self.read_limits: dict[str, int] = {}
        """As Ollama does, these models accept any request, but read and report only this many tokens from its end."""
        self.refuses_empty_tools = False
        self.signs_thinking: set[str] = set()
        """These models sign a thinking block in each reply, and refuse it once anything before it has changed."""
        self.demands_thinking: set[str] = set()
        """These models think before each reply and, as DeepSeek does, refuse a tool turn that comes back without it."""
        self.agent.drop_work()
        self.replying.set()
        self.summarising.set()

    def summaries(self, session_id: str) -> list[ModelCall]:
        return [call for call in self.calls if call.compaction and call.session_id == session_id]

    def replies(self, session_id: str) -> list[ModelCall]:
        return [call for call in self.calls if not call.compaction and call.session_id == session_id]

    def close(self) -> None:
        for event in (self._closed, self.replying, self.summarising):
            event.set()
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, http: BaseHTTPRequestHandler) -> None:
        sent = http.rfile.read(int(http.headers["content-length"]))
        if http.path.endswith("/files"):  # with no Files API, DSH sends images inside the request
            http.send_error(404)
            return
        body = json.loads(sent)
        if not _speaks_chat(http):
            protocols.normalise_messages(body)
        texts = protocols.new_texts(body)
        call = self._call_of(http, body, texts)
        if not call.compaction and not body.get("tools"):  # DSH asking for a session's title
            self._send(http, call, Answer("Scripted session"))
            return
        self.latest_request = body
        if not call.compaction:
            self.agent.take_back_unused(call.session_id, sent)
        refusal = self._admit(call)
        try:
            if refusal:
                self._send(http, call, refusal)
                return
            (self.summarising if call.compaction else self.replying).wait()
            self._closed.wait(self.summary_delay if call.compaction else self.delay)
            if not call.aborted:
                self._send(http, call, self._answer(call, body, texts))
        finally:
            call.ended_at = time.monotonic()

    def _admit(self, call: ModelCall) -> Answer | None:
        """Records the call, and returns the refusal of the first rule that has one."""
        with self._arriving:
            call.alongside = [other for other in self._at_work if other.open]
            refusal = next((answer for rule in self.rules if (answer := rule(call))), None)
            self._at_work = call.alongside if refusal else [*call.alongside, call]
            self.calls.append(call)
            return refusal

    def _answer(self, call: ModelCall, body: dict[str, Any], texts: list[str]) -> Answer:
        if self.refuses_empty_tools and body.get("tools") == []:
            return Answer.error(400, "Invalid 'tools': empty array. Expected an array with minimum length 1")
        signatures = Signatures(body) if call.model in self.signs_thinking else None
        if signatures and signatures.refusal:
            return signatures.refusal
        thinks = call.model in self.demands_thinking
        if thinks and (refusal := refusal_of_bare_tool_turns(body)):
            return refusal
        answer = self.answer_for(call) or self._refusal(call) or self._usual_answer(call, texts)
        if thinks and call.effort != "off":
            return replace(answer, signature="unchecked")
        return replace(answer, signature=signatures.next) if signatures else answer

    def _call_of(self, http: BaseHTTPRequestHandler, body: dict[str, Any], texts: list[str]) -> ModelCall:
        effort = protocols.effort_of(body)
        prefix = self._cache.prefix_of(body, effort)
        session_id = http.headers.get("x-deepseek-harness-session-id")
        compaction = http.headers.get("x-deepseek-harness-compact") == "1"
        if session_id is None and not compaction:  # nor do pi-ai's requests name their purpose
            compaction = any(_SUMMARY_INSTRUCTION.search(text) for text in protocols.outside_checkpoint(texts))
            session_id = self.prompted_session
        return ModelCall(
            session_id=session_id or "",
            compaction=compaction,
            model=body["model"],
            input_tokens=prefix.tokens,
            read_tokens=min(prefix.tokens, self.read_limits.get(body["model"], prefix.tokens)),
            hit_tokens=prefix.cached_tokens(),
            max_tokens=body.get("max_tokens", body.get("max_completion_tokens", 0)),
            effort=effort,
            last_text="\n".join(texts)[-4000:],
            prefix=prefix,
            options={key: value for key, value in body.items() if key not in ("system", "tools", "messages")},
            connection=http.connection,
        )

    def _refusal(self, call: ModelCall) -> Answer | None:
        if call.compaction and self.summary_status != 200:
            return Answer.error(self.summary_status, self.summary_error)
        if call.input_tokens > self.size_limits.get(call.model, call.input_tokens):
            return Answer.error(413, "Request Entity Too Large")
        if call.max_tokens > (limit := self.output_limits.get(call.model, call.max_tokens)):
            return Answer.error(400, f"Invalid max_tokens value, the valid range of max_tokens is [1, {limit}]")
        needed = call.input_tokens + (call.max_tokens if self.counts_max_tokens else 0)
        return Answer.overflow() if needed > self.windows.get(call.model, needed) else None

    def _usual_answer(self, call: ModelCall, texts: list[str]) -> Answer:
        if call.compaction:
            return self.next_summaries.pop(0) if self.next_summaries else Answer(self.summarise(call))
        tool_calls = self.agent.next_calls(call.session_id, protocols.outside_checkpoint(texts))
        return Answer("" if tool_calls else self.reply, tool_calls)

    def _send(self, http: BaseHTTPRequestHandler, call: ModelCall, answer: Answer) -> None:
        if call.aborted:
            return
        call.status = answer.status
        if answer.status != 200 and not call.compaction:
            self.agent.expect_trials(call.session_id)
        # Marked before it is sent: DSH may hang up as soon as it has the last event.
        call.answered = not answer.is_endless and not answer.seconds
        http.send_response(answer.status)
        if answer.status != 200:
            if answer.retry_after is not None:
                http.send_header("retry-after", str(answer.retry_after))
            http.send_header("content-type", "application/json")
            http.end_headers()
            http.wfile.write(answer.error_body())
            return
        call.prefix.cache()
        answer = answer.within(call.max_tokens)
        call.output_tokens = answer.tokens
        http.send_header("content-type", "text/event-stream")
        http.end_headers()
        stream = protocols.chat_stream if _speaks_chat(http) else protocols.messages_stream
        for event in stream(answer, self._usage(call)):
            if isinstance(event, str):
                http.wfile.write(event.encode())
            elif event.seconds and self._closed.wait(event.seconds):
                return
        call.answered = True

    def _usage(self, call: ModelCall) -> protocols.Usage | None:
        if not self.reports_usage:
            return None
        claimed = None if call.compaction else self.reported_total
        input_tokens = call.read_tokens if claimed is None else claimed - call.output_tokens
        hit_tokens = min(call.hit_tokens, input_tokens)
        return protocols.Usage(input_tokens - hit_tokens, hit_tokens, call.output_tokens)
