"""A bridge's JSON may hold new keys, and nothing in it ends the link."""

import asyncio
import json
import os

import msgspec
import pytest

from tests.support.cli import Cli
from tests.support.facts import a_session
from tests.support.released import FIRST
from tray.bridge.decode import Undecodable, decode
from tray.bridge.wire import Frame
from tray.dsh import installer
from tray.folders import AppFolders
from tray.store import Store


def frame_with(**fields):
    session = msgspec.to_builtins(a_session()) | fields
    return json.dumps({"serial": 1, "complete": True, "process": {"pid": 1}, "sessions": [session]}, ensure_ascii=False)


def test_a_key_that_only_other_clients_read_is_passed_over():
    assert decode(frame_with(mood={"new": [1]}), Frame).sessions == (a_session(),)


@pytest.mark.parametrize("content", [b"", b"<html>", b"[]", b'{"serial": 1}', b"[" * 100_000], ids=len)
def test_what_is_no_frame_is_undecodable(content):
    with pytest.raises(Undecodable):
        decode(content, Frame)


def test_the_history_shows_records_from_a_newer_bridge(home):
    record = FIRST.json("history.json")[0]
    lines = [record | {"mood": "new"}, {"version": 2}, record]
    home.folder.mkdir()
    (home.folder / "history.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    assert len(Cli(home).json("history")) == 2


async def snapshot_after(home, events, listener):
    """Serves these events as one stream, and then a frame that ends the wait."""
    finished = asyncio.Event()

    async def stream(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n")
        last = json.dumps({"serial": 10**6, "complete": False, "process": {"pid": 1, "profile": "end"}, "sessions": []})
        writer.write("".join(f"data: {event}\n\n" for event in [*events, last]).encode())
        await finished.wait()
        writer.close()

    async with await asyncio.start_server(stream, "127.0.0.1", 0) as server:
        address = {
            "bridge": installer.bridge_hash(),
            "pid": os.getpid(),
            "port": server.sockets[0].getsockname()[1],
            "token": "t",
        }
        home.run_folder.mkdir(parents=True)
        (home.run_folder / "1.json").write_text(json.dumps(address))
        store, heard = Store(AppFolders.of_user(), str(home.path), "en"), []
        store.subscribe(listener)
        store.subscribe(lambda snapshot, _: heard.append(snapshot))
        store.refresh()
        await store.until(lambda now: any(peer.process and peer.process.profile == "end" for peer in now.peers), 10)
        latest = heard[-1]
        await store.links.close()
        finished.set()
        return latest


def test_neither_a_bad_frame_nor_a_listener_that_raises_ends_the_link(home):
    title = "a\u2028b\x85c"
    first = frame_with(title=title)
    snapshot = asyncio.run(snapshot_after(home, [first, "{cut", "[]"], lambda *_: 1 / 0))
    assert [(peer.health, peer.process.profile) for peer in snapshot.peers] == [("live", "end")]
    assert title in [session.title for session in snapshot.sessions]
