"""An XDG autostart entry."""

import re

import platformdirs

from tray import APP_ID, APP_NAME
from tray.desktop.autostart.entry import Entry
from tray.storage import read_bytes, write_atomically, writing

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()} | {"\\s": " "}
# GLib looks for the program before it turns %% back into %, so such a path goes in as an argument.
_THROUGH_SHELL = ["/bin/sh", "-c", 'exec "$0" "$@"']
_SWITCHED_OFF = {("Hidden", "true"), ("X-GNOME-Autostart-enabled", "false"), ("X-MATE-Autostart-enabled", "false")}


def exec_line(command: list[str]) -> str:
    """Desktop Entry quoting has two layers: the argument's, then the file's."""
    words = _THROUGH_SHELL + command if "%" in command[0] else command
    quoted = (
        word if re.fullmatch(r"[\w/.-]+", word) else '"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"' for word in words
    )
    return " ".join(quoted).translate(str.maketrans(_ESCAPES)).replace("%", "%%")


def command_of(line: str) -> list[str]:
    text = re.sub(r"\\.", lambda escape: _UNESCAPES.get(escape[0], escape[0]), line).replace("%%", "%")
    found = re.findall(r'"((?:[^"\\]|\\.)*)"|([^ ]+)', text, re.DOTALL)
    words = [bare or re.sub(r"\\(.)", r"\1", quoted) for quoted, bare in found]
    return words[len(_THROUGH_SHELL) :] if words[: len(_THROUGH_SHELL)] == _THROUGH_SHELL else words


class DesktopEntry:
    def __init__(self) -> None:
        self.path = platformdirs.user_config_path() / "autostart" / f"{APP_ID}.desktop"

    def read(self) -> Entry | None:
        own_group = self._text().split("\n[Desktop Action")[0]
        fields = dict(re.findall(r"^([\w-]+) *= *(.*?)\r?$", own_group, re.MULTILINE))
        if "Exec" not in fields:
            return None
        return Entry(command_of(fields["Exec"]), _SWITCHED_OFF.isdisjoint(fields.items()))

    def enable(self, command: list[str]) -> None:
        self._save(
            f"[Desktop Entry]\nType=Application\nName={APP_NAME}\nExec={exec_line(command)}\n"
            f"Icon={APP_ID}\nTerminal=false\nHidden=false\n"
        )

    def point_at(self, command: list[str]) -> None:
        self._save(re.sub(r"(?m)^Exec *=.*", lambda _: f"Exec={exec_line(command)}", self._text(), count=1))

    def remove(self) -> None:
        with writing(self.path):
            self.path.unlink(missing_ok=True)

    def _text(self) -> str:
        return (read_bytes(self.path) or b"").decode(errors="surrogateescape")

    def _save(self, text: str) -> None:
        write_atomically(self.path, text.encode(errors="surrogateescape"))
