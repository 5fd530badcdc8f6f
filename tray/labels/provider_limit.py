"""A provider that refuses requests well inside the model's declared window, and a threshold that avoids it."""

from typing import NamedTuple

from tray.bridge.wire import Session
from tray.labels.effects import effect_of, would_compact
from tray.labels.intents import Action, Intent, ThresholdChange
from tray.labels.numbers import short_count
from tray.labels.sessions import value_of
from tray.settings.policy import Target, Threshold
from tray.settings.thresholds import TOKENS
from tray.state import Snapshot

# The refused request was already too large, and a request can pass the trigger by one step.
_SAFE_SHARE = 0.7
_ROUND_TO = 5000


class ProviderLimit(NamedTuple):
    text: str
    offer: Action


def provider_limit_of(snapshot: Snapshot, session: Session) -> ProviderLimit | None:
    """None once the model has a threshold of its own that is low enough."""
    refused, window = session.refused_at_tokens, session.window_tokens
    if not refused or not window:
        return None
    safe = max(int(refused * _SAFE_SHARE) // _ROUND_TO * _ROUND_TO, TOKENS.min)
    t, target = snapshot.translator, Target("model", session.model_key)
    own = snapshot.policy.at(target)
    effect = effect_of(session, own) if own else None
    if own and (effect.trigger_tokens if effect else own.tokens or window) <= safe:
        return None
    offered = Threshold(tokens=max(min(safe, session.trigger_tokens or safe), TOKENS.min))
    key = "action.limit_model_and_compact" if would_compact(session, offered, target) else "action.limit_model"
    return ProviderLimit(
        t("note.refused", refused=short_count(refused), model=session.model, window=short_count(window)),
        Action(t(key, value=value_of(offered)), Intent.CHANGE_THRESHOLD, ThresholdChange(offered, target)),
    )
