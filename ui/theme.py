"""The light and dark looks."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from resources import ICONS, STYLE

# Left to itself, Qt may draw Chinese with a Japanese font's shapes.
_CHINESE_FONTS = ["Microsoft YaHei UI", "PingFang SC", "Noto Sans CJK SC"]


@dataclass(frozen=True)
class Colours:
    surface: str
    card: str
    hover: str
    selected: str
    line: str
    track: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_hover: str
    link: str
    near: str
    online: str
    good: str
    good_ground: str
    warning: str
    warning_ground: str
    error: str
    error_ground: str


# fmt: off
LIGHT = Colours(
    surface="#ffffff", card="#f2f4f8", hover="#e5e9f0", selected="#dfe5ff", line="#d6dae1", track="#d6dae1",
    text="#16181d", muted="#5f6775", faint="#a3a9b5", accent="#3a5bfd", accent_hover="#2c4ae0", link="#3050ee",
    near="#e8960f", online="#2db468", good="#17703f", good_ground="#e2f6ea",
    warning="#7d5200", warning_ground="#fdf2d9", error="#b3261e", error_ground="#fde9e7",
)
DARK = Colours(
    surface="#1e2128", card="#292d36", hover="#353a45", selected="#2f3a68", line="#3a3f4b", track="#414755",
    text="#f1f3f6", muted="#a0a7b5", faint="#666d7b", accent="#4a68fb", accent_hover="#5f7aff", link="#93a6ff",
    near="#f2a633", online="#2db468", good="#7fdca6", good_ground="#1e3629",
    warning="#f6c869", warning_ground="#3b3120", error="#ffa198", error_ground="#42262a",
)
# fmt: on

_applied: list[Colours] = []


def colours() -> Colours:
    return _applied[0] if _applied else LIGHT


def window_icon() -> QIcon:
    return QIcon(str(ICONS / "app.png"))


def apply_theme(preference: str) -> None:
    """`auto` follows the OS. Does nothing when the look would stay the same."""
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = DARK if preference == "dark" or (preference == "auto" and system_is_dark) else LIGHT
    app = QApplication.instance()
    if _applied == [wanted] or not isinstance(app, QApplication):
        return
    if not _applied:
        app.setStyle("Fusion")
        font = app.font()
        font.setFamilies([*font.families(), *_CHINESE_FONTS])
        app.setFont(font)
    _applied[:] = [wanted]
    palette = QPalette(QColor(wanted.card), QColor(wanted.surface))
    role = QPalette.ColorRole
    for each, colour in {
        role.Base: wanted.surface,
        role.Text: wanted.text,
        role.WindowText: wanted.text,
        role.ButtonText: wanted.text,
        role.PlaceholderText: wanted.faint,
        role.Highlight: wanted.accent,
    }.items():
        palette.setColor(each, QColor(colour))
    app.setPalette(palette)
    app.setStyleSheet(Template(STYLE.read_text(encoding="utf-8")).substitute(asdict(wanted)))
