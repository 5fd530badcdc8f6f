"""The bridge's client, faced with a reply that is too large."""

import asyncio
import os
from contextlib import suppress

import pytest

from tray.bridge.client import MAX_REPLY_BYTES, BridgeClient
from tray.bridge.wire import RunFile
from tray.i18n import Translator
from tray.problems import Problem


async def fetch_a_string_of(size):
    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b'HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n"%s"' % (b"x" * (size - 2)))
        writer.close()
        with suppress(ConnectionError):
            await writer.wait_closed()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        client = BridgeClient(RunFile(pid=os.getpid(), port=server.sockets[0].getsockname()[1], token="t"))
        try:
            return await client.call("GET", "/", str, None)
        finally:
            await client.close()


def test_a_reply_at_the_limit_arrives():
    assert len(asyncio.run(fetch_a_string_of(MAX_REPLY_BYTES))) == MAX_REPLY_BYTES - 2


def test_a_reply_over_the_limit_is_refused_with_the_limit():
    with pytest.raises(Problem) as refusal:
        asyncio.run(fetch_a_string_of(MAX_REPLY_BYTES + 1))
    assert "16 MiB" in Translator("en")(refusal.value.message)
