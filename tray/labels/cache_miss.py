"""What the next message costs after a switch has lost the provider's cache, and what compacting first would cost."""

from typing import NamedTuple

from tray.bridge.wire import Session
from tray.i18n import Message, message
from tray.labels.compaction import can_compact
from tray.labels.numbers import money
from tray.labels.usage import used_of
from tray.settings.prices import INSTRUCTION_TOKENS, Price, Tokens
from tray.state import Snapshot

# A smaller session costs little to read again, and a compaction would save little of that.
_FEWEST_TOKENS = 50_000
_SUMMARY_TOKENS = 2000


class CacheWarning(NamedTuple):
    text: Message
    offer: Message | None
    """The label for compacting first, where that is not known to cost more."""


def _compacting_first(snapshot: Snapshot, session: Session, price: Price, cached_model: str) -> float | None:
    """The summary, and the next message after it. None if the summariser's price cannot be added to this one."""
    used = session.used_tokens or 0
    next_message = price.of(Tokens(cache_miss=session.left_tokens or used))
    if session.ahead:  # the summary is paid for already
        return next_message
    summariser = session.summariser.model if session.summariser else cached_model
    own = snapshot.prices.get(summariser)
    if own is None or own.currency != price.currency:
        return None
    hits = used if summariser == cached_model else 0
    return next_message + own.of(Tokens(hits, used - hits + INSTRUCTION_TOKENS, _SUMMARY_TOKENS))


def cache_warning(snapshot: Snapshot, session: Session) -> CacheWarning | None:
    """None for a session that is past its trigger, since that is compacted before its next message anyway."""
    miss, used, price = session.cache_miss, session.used_tokens or 0, snapshot.prices.get(session.model_key)
    is_waiting = session.state == "idle" and not session.just_compacted and not session.has_reached()
    if miss is None or used < _FEWEST_TOKENS or not is_waiting or session.parent_id:
        return None
    facts = {"cause": message(f"cache_miss.{miss.cause}", model=session.model), "used": used_of(session)}
    can_offer = can_compact(session) and session.summariser is not None
    plain_offer = message("cache_miss.offer") if can_offer else None
    if price is None:
        # Only DeepSeek is known to lose its cache when the effort changes.
        return CacheWarning(message("cache_miss.tokens", **facts), plain_offer) if miss.cause == "model" else None
    cost = price.of(Tokens(cache_miss=used))
    if cost <= price.of(Tokens(cache_hit=used)):
        return None
    text = message("cache_miss.priced", cost=money(cost, price.currency), **facts)
    first = _compacting_first(snapshot, session, price, miss.cached_model) if can_offer else None
    if first is None:
        return CacheWarning(text, plain_offer)
    return CacheWarning(
        text, message("cache_miss.offer_up_to", cost=money(first, price.currency)) if first < cost else None
    )
