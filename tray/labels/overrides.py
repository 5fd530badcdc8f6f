"""Words for a scope, for where a value comes from, and for the list of overrides."""

from tray.i18n import Message, message
from tray.labels.projects import folder_name
from tray.labels.sessions import title_of
from tray.settings.policy import Target
from tray.state import Snapshot
from tray.text import one_line, short_id


def scope_name(snapshot: Snapshot, target: Target, *, whole: bool = False) -> Message:
    """With `whole`, a project is named by its path and a session by its id, as the command line takes them."""
    if whole or target.scope in ("global", "model"):
        return message(f"source.{target.scope}", name=one_line(target.key))
    if target.scope == "project":
        return message("source.project", name=folder_name(target.key))
    session = snapshot.session(target.key)
    name = message("settings.quoted", title=title_of(session)) if session else one_line(short_id(target.key))
    return message("source.session", name=name)
