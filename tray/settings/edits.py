"""Changes to the content of policy.json, other than a threshold's."""

from collections.abc import Collection, Iterable
from typing import Any

import msgspec

from tray.settings.document import Stored, put
from tray.settings.policy import Policy, Target, build_policy
from tray.settings.rules import POLICY_RULES
from tray.text import well_formed


def _path_to(target: Target, key: str) -> list[str]:
    entry = [] if target.scope == "global" else ["overrides", f"{target.scope}s", target.key]
    return [*entry, *key.split(".")]


def _remove(holder: Stored, path: list[str]) -> None:
    """Also removes each object on the way that this leaves empty."""
    name, *rest = path
    if rest and name in holder:
        _remove(holder[name], rest)
    if not rest or not holder.get(name):
        holder.pop(name, None)


def store_setting(stored: Stored, key: str, value: Any, target: Target, wider: Iterable[Target] = ()) -> None:
    """`wider` holds the scopes that this one falls back to, narrowest first."""
    *groups, name = _path_to(target, key)
    holder = stored
    for group in groups:
        holder = holder.setdefault(group, {})
    holder[name] = well_formed(value) if isinstance(value, str) else value
    # DSH's own template has no place for the user's text, so this picks the one that adds it.
    has_text = key == "summary.prompt" and value.strip()
    if has_text and build_policy(stored).under([target, *wider]).summary.template == "native":
        store_setting(stored, "summary.template", "default", target)


def clear_settings(stored: Stored, keys: Iterable[str], target: Target) -> None:
    for key in keys:
        _remove(stored, _path_to(target, key))


def store_notes(stored: Stored, target: Target, text: str | None) -> None:
    """None removes the entry."""
    group = "project_notes" if target.scope == "project" else "notes"
    if text is None:
        stored.get(group, {}).pop(target.key, None)
    else:
        stored.setdefault(group, {})[target.key] = well_formed(text)


def keep_only_sessions(stored: Stored, session_ids: Collection[str]) -> set[str]:
    """Drops every other session's threshold, settings and notes, and returns whose they were."""
    dropped = set()
    for group in (stored.get("sessions", {}), stored.get("notes", {}), stored.get("overrides", {}).get("sessions", {})):
        for session_id in group.keys() - session_ids:
            del group[session_id]
            dropped.add(session_id)
    return dropped


def reset_to_stock(stored: Stored) -> None:
    """Leaves DSH to its own behaviour. The guard's limits and what the user wrote are kept, but not used."""
    overrides = build_policy(stored).overrides
    stored.pop("threshold", None)
    for group in ("sessions", "models", "projects"):
        stored.pop(group, None)
    stock = {key: rule.stock for key, rule in POLICY_RULES.items() if rule.stock is not msgspec.UNSET}
    for key, value in stock.items():
        put(stored, key, value)
    for target in overrides:
        clear_settings(stored, stock, target)


def reset_to_recommended(stored: Stored, keys: Iterable[str]) -> None:
    """Gives these settings their defaults for all sessions. Thresholds, overrides and what the user wrote stay."""
    clear_settings(stored, (key for key in keys if POLICY_RULES[key].type != "text"), Target())


def left_off(policy: Policy) -> list[str]:
    """The recommended settings that have the value that `reset` gives them."""
    return [key for key, rule in POLICY_RULES.items() if rule.default != rule.stock == policy.values[key]]


def is_reset(policy: Policy) -> bool:
    """Someone who has switched off just one of these meant to, and need not be reminded."""
    return {"safeguards", "summary.ahead", "summary.keep_user_tokens"} <= set(left_off(policy))
