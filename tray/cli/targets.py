"""Reading --session, --model and --project, and saying what they stand for."""

from collections.abc import Iterable

from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.labels.sessions import title_of
from tray.problems import BadValue
from tray.settings.policy import Target
from tray.settings.projects import find_project
from tray.settings.rules import MODEL
from tray.state import Connection
from tray.text import one_line, short_id


def target_from(
    controller: Controller, session_id: str | None, model: str | None, project: str | None, first: Iterable[str] = ()
) -> Target:
    """policy.json may spell one folder in two ways. `first` has the projects of the part that will be edited."""
    options = {"--session": session_id, "--model": model, "--project": project}
    if len(given := [name for name, value in options.items() if value is not None]) > 1:
        raise BadValue("scope.only_one", options=", ".join(given))
    if model is not None:
        return Target("model", str(MODEL.parse("--model", model)))
    if project is not None:
        return Target("project", find_project(project, [*first, *controller.snapshot.policy.owners("project")]))
    return Target("session", session_id) if session_id else Target()


def choose_session(controller: Controller, terminal: Terminal, session_id: str | None) -> str | None:
    """Says which session a command acts on. None if no session was named and none is open."""
    snapshot = controller.snapshot
    session = snapshot.session(session_id) if session_id else snapshot.current
    if session:
        place = " · ".join(filter(None, (short_id(session.id), session.cwd)))
        terminal.warn("session.used", title=title_of(session), place=one_line(place))
    elif session_id:
        terminal.warn("session.used_closed", id=one_line(session_id))
    return session.id if session else session_id


async def warn_if_unknown(controller: Controller, terminal: Terminal, target: Target) -> None:
    if controller.snapshot.connection != Connection.CONNECTED:
        return
    if target.scope == "session" and not controller.snapshot.session(target.key):
        terminal.warn("set.session_closed", id=target.key)
    elif target.scope == "model" and all(each.key != target.key for each in await controller.queries.models()):
        terminal.warn("set.model_unknown", model=target.key)
