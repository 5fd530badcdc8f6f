"""Failures that the user is told about in their language, with no traceback."""

import errno

from tray.i18n import Message, Translator, message

_SYSTEM_ERRORS = {
    errno.EACCES: "os.denied",
    errno.EISDIR: "os.is_folder",
    errno.ENOENT: "os.missing",
    errno.ENOSPC: "os.disk_full",
    errno.EROFS: "os.read_only",
}


class Problem(Exception):
    exit_status = 1

    def __init__(self, key: str, /, **values: object) -> None:
        self.message = message(key, **values)
        super().__init__(key)

    def __str__(self) -> str:
        return Translator("en")(self.message)


class BadValue(Problem):
    exit_status = 2


class NoDsh(Problem):
    """The action needs a connected DSH, and none answers."""

    exit_status = 3


def cause_of(error: OSError) -> Message | str:
    """Python gives the system's words in English, so the common ones have translations."""
    key = _SYSTEM_ERRORS.get(error.errno or 0)
    return message(key) if key else error.strerror or str(error)
