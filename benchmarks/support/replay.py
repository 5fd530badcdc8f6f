"""Plays frames that a real bridge sent, far faster than DSH makes them, to one reader. It answers nothing else."""

import itertools
import json
import os
import socket
from typing import Any

from tray.dsh import installer
from tray.dsh.home import Home

Frame = dict[str, Any]


class Replay:
    def __init__(self, home: Home) -> None:
        self._server = socket.create_server(("127.0.0.1", 0))
        self._server.settimeout(30)
        self._reader: socket.socket | None = None
        self._serials = itertools.count(1)
        port = self._server.getsockname()[1]
        address = {"bridge": installer.bridge_hash(), "pid": os.getpid(), "port": port, "token": "replay"}
        self._run_file = home.run_folder / f"{os.getpid()}.json"
        home.run_folder.mkdir(parents=True, exist_ok=True)
        self._run_file.write_text(json.dumps(address))

    def close(self) -> None:
        self._run_file.unlink()
        for each in filter(None, (self._reader, self._server)):
            each.close()

    def accept(self) -> None:
        self._reader, _ = self._server.accept()
        self._reader.settimeout(60)
        self._reader.recv(65536)
        self._reader.sendall(
            b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
        )

    def send(self, frame: Frame) -> None:
        """Only the serial is changed, since the app ignores a frame that it has had."""
        assert self._reader
        event = f"data: {json.dumps(frame | {'serial': next(self._serials)})}\n\n".encode()
        self._reader.sendall(b"%x\r\n%s\r\n" % (len(event), event))
