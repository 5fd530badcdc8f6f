"""Run files that a crash left behind, whose pid or port now belongs to something else."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.cli import Cli
from tray.dsh import installer


def status_with(home, **fields):
    installer.connect(home)
    run_file = {"bridge": installer.bridge_hash(), "pid": os.getpid(), "token": "stale", "profile": "web"} | fields
    (home.run_folder / "1.json").write_text(json.dumps(run_file))
    (home.run_folder / "2.json").write_text('{"protocol": 1, "pi')
    return Cli(home).json("status")["state"]


@pytest.mark.parametrize("bridge", [installer.bridge_hash(), "0123456789ab"], ids=["ours", "another version's"])
def test_a_closed_port(home, bridge):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    # Only once it is closed: macOS drops a connection to a port that is bound, where others refuse it.
    assert status_with(home, port=port, bridge=bridge) == "not_running"


def test_a_dead_pid_is_not_asked(home):
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert status_with(home, port=other.getsockname()[1], pid=ended.pid) == "not_running"
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("text/html", b"<html>"),
        ("text/event-stream", b"data: hello\n\n"),
        ("text/event-stream", b"data: " + b"x" * 2**25),
    ],
    ids=["a page", "other events", "an endless event"],
)
def test_another_programs_port(home, kind, body):
    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200)
            self.send_header("content-type", kind)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Other) as server:
        answering = threading.Thread(target=server.handle_request)
        answering.start()
        assert status_with(home, port=server.server_port) == "not_running"
        answering.join()
