"""Which threshold applies. This mirrors the bridge's `resolveThreshold`, and a test holds the two together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tray.settings.policy import Target, Threshold


class Resolved(NamedTuple):
    threshold: Threshold
    """With neither a percent nor a count, DSH's own applies."""
    source: Target | None
    """The narrowest scope that has an entry."""


def resolve(entry_at: Callable[[Target], Threshold | None], scopes: Sequence[Target]) -> Resolved:
    """The narrowest entry says on or off, and the narrowest one with a number gives that."""
    entries = {scope: entry for scope in scopes if (entry := entry_at(scope)) is not None}
    source = next(iter(entries), None)
    valued = next((entry for entry in entries.values() if entry.percent or entry.tokens), Threshold())
    return Resolved(Threshold(source is None or entries[source].enabled, valued.percent, valued.tokens), source)
