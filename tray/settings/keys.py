"""The keys of `dsh-compact config`, which the settings window uses too."""

from tray.problems import BadValue
from tray.settings.preferences import PREFERENCE_RULES
from tray.settings.rules import FLAG, POLICY_RULES, SCOPED_RULES, SettingRule

RULES: dict[str, SettingRule] = {**POLICY_RULES, "autostart": FLAG, **PREFERENCE_RULES}


def rule_for(key: str) -> SettingRule:
    if key not in RULES:
        raise BadValue("value.unknown_key", key=key, keys=", ".join(RULES))
    return RULES[key]


def scoped_rule_for(key: str) -> SettingRule:
    if not rule_for(key).scoped:
        raise BadValue("value.not_scoped", key=key, keys=", ".join(SCOPED_RULES))
    return RULES[key]
