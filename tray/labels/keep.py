"""The notes that a user gives to a session, and what they do."""

from tray.bridge.wire import Session
from tray.i18n import Message, message
from tray.labels.intents import Action, Intent, NotesRequest
from tray.labels.sessions import title_of
from tray.settings.policy import Target
from tray.state import Snapshot


def notes_hint(snapshot: Snapshot, session_id: str) -> Message:
    session = snapshot.session(session_id)
    if not snapshot.policy.safeguards:
        return message("keep.ignored_no_safeguards")
    if snapshot.policy.under(snapshot.scopes_from(Target("session", session_id))).summary.keep_user_tokens == 0:
        return message("keep.ignored")
    return message("keep.hint" if session else "keep.hint_closed")


def notes_action(snapshot: Snapshot, session: Session) -> Action | None:
    """None for a subagent, whose checkpoints have no notes."""
    if session.parent_id:
        return None
    t = snapshot.translator
    label = t("keep.edit" if snapshot.notes_of(session) else "keep.add")
    return Action(label, Intent.EDIT_NOTES, NotesRequest(session.id, t(title_of(session))))
