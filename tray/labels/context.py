"""Words for what fills a context, for putting results away, and for a hand-off."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from tray.bridge.context import ContextItem, ContextView, Handoff
from tray.bridge.failures import failure_words
from tray.bridge.wire import ContextGroup, Session
from tray.i18n import Message, Translator, message
from tray.labels.numbers import ago, full_count, money, percent_of, short_count
from tray.settings.prices import Price, Tokens
from tray.text import one_line

KINDS = (
    "system",
    "tools",
    "mcp",
    "instructions",
    "skills",
    "checkpoint",
    "user",
    "replies",
    "reasoning",
    "results",
    "other",
)
"""In the order in which a request holds them."""

MOST_ITEMS = 100
"""How many results the window lists."""

# One refused turn may be a passing fault, and a second one that follows it is not.
_REFUSALS_TO_TELL = 2
_NAMES_SHOWN = 3


class Share(NamedTuple):
    """The groups of one kind."""

    kind: str
    name: str
    tokens: int
    size: str
    percent: str
    largest: str
    """Its largest groups that have a name, such as `read 60K · bash 12K`."""


class ItemRow(NamedTuple):
    size: str
    age: str
    result: str


def _kind_of(group: ContextGroup) -> str:
    return group.kind if group.kind in KINDS else "other"


def shares_of(t: Translator, view: ContextView) -> list[Share]:
    """Largest first."""
    shares = []
    for kind in dict.fromkeys(map(_kind_of, view.groups)):
        groups = [group for group in view.groups if _kind_of(group) == kind]
        tokens = sum(group.tokens for group in groups)
        named = [f"{one_line(group.name)} {short_count(group.tokens)}" for group in groups if group.name]
        largest = " · ".join(named[:_NAMES_SHOWN] + ["…"] * (len(named) > _NAMES_SHOWN))
        percent = percent_of(tokens, view.used_tokens) or "<1"
        shares.append(Share(kind, t(f"context.kind.{kind}"), tokens, short_count(tokens), f"{percent}%", largest))
    return sorted(shares, key=lambda share: -share.tokens)


def item_row(t: Translator, item: ContextItem, now: datetime) -> ItemRow:
    age = "context.next_step" if item.waiting else ago(datetime.fromtimestamp(item.at / 1000, UTC), now)
    return ItemRow(short_count(item.tokens), t(age), one_line(item.label))


def total_line(view: ContextView) -> Message:
    return message("context.in_use", tokens=("≈" if view.estimated else "") + full_count(view.used_tokens))


def forecast_line(view: ContextView) -> Message:
    fixed = short_count(view.fixed_tokens)
    if view.left_tokens is None:
        return message("context.fixed", fixed=fixed)
    return message("context.forecast", left=short_count(view.left_tokens), fixed=fixed)


def effect_line(freed: int, uncached: int, price: Price | None) -> Message:
    """The price is what reading those tokens again costs on top of finding them in the cache."""
    sizes = {"freed": short_count(freed), "uncached": short_count(uncached)}
    if not uncached:
        return message("put_away.effect_free", **sizes)
    if price is None:
        return message("put_away.effect", **sizes)
    cost = price.of(Tokens(cache_miss=uncached)) - price.of(Tokens(cache_hit=uncached))
    return message("put_away.effect_priced", cost=money(max(cost, 0), price.currency), **sizes)


def waiting_line(session: Session) -> Message | None:
    return message("put_away.waits", count=len(session.put_away_waiting)) if session.put_away_waiting else None


def refusal_line(session: Session) -> Message | None:
    if session.refused_turns < _REFUSALS_TO_TELL or session.put_away_waiting:
        return None
    return message("put_away.refused_turns", count=session.refused_turns)


def _named(group: ContextGroup) -> Message:
    kind = group.kind if group.kind in ("mcp", "tools", "instructions", "skills") else "system"
    return message(f"context.named.{kind}", name=one_line(group.name), size=short_count(group.tokens))


def _listed(parts: Sequence[Message]) -> Message:
    return message("context.list", first=parts[0], rest=_listed(parts[1:])) if len(parts) > 1 else parts[0]


def fixed_part_line(session: Session) -> Message | None:
    """The bridge reports the fixed part only where it leaves too little room below the trigger."""
    part = session.fixed_part
    if part is None or not part.groups:
        return None
    return message(
        "context.fixed_trouble",
        fixed=short_count(part.tokens),
        trigger=short_count(session.trigger_tokens or 0),
        largest=_listed([_named(group) for group in part.groups]),
        advice=message("context.advice.mcp" if part.groups[0].kind == "mcp" else "context.advice.other"),
    )


def can_hand_off(session: Session) -> bool:
    return session.started and not session.parent_id


def handoff_line(session: Session) -> Message | None:
    """For a hand-off that is not done yet."""
    state = session.handoff and session.handoff.state
    return message(f"handoff.{state}") if state in ("waiting", "writing") else None


def handoff_result(reply: Handoff) -> Iterable[tuple[Message, bool]]:
    """Each sentence, and whether it is a warning."""
    if reply.status == "cancelled":
        yield message("handoff.cancelled"), True
        return
    yield message("handoff.reused" if reply.reused else "handoff.done", title=one_line(reply.title)), False
    if reply.summary_error:
        yield message("handoff.outline_only", cause=failure_words(reply.summary_error)), True
