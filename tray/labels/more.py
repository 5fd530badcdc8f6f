"""The menu beside Compact now, which holds the rarer actions."""

from tray.bridge.wire import Session
from tray.labels.compaction import can_compact, hand_off_action, outline_action
from tray.labels.intents import Action, Intent
from tray.labels.keep import notes_action
from tray.labels.session_list import unpin_action
from tray.state import Snapshot

Group = tuple[Action, ...]


def _next_compaction(snapshot: Snapshot, session: Session) -> Group:
    """With safeguards off DSH compacts in its own way, and that has no preview and no outline."""
    t = snapshot.translator
    is_free = can_compact(session) and not session.queued and snapshot.policy.safeguards
    rows = (
        Action(t("action.preview"), Intent.DRAFT if is_free else None, session.id),
        outline_action(t, session) if is_free else Action(t("action.outline")),
        notes_action(snapshot, session),
        hand_off_action(t, session),
    )
    return tuple(filter(None, rows))


def _last_compaction(snapshot: Snapshot, session: Session) -> Group:
    t, record = snapshot.translator, snapshot.last_result(session)
    undo = (Action(t("action.undo"), Intent.UNDO, record),) if record and record.ok else ()
    if not (undo or session.compacted_seq):
        return ()
    correct = Action(t("action.correct_summary"), Intent.CORRECT_SUMMARY if can_compact(session) else None, session.id)
    return correct, Action(t("action.search"), Intent.HISTORY, "search"), *undo


def more_of(snapshot: Snapshot, session: Session) -> tuple[Group, ...]:
    t = snapshot.translator
    windows = (
        Action(t("action.view_context"), Intent.HISTORY, "context"),
        Action(t("action.history"), Intent.HISTORY),
        *filter(None, [unpin_action(snapshot, session)]),
    )
    leave = (Action(t("action.quit"), Intent.QUIT),)
    return tuple(
        filter(None, (_next_compaction(snapshot, session), _last_compaction(snapshot, session), windows, leave))
    )
