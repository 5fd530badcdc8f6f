"""The three plugins that this app replaces: finding them, and reading their settings. Their files are only read."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tray.dsh.home import Home
from tray.i18n import Message, message
from tray.problems import BadValue, Problem
from tray.settings.document import Stored, parse_json, put
from tray.settings.policy import Target, Threshold
from tray.settings.rules import FLAG, POLICY_RULES, SettingRule
from tray.settings.thresholds import FIRST_TOKEN_LIMIT, PERCENT, TOKENS, store_change
from tray.storage import read_bytes, stamp_of

THRESHOLD, WHALE, RESCUE = "dsh-compact-threshold", "dsh-oha-whale-compress", "dsh-session-rescue"
_WHALE_TAIL = 40_000
_RESCUE_KEYS = {
    "enabled": "guard.enabled",
    "warnSeq": "guard.warn_seq",
    "dangerSeq": "guard.danger_seq",
    "minGrowthSeq": "guard.min_growth_seq",
    "cooldownMs": "guard.cooldown_ms",
    "maxAttemptsPerSession": "guard.max_attempts_per_session",
    "maxBusyStreak": "guard.max_busy_streak",
    "pollMs": "guard.poll_ms",
    "compactionTimeoutMs": "guard.compaction_timeout_ms",
}


@dataclass
class Imported:
    plugin: str
    path: Path
    threshold: Threshold | None = None
    settings: dict[str, object] = field(default_factory=dict)
    preferences: dict[str, object] = field(default_factory=dict)

    def checked(self, name: str, value: Any, rule: SettingRule) -> Any:
        try:
            rule.check(name, value)
        except BadValue as error:
            raise Problem("file.bad_value", path=self.path, cause=error.message) from error
        return value

    def take(self, source: Stored, keys: dict[str, str]) -> None:
        for name, key in keys.items():
            if source.get(name) is not None:
                self.settings[key] = self.checked(name, source[name], POLICY_RULES[key])

    def store(self, stored: Stored) -> None:
        if self.threshold:
            store_change(stored, Target(), self.threshold)
        for key, value in self.settings.items():
            put(stored, key, value)


def _threshold_file(home: Home) -> Path:
    return home.path / "compact-control.json"


def _whale_file(home: Home) -> Path:
    return home.path / "storages" / WHALE / "config.json"


def _patch_files(home: Home) -> list[Path]:
    """In the order in which DSH applies them."""
    return [*sorted(home.path.glob("profiles/*/cordis.patch.yml")), home.patch_file]


def _mentions(path: Path, name: str) -> bool:
    return name.encode() in (read_bytes(path) or b"")


def _rows(node: object) -> Iterator[Stored]:
    if isinstance(node, list):
        for item in node:
            yield from _rows(item)
    elif isinstance(node, dict):
        yield node
        yield from _rows(node.get("insert"))
        yield from _rows(node.get("config") if node.get("group") else None)


def _rows_in(path: Path) -> list[Stored]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return list(_rows(YAML().load((read_bytes(path) or b"").decode("utf-8-sig", errors="replace"))))
    except YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
        raise Problem("patch.not_yaml", path=path, line=line, cause=getattr(error, "problem", "")) from error


def _from_threshold(path: Path, source: Stored) -> Imported:
    found = Imported(THRESHOLD, path)
    ratio = source.get("ratio")
    if not isinstance(ratio, int | float) or not PERCENT.min <= ratio * 100 <= PERCENT.max:
        cause = message("import.bad_ratio", value=json.dumps(ratio, ensure_ascii=False))
        raise Problem("file.bad_value", path=path, cause=cause)
    found.threshold = Threshold(percent=round(ratio * 100))
    return found


def _from_whale(path: Path, source: Stored) -> Imported:
    source = {name: value for name, value in source.items() if value is not None}  # null means the plugin's default
    found = Imported(WHALE, path, settings={"retain_tokens": _WHALE_TAIL})
    found.threshold = Threshold(
        enabled=found.checked("autoCompress", source.get("autoCompress", True), FLAG),
        tokens=found.checked("autoThresholdTokens", source.get("autoThresholdTokens", FIRST_TOKEN_LIMIT), TOKENS),
    )
    if source.get("provider") and source.get("model"):
        found.settings["summary.model"] = f"{source['provider']}/{source['model']}"
    found.take(source, {"promptTemplate": "summary.template", "prompt": "summary.prompt"})
    if "dockButton" in source:
        found.preferences["pill"] = found.checked("dockButton", source["dockButton"], FLAG)
    return found


def _plain(value: object) -> object:
    """ruamel's own number types as Python's. Anything else, such as a `!!js` expression, is refused as its text."""
    if isinstance(value, bool | None):
        return value
    return int(value) if isinstance(value, int | float) and float(value).is_integer() else str(value)


def _from_rescue(path: Path) -> Imported:
    found = Imported(RESCUE, path)
    for row in _rows_in(path):
        if row.get("id") == "session-rescue" and isinstance(row.get("config"), dict):
            found.take({name: _plain(value) for name, value in row["config"].items()}, _RESCUE_KEYS)
    return found


def read_settings(home: Home) -> list[Imported]:
    """In the order to apply: where two plugins set the threshold, the one saved last wins."""
    readers = {_threshold_file(home): _from_threshold, _whale_file(home): _from_whale}
    found = [
        readers[path](path, parse_json(path, content))
        for path in sorted(readers, key=lambda path: (stamp_of(path) or (0, 0))[1])
        if (content := read_bytes(path)) is not None
    ]
    guards = [_from_rescue(path) for path in _patch_files(home) if _mentions(path, "session-rescue")]
    return found + [guard for guard in guards if guard.settings]


def with_settings(home: Home) -> tuple[str, ...]:
    """The plugins that seem to have settings to import. Cheap enough for every start."""
    present = {
        THRESHOLD: _threshold_file(home).is_file(),
        WHALE: _whale_file(home).is_file(),
        RESCUE: any(_mentions(path, "session-rescue") for path in _patch_files(home)),
    }
    return tuple(name for name, found in present.items() if found)


def conflicting_plugins(home: Home) -> list[Message]:
    """A sentence for each plugin that a patch file or a profile still loads."""
    row_ids = {THRESHOLD: "compact-control", WHALE: WHALE, RESCUE: "session-rescue"}
    loaded: dict[str, Path] = {}
    for manifest in sorted(home.path.glob("profiles/*/package.json")):
        loaded |= {plugin: manifest for plugin in row_ids if _mentions(manifest, plugin)}
    for path in _patch_files(home):
        for row in _rows_in(path):
            for plugin, row_id in row_ids.items():
                if row.get("id") != row_id and plugin not in str(row.get("name")):
                    continue
                if row.get("disabled") is True:
                    loaded.pop(plugin, None)
                else:
                    loaded[plugin] = path
    return [message("doctor.conflict", plugin=plugin, path=path) for plugin, path in loaded.items()]
