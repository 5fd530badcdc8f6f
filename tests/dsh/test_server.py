"""What the bridge refuses, and what it never gives away."""

import socket
import stat
import sys

import httpx
import pytest

from tray.demo.harness import wait_for
from tray.demo.model import summary_with


def ask(rig, method="GET", path="/v1/state", content=None, **headers):
    address = rig.address()
    sent = {"authorization": f"Bearer {address['token']}"} | headers
    url = f"http://127.0.0.1:{address['port']}{path}"
    return httpx.request(
        method, url, headers={k: v for k, v in sent.items() if v}, content=content, trust_env=False, verify=False
    )


@pytest.mark.parametrize(
    ("request_parts", "status", "code"),
    [
        ({"authorization": None}, 401, "token"),
        ({"authorization": "Bearer " + "x" * 43}, 401, "token"),
        ({"origin": "http://127.0.0.1"}, 403, "origin"),
        ({"host": "rebound.invalid"}, 403, "host"),
        ({"method": "POST", "path": "/v1/policy/reload", "content": b"{nope"}, 400, "malformed"),
        ({"method": "POST", "path": "/v1/policy/reload", "content": b" " * 131_073}, 413, "too_large"),
        ({"method": "POST", "path": "/v1/policy/reload", "content": [b" " * 70_000] * 2}, 413, "too_large"),
        ({"method": "POST", "path": "/v1/sessions/x/compact", "content": b'{"cause": 1}'}, 400, "invalid"),
        ({"method": "POST", "path": "/v1/sessions/x/compact", "content": b'{"tail": 0}'}, 400, "invalid"),
        ({"method": "POST", "path": "/v1/summariser/test", "content": b'{"model": "x"}'}, 400, "invalid"),
        ({"path": "/v1/sessions/x/checkpoint?end_seq=-1"}, 400, "invalid"),
        ({"path": "/v1/sessions/x/checkpoint?end_seq=1"}, 404, "no_session"),
        ({"path": "/v1/sessions/x/checkpoint"}, 404, "no_session"),
        ({"path": "/"}, 404, "no_route"),
    ],
)
def test_refusals(rig, request_parts, status, code):
    response = ask(rig, **request_parts)
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert ask(rig).status_code == 200


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mode bits")
def test_the_run_file_is_private(rig):
    (file,) = rig.home.run_folder.iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert rig.address().keys() == {"protocol", "bridge", "pid", "port", "token", "profile"}


def test_no_title_token_or_checkpoint_is_stored_or_diagnosed(rig, user_folder):
    rig.model.summary = summary_with("private checkpoint")
    rig.session(30_000, title="private title")
    rig.model.summary_status = 400
    rig.cli("now", status=1)
    rig.model.summary_status = 200
    rig.cli("now")
    assert "private checkpoint" in rig.cli("checkpoint").stdout
    files = [
        rig.home.folder / "history.jsonl",
        rig.dsh.log,
        *(each for each in user_folder.rglob("*") if each.is_file()),
    ]
    written = (
        rig.cli("doctor").stdout
        + rig.cli("history", "--json").stdout
        + "".join(each.read_text("utf-8") for each in files)
    )
    for secret in ("private", "scripted summary failure", rig.address()["token"]):
        assert secret not in written


def test_a_half_written_history_line_costs_only_itself(rig):
    history = rig.home.folder / "history.jsonl"
    first = rig.session(30_000)
    rig.cli("now")
    history.write_bytes(history.read_bytes() + b'{"version":1,"session_id":"sess')
    second = rig.session(30_000)
    rig.cli("now")
    assert [each["session_id"] for each in rig.cli.json("history")][-2:] == [first, second]


def test_the_history_is_bounded(rig):
    history = rig.home.folder / "history.jsonl"
    session = rig.session(30_000)
    rig.cli("now")
    line = history.read_bytes().splitlines(keepends=True)[-1]
    for _ in range(2):
        history.write_bytes(line * 2000)
        rig.dsh.say(session, tokens=10_000)
        rig.cli("now")
    assert [each.name for each in rig.home.folder.glob("history*")] == ["history.old.jsonl"]
    assert len(rig.cli.json("history")) == 2001


def test_a_reader_that_stops_reading_is_dropped(own_rig):
    """Each session's report names the summariser that has gone, so a long name makes large frames."""
    rig = own_rig
    for _ in range(10):
        rig.session()
    address = rig.address()
    with socket.socket() as reader:
        reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        reader.connect(("127.0.0.1", address["port"]))
        head = (
            f"GET /v1/events HTTP/1.1\r\nhost: 127.0.0.1:{address['port']}\r\nauthorization: Bearer {address['token']}"
        )
        reader.sendall(f"{head}\r\n\r\n".encode())
        names = (f"gone/{index}{'x' * 200_000}" for index in range(1000))

        def dropped():
            rig.home.policy_file.write_text(f'{{"summary": {{"model": "{next(names)}"}}}}')
            rig.bridge("POST", "/v1/policy/reload")
            try:
                reader.send(b"\r\n")
            except ConnectionError:
                return True
            return False

        wait_for(dropped, "the bridge to drop the reader")
    assert len(rig.bridge("GET", "/v1/state")["sessions"]) == 10
