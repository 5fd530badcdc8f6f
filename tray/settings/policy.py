"""policy.json: everything that the bridge enforces, and the guard's settings."""

from collections.abc import Collection, Iterable
from typing import Any, Literal

import msgspec

from tray.problems import BadValue
from tray.settings.document import Stored, check_values, get, object_at, put
from tray.settings.rules import NOTES_RULE, POLICY_RULES, THRESHOLD_RULES
from tray.text import well_formed

Scope = Literal["session", "model", "global"]


class Threshold(msgspec.Struct, frozen=True):
    """With neither a percent nor a count, the value is that of the next wider scope."""

    enabled: bool = True
    percent: int | None = None
    tokens: int | None = None


class Target(msgspec.Struct, frozen=True):
    """Where a threshold is stored. `key` is a session's id or `PROVIDER/MODEL`."""

    scope: Scope = "global"
    key: str = ""


class SummarySettings(msgspec.Struct, frozen=True):
    model: str | None
    template: str
    prompt: str
    fallbacks: tuple[str, ...]
    keep_user_tokens: int
    language: str
    ahead: bool


class GuardSettings(msgspec.Struct, frozen=True):
    enabled: bool
    prewarm: bool
    warn_seq: int
    danger_seq: int
    min_growth_seq: int
    cooldown_ms: int
    max_attempts_per_session: int
    max_busy_streak: int
    poll_ms: int
    compaction_timeout_ms: int


class Policy(msgspec.Struct, frozen=True):
    """A setting needs a field only where Python code obeys it. `values` has every one, by its key."""

    values: dict[str, Any]
    retain_tokens: int | None
    fit_small_windows: bool
    safeguards: bool
    summary: SummarySettings
    guard: GuardSettings
    threshold: Threshold | None = None
    models: dict[str, Threshold] = {}
    sessions: dict[str, Threshold] = {}
    notes: dict[str, str] = {}

    def notes_for(self, lineage: Iterable[str]) -> str:
        return next((self.notes[session_id] for session_id in lineage if session_id in self.notes), "")

    def at(self, target: Target) -> Threshold | None:
        if target.scope == "global":
            return self.threshold
        return (self.sessions if target.scope == "session" else self.models).get(target.key)


def _check_threshold(holder: Stored, key: str, name: str) -> None:
    entry = object_at(holder, key, name)
    check_values(entry, THRESHOLD_RULES, f"{name}.")
    if entry.get("percent") and entry.get("tokens"):
        raise BadValue("value.percent_and_tokens", key=name)


def build_policy(stored: Stored) -> Policy:
    check_values(stored, POLICY_RULES)
    if stored.get("threshold") is not None:
        _check_threshold(stored, "threshold", "threshold")
    for group in ("models", "sessions"):
        for key in object_at(stored, group):
            _check_threshold(stored[group], key, f"{group}.{key}")
    for key, text in object_at(stored, "notes").items():
        NOTES_RULE.check(f"notes.{key}", text)
    values = {key: get(stored, key, rule.default) for key, rule in POLICY_RULES.items()}
    fields: Stored = {name: stored[name] for name in ("threshold", "models", "sessions", "notes") if name in stored}
    for key, value in values.items():
        put(fields, key, value)
    policy = msgspec.convert(fields | {"values": values}, Policy)
    if policy.guard.warn_seq > policy.guard.danger_seq:
        raise BadValue("value.warn_above_danger", warn=policy.guard.warn_seq, danger=policy.guard.danger_seq)
    return policy


def store_setting(stored: Stored, key: str, value: object) -> None:
    """DSH's own template has no place for notes, so writing some picks the one that adds them to it."""
    put(stored, key, well_formed(value) if isinstance(value, str) else value)
    if key == "summary.prompt" and str(value).strip() and stored["summary"].get("template", "native") == "native":
        put(stored, "summary.template", "default")


def keep_only_sessions(stored: Stored, session_ids: Collection[str]) -> set[str]:
    """Drops every other session's threshold and notes, and returns whose they were."""
    dropped = set()
    for group in ("sessions", "notes"):
        for session_id in stored.get(group, {}).keys() - session_ids:
            del stored[group][session_id]
            dropped.add(session_id)
    return dropped


def reset_to_stock(stored: Stored) -> None:
    """Leaves DSH to its own behaviour. What the user wrote, and the guard's limits, stay unused."""
    for key in ("threshold", "models", "sessions"):
        stored.pop(key, None)
    for key, rule in POLICY_RULES.items():
        if rule.stock is not msgspec.UNSET:
            put(stored, key, rule.stock)
