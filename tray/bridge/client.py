"""HTTP calls to one bridge."""

import ssl
from collections.abc import AsyncIterator
from typing import TypeVar
from urllib.parse import quote

import httpx
import msgspec
from httpx_sse import aconnect_sse

from tray.bridge.decode import Undecodable, decode
from tray.bridge.wire import ErrorReply, RunFile
from tray.logs import log
from tray.problems import NoDsh, Problem

T = TypeVar("T")

MAX_REPLY_BYTES = 16 * 1024 * 1024


class BridgeSilent(NoDsh):
    """The port is open, but nothing answers."""


class BridgeGone(NoDsh):
    """Nothing listens on the port, or what listens is no bridge."""


class Refused(Problem):
    """The bridge has answered with an error."""

    def __init__(self, reply: ErrorReply) -> None:
        super().__init__("bridge.refused", cause=reply.error)
        self.code = reply.code


def session_path(session_id: str, action: str) -> str:
    return f"/v1/sessions/{quote(session_id, safe='', errors='replace')}/{action}"


class _Bounded(httpx.AsyncByteStream):
    """Stops a reply, or one event of a stream, from growing without end."""

    def __init__(self, source: httpx.AsyncByteStream) -> None:
        self._source = source

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._source:
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise Problem("bridge.reply_too_large", limit=MAX_REPLY_BYTES // 2**20)
            if b"\n\n" in chunk:
                size = 0
            yield chunk

    async def aclose(self) -> None:
        await self._source.aclose()


async def _bound(response: httpx.Response) -> None:
    if isinstance(response.stream, httpx.AsyncByteStream):
        response.stream = _Bounded(response.stream)


def _frame_in(data: str, kind: type[T]) -> T | None:
    try:
        return decode(data, kind)
    except Undecodable:
        log.warning("passed over a frame that cannot be read")
        return None


class BridgeClient:
    def __init__(self, address: RunFile) -> None:
        self._http = httpx.AsyncClient(
            base_url=f"http://127.0.0.1:{address.port}",
            headers={"authorization": f"Bearer {address.token}"},
            trust_env=False,  # a proxy from the environment would get loopback traffic too
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),  # no TLS here, so skip loading the CA bundle
            timeout=None,  # the link sets deadlines; httpx's read timeout leaks a timer per event under qasync
            event_hooks={"response": [_bound]},
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def frames(self, kind: type[T], *, as_app: bool = False) -> AsyncIterator[T | None]:
        """Yields None for a heartbeat, passes over what cannot be read, and ends when the bridge closes the stream."""
        headers = {"x-compact-tray-client": "app"} if as_app else {}
        try:
            async with aconnect_sse(self._http, "GET", "/v1/events", headers=headers) as source:
                async for event in source.aiter_sse():
                    if event.event == "alive":
                        yield None
                    elif frame := _frame_in(event.data, kind):
                        yield frame
        except httpx.HTTPError as error:
            raise BridgeGone("bridge.gone") from error

    async def call(self, method: str, path: str, reply: type[T], body: object) -> T:
        content = None if body is None else msgspec.json.encode(body)
        try:
            response = await self._http.request(method, path, content=content)
            if response.is_success:
                return decode(response.content, reply)
            raise Refused(decode(response.content, ErrorReply))
        except (httpx.HTTPError, Undecodable) as error:
            raise BridgeGone("bridge.gone") from error
