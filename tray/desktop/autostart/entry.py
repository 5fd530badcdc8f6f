"""What each OS's autostart back end provides."""

from typing import NamedTuple, Protocol


class Entry(NamedTuple):
    command: list[str]
    enabled: bool = True
    """False where the user has switched it off in the OS."""


class Backend(Protocol):
    def read(self) -> Entry | None: ...

    def write(self, entry: Entry) -> None: ...

    def remove(self) -> None: ...
