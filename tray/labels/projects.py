"""The names of projects."""

from tray.bridge.wire import Session
from tray.settings.projects import expanded, path_within
from tray.state import Snapshot
from tray.text import one_line


def folder_name(folder: str | None) -> str:
    """The last part of the path, or the whole of a path such as `C:\\` that has no parts."""
    return one_line(expanded(folder).name or folder) if folder else ""


def project_of(session: Session) -> str:
    """Such as `app`, or `app/docs` for a session that was started below its project. Empty if it is not known."""
    below = path_within(session.cwd, session.project) if session.cwd and session.project else None
    if below is None:
        return folder_name(session.cwd)
    return one_line(str(folder_name(session.project) / below))


def notes_project(snapshot: Snapshot, session_id: str) -> str | None:
    """The project whose notes reach this session, or else the one whose notes would."""
    session = snapshot.session(session_id)
    if session is None:
        return None
    return next((folder for folder in session.projects if snapshot.policy.project_notes.get(folder)), session.project)
