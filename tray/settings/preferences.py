"""preferences.json: what concerns the app alone."""

import msgspec

from tray.problems import BadValue
from tray.settings.document import Stored, check_values
from tray.settings.rules import FLAG, SettingRule

ALERT_KINDS = ("guard", "failure", "near", "automatic")
PREFERENCE_RULES = {
    "language": SettingRule("choice", choices=("auto", "en", "zh")),
    "theme": SettingRule("choice", choices=("auto", "light", "dark")),
    "home": SettingRule("text", max=4096, nullable=True),
    "pill": FLAG,
    "page_pill": FLAG,
    **{f"notify.{kind}": FLAG for kind in ALERT_KINDS},
}


class NotifySettings(msgspec.Struct, frozen=True):
    guard: bool = True
    failure: bool = True
    near: bool = True
    automatic: bool = False


class Preferences(msgspec.Struct, frozen=True):
    language: str = "auto"
    theme: str = "auto"
    home: str | None = None
    pill: bool = False
    page_pill: bool = False
    notify: NotifySettings = NotifySettings()
    pill_position: tuple[int, int] | None = None
    snoozed_until: int = 0
    import_offered: bool = False
    page_pill_offered: bool = False
    threshold_offered: bool = False


def build_preferences(stored: Stored) -> Preferences:
    check_values(stored, PREFERENCE_RULES)
    try:
        return msgspec.convert(stored, Preferences)
    except msgspec.ValidationError as error:
        raise BadValue("text", text=str(error)) from error
