"""What stands in the way of a session's summariser."""

from collections.abc import Iterator

from tray.bridge.wire import Session, Summariser
from tray.i18n import Message, Translator, message
from tray.labels.numbers import short_count
from tray.labels.usage import used_of
from tray.settings.policy import Policy
from tray.state import Tone
from tray.text import one_line


def _name_of(summariser: Summariser) -> str:
    return summariser.model.partition("/")[2]


def _size_problem(session: Session, summariser: Summariser, policy: Policy) -> tuple[Message, Tone] | None:
    """With safeguards, a history that is too large for the summariser is summarised in pieces."""
    name, window, used = _name_of(summariser), summariser.window_tokens, session.used_tokens or 0
    is_chosen = summariser.model == policy.summary.model
    if window and used > window:
        sizes = {"model": name, "used": used_of(session), "window": short_count(window)}
        if policy.safeguards:
            return message("note.in_pieces", **sizes), "plain"
        return message("note.too_large", **sizes), "error"
    if session.window_tokens and used > session.window_tokens:
        key = "note.over_window" if is_chosen or policy.safeguards else "note.just_switched"
        sizes = {"used": used_of(session), "window": short_count(session.window_tokens)}
        return message(key, model=session.model, summariser=name, **sizes), "warning"
    if is_chosen and not policy.safeguards and window and window < (session.trigger_tokens or 0):
        sizes = {"window": short_count(window), "trigger": short_count(session.trigger_tokens or 0)}
        return message("note.summariser_small", model=name, **sizes), "warning"
    return None


def summariser_problems(t: Translator, session: Session, policy: Policy) -> Iterator[tuple[Message, Tone]]:
    summariser = session.summariser
    if summariser is None:
        return
    if summariser.missing:
        yield message("note.summariser_replaced", model=summariser.missing, other=_name_of(summariser)), "warning"
    if gone := summariser.missing_fallbacks:
        models = t("separator").join(map(one_line, gone))
        yield message("note.fallbacks_gone", models=models, count=len(gone)), "warning"
    if short := session.short_read:
        yield message("note.short_read", model=one_line(short.model), tokens=f"{short.tokens:,}"), "warning"
    if problem := _size_problem(session, summariser, policy):
        yield problem
