"""policy.json: everything that the bridge enforces, and the guard's settings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

import msgspec

from tray.problems import BadValue
from tray.settings.document import Stored, check_values, get, object_at, put
from tray.settings.rules import NOTES_RULE, POLICY_RULES, SCOPED_RULES, THRESHOLD_RULES

Scope = Literal["session", "model", "project", "global"]
NARROW_SCOPES: tuple[Scope, ...] = ("session", "model", "project")
_THRESHOLD_GROUPS = ("sessions", "models", "projects")
_NOTES_GROUPS = ("notes", "project_notes")


class Threshold(msgspec.Struct, frozen=True):
    """With neither a percent nor a count, the value is that of the next wider scope."""

    enabled: bool = True
    percent: int | None = None
    tokens: int | None = None


class Target(msgspec.Struct, frozen=True):
    """Where a value is stored. `key` is a session's id, `PROVIDER/MODEL` or a project's folder."""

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
    recall: bool
    summary: SummarySettings
    guard: GuardSettings
    threshold: Threshold | None = None
    models: dict[str, Threshold] = {}
    sessions: dict[str, Threshold] = {}
    projects: dict[str, Threshold] = {}
    notes: dict[str, str] = {}
    project_notes: dict[str, str] = {}
    overrides: dict[Target, dict[str, Any]] = {}
    """The settings that a session, a model or a project has of its own, by their keys."""

    def notes_for(self, lineage: Iterable[str]) -> str:
        return next((self.notes[session_id] for session_id in lineage if session_id in self.notes), "")

    def thresholds_of(self, scope: Scope) -> dict[str, Threshold]:
        return {"session": self.sessions, "model": self.models, "project": self.projects}.get(scope, {})

    def at(self, target: Target) -> Threshold | None:
        return self.threshold if target.scope == "global" else self.thresholds_of(target.scope).get(target.key)

    def owners(self, scope: Scope) -> list[str]:
        """The sessions, models or projects that have a threshold, a setting or notes of their own."""
        notes = {"session": self.notes, "project": self.project_notes}.get(scope, {})
        settings = (each.key for each in self.overrides if each.scope == scope)
        return list(dict.fromkeys([*self.thresholds_of(scope), *settings, *notes]))

    def source_among(self, scopes: Iterable[Target], key: str) -> Target:
        """The first of these scopes that has its own value for this setting."""
        return next((scope for scope in scopes if key in self.overrides.get(scope, ())), Target())

    def under(self, scopes: Sequence[Target]) -> "Policy":
        """This policy as it is for these scopes, narrowest first."""
        return self.overridden({key: self.source_among(scopes, key) for key in SCOPED_RULES})

    def overridden(self, sources: Mapping[str, Target]) -> "Policy":
        """This policy, with each of these settings taken from the scope that is given for it."""
        own = {key: self.overrides[at][key] for key, at in sources.items() if key in self.overrides.get(at, ())}
        if not own:
            return self
        settings = _with_values({}, self.values | own)
        return msgspec.structs.replace(self, **{name: getattr(settings, name) for name in _SETTING_FIELDS})


_SETTING_FIELDS = {"values", *(key.partition(".")[0] for key in SCOPED_RULES)} & set(Policy.__struct_fields__)


def _check_threshold(holder: Stored, key: str, name: str) -> None:
    entry = object_at(holder, key, name)
    check_values(entry, THRESHOLD_RULES, f"{name}.")
    if entry.get("percent") and entry.get("tokens"):
        raise BadValue("value.percent_and_tokens", key=name)


def _with_values(fields: Stored, values: Stored) -> Policy:
    for key, value in values.items():
        put(fields, key, value)
    return msgspec.convert(fields | {"values": values}, Policy)


def _overrides_in(stored: Stored) -> Iterator[tuple[Target, Stored]]:
    for scope in NARROW_SCOPES:
        name = f"overrides.{scope}s"
        owners = object_at(object_at(stored, "overrides"), f"{scope}s", name)
        for owner in owners:
            entry = object_at(owners, owner, f"{name}.{owner}")
            for group in {key.partition(".")[0] for key in SCOPED_RULES if "." in key}:
                object_at(entry, group, f"{name}.{owner}.{group}")
            check_values(entry, SCOPED_RULES, f"{name}.{owner}.")
            values = {key: get(entry, key, msgspec.UNSET) for key in SCOPED_RULES}
            if own := {key: value for key, value in values.items() if value is not msgspec.UNSET}:
                yield Target(scope, owner), own


def build_policy(stored: Stored) -> Policy:
    check_values(stored, POLICY_RULES)
    if stored.get("threshold") is not None:
        _check_threshold(stored, "threshold", "threshold")
    for group in _THRESHOLD_GROUPS:
        for key in object_at(stored, group):
            _check_threshold(stored[group], key, f"{group}.{key}")
    for group in _NOTES_GROUPS:
        for key, text in object_at(stored, group).items():
            NOTES_RULE.check(f"{group}.{key}", text)
    values = {key: get(stored, key, rule.default) for key, rule in POLICY_RULES.items()}
    fields = {name: stored[name] for name in ("threshold", *_THRESHOLD_GROUPS, *_NOTES_GROUPS) if name in stored}
    policy = msgspec.structs.replace(_with_values(fields, values), overrides=dict(_overrides_in(stored)))
    if policy.guard.warn_seq > policy.guard.danger_seq:
        raise BadValue("value.warn_above_danger", warn=policy.guard.warn_seq, danger=policy.guard.danger_seq)
    return policy
