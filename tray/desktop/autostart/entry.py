"""What each OS's autostart back end provides."""

from typing import NamedTuple, Protocol


class Entry(NamedTuple):
    command: list[str]
    enabled: bool
    """False where the user has switched it off in the OS."""


class Backend(Protocol):
    def read(self) -> Entry | None: ...

    def enable(self, command: list[str]) -> None:
        """Writes a new entry, and lifts a disable made in the OS."""

    def point_at(self, command: list[str]) -> None:
        """Changes the command of the entry that is there, and nothing else."""

    def remove(self) -> None: ...
