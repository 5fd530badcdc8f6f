"""policy.json: everything that the bridge enforces, and the guard's settings."""

from collections.abc import Collection, Iterable
from typing import Literal

import msgspec

from tray.problems import BadValue
from tray.settings.document import Stored, check_values, object_at, put
from tray.settings.rules import NOTES_RULE, POLICY_DEFAULTS, POLICY_RULES, THRESHOLD_RULES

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
    groups = {group: POLICY_DEFAULTS[group] | stored.get(group, {}) for group in ("summary", "guard")}
    policy = msgspec.convert(POLICY_DEFAULTS | stored | groups, Policy)
    if policy.guard.warn_seq > policy.guard.danger_seq:
        raise BadValue("value.warn_above_danger", warn=policy.guard.warn_seq, danger=policy.guard.danger_seq)
    return policy


def store_setting(stored: Stored, key: str, value: object) -> None:
    """DSH's own template has no place for notes, so writing some picks the one that adds them to it."""
    put(stored, key, value)
    if key == "summary.prompt" and str(value).strip() and stored["summary"].get("template", "native") == "native":
        put(stored, "summary.template", "default")


def drop_sessions(stored: Stored, session_ids: Collection[str]) -> None:
    for group in {"sessions", "notes"} & stored.keys():
        stored[group] = {key: entry for key, entry in stored[group].items() if key not in session_ids}


def reset_to_stock(stored: Stored) -> None:
    """Leaves DSH to its own numbers. The user's prompt and the guard's limits stay, unused."""
    for key in ("threshold", "models", "sessions", "retain_tokens"):
        stored.pop(key, None)
    stored["fit_small_windows"] = False
    stored.setdefault("summary", {}).update(model=None, template="native")
    stored.setdefault("guard", {}).update(enabled=False)
