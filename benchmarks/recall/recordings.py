"""Sessions with questions about what happened in them, and how one gets into the real DSH."""

import gzip
import zlib
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from benchmarks.support.dsh import Dsh


class Call(Struct):
    name: str
    arguments: dict[str, Any]
    result: str
    error: bool = False


class Message(Struct):
    role: Literal["user", "assistant"]
    text: str
    calls: list[Call] = []


class Question(Struct):
    answer: str
    """An exact string from the session."""
    query: str
    """The first search that someone who lacks the answer would make."""


class Recording(Struct):
    messages: list[Message]
    summary: str
    questions: list[Question]


def read_recordings(folder: Path) -> list[Recording]:
    recordings = []
    for file in sorted(folder.glob("*.json.gz")):
        try:
            recording = msgspec.json.decode(gzip.decompress(file.read_bytes()), type=Recording)
        except (OSError, EOFError, zlib.error, msgspec.DecodeError) as error:
            raise ValueError(f"{file} is not a recorded session: {error}") from error
        if not recording.questions or not recording.messages or recording.messages[0].role != "user":
            raise ValueError(f"{file} must have questions, and start with a message of the user's")
        recordings.append(recording)
    if not recordings:
        raise ValueError(f"{folder} has no recorded sessions (*.json.gz)")
    return recordings


def store(dsh: Dsh, messages: list[Message], model: str) -> str:
    """A new session that holds these messages. It can take a turn once DSH has restarted."""
    session_id: str = dsh.dsh.new_session("Recorded", model)
    dsh.dsh.say(session_id, "Hello.")
    file = dsh.folder / "recording.json"
    file.write_bytes(msgspec.json.encode(messages))
    dsh.probe("append", id=session_id, file=str(file))
    return session_id
