"""Failures that the user is told about in their language, with no traceback."""

from tray.i18n import Translator, message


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
