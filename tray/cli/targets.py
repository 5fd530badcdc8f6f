"""Reading --session, --model and --project, and saying when what was saved does not apply yet."""

from collections.abc import Iterable

from tray.bridge.wire import Feature
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.dsh import installer
from tray.problems import BadValue
from tray.settings.policy import Target
from tray.settings.projects import find_project
from tray.settings.rules import MODEL
from tray.state import Connection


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


def bridge_has(controller: Controller, feature: Feature, target: Target) -> bool:
    """Asks the bridges that run, or with none running, looks at the one that DSH will load."""
    snapshot = controller.snapshot
    if not snapshot.peers:
        return installer.freshness(snapshot.home) != "outdated"
    return controller.bridges.has_feature(feature, snapshot.session(target.key) if target.scope == "session" else None)


async def warn_if_unknown(controller: Controller, terminal: Terminal, target: Target) -> None:
    if controller.snapshot.connection != Connection.CONNECTED:
        return
    if target.scope == "session" and not controller.snapshot.session(target.key):
        terminal.warn("set.session_closed", id=target.key)
    elif target.scope == "model" and all(each.key != target.key for each in await controller.queries.models()):
        terminal.warn("set.model_unknown", model=target.key)
