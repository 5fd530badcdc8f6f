"""policy.json: everything that the bridge enforces, and the guard's settings."""

from typing import Literal

import msgspec

from tray.problems import BadValue
from tray.settings.document import Stored, check_values, object_at
from tray.settings.rules import POLICY_DEFAULTS, POLICY_RULES, THRESHOLD_RULES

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
    groups = {group: POLICY_DEFAULTS[group] | stored.get(group, {}) for group in ("summary", "guard")}
    policy = msgspec.convert(POLICY_DEFAULTS | stored | groups, Policy)
    if policy.guard.warn_seq > policy.guard.danger_seq:
        raise BadValue("value.warn_above_danger", warn=policy.guard.warn_seq, danger=policy.guard.danger_seq)
    return policy


def reset_to_stock(stored: Stored) -> None:
    """Leaves DSH to its own numbers. The user's prompt and the guard's limits stay, unused."""
    for key in ("threshold", "models", "sessions", "retain_tokens"):
        stored.pop(key, None)
    stored["fit_small_windows"] = False
    stored.setdefault("summary", {}).update(model=None, template="native")
    stored.setdefault("guard", {}).update(enabled=False)
