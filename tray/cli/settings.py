"""`dsh-compact set`, `reset` and `import`."""

import asyncio

from tray.actions.compaction import CompactionFailed
from tray.bridge.wire import Outcome
from tray.cli.actions import print_result
from tray.cli.config import as_cell
from tray.cli.targets import target_from, warn_if_unknown
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.dsh import plugins
from tray.i18n import message
from tray.labels.notes import override_note, prompt_hint, still_on_note, why_blocked
from tray.labels.sessions import heading_of, title_of, value_of, window_limit
from tray.problems import BadValue
from tray.settings.policy import Target, Threshold
from tray.settings.thresholds import parse_change
from tray.state import Connection

# A quick compaction is reported; a slow one goes on inside DSH.
_RESULT_SECONDS = 2


async def set_threshold(
    controller: Controller,
    terminal: Terminal,
    value: str,
    session_id: str | None,
    model: str | None,
    project: str | None,
    no_compact: bool,
) -> None:
    change = parse_change(value)
    target = target_from(controller, session_id, model, project, controller.snapshot.policy.projects)
    compaction = await controller.thresholds.set(change, target, compact=not no_compact)

    snapshot = controller.snapshot
    threshold = snapshot.threshold_at(target)
    heading = message("set.dsh_own") if threshold == Threshold() else heading_of(threshold)
    terminal.say(f"set.done.{target.scope}", heading=heading, key=target.key)
    if snapshot.connection == Connection.OTHER_BRIDGE:
        return
    if snapshot.connection != Connection.CONNECTED:
        terminal.say("set.saved" if snapshot.installed else "set.saved_unconnected")
    elif change != "default":
        await warn_if_unknown(controller, terminal, target)
    if target.scope == "global" and (others := still_on_note(snapshot)):
        terminal.line(others.text)
    session = snapshot.session_under(target)
    if session is None:
        return
    if session.blocked_by not in (None, "off"):
        terminal.warn(why_blocked(snapshot.translator, session))
    if limit := window_limit(session):
        terminal.say(limit)
    scopes, ruling = snapshot.scopes_from(Target("session", session.id)), snapshot.source_of(session, "threshold")
    is_overruled = target in scopes and ruling in scopes[: scopes.index(target)]
    falls_to_project = target.scope == "model" and ruling.scope == "project"  # the heading knows of no project
    if (is_overruled or falls_to_project) and (override := override_note(snapshot, session)):
        terminal.line(override.text)
    if compaction:
        terminal.say("set.compacting", title=title_of(session))
        await _print_if_quick(terminal, compaction)
    elif session.has_reached():
        terminal.say("set.due", title=title_of(session))


async def _print_if_quick(terminal: Terminal, compaction: "asyncio.Task[Outcome]") -> None:
    finished, _ = await asyncio.wait([compaction], timeout=_RESULT_SECONDS)
    outcome = compaction.result() if finished else None
    if outcome and outcome.status == "failed":
        terminal.warn(CompactionFailed(outcome).message)
    elif outcome and outcome.status == "done" and outcome.record:
        print_result(terminal, outcome.record)


async def _reset_recommended(controller: Controller, terminal: Terminal) -> None:
    before = controller.snapshot.policy.values
    await controller.settings.reset_recommended()
    policy = controller.snapshot.policy
    changed = {key: value for key, value in policy.values.items() if value != before[key]}
    terminal.table([(key, f"{as_cell(before[key])} → {as_cell(value)}") for key, value in changed.items()], "  ")
    if hint := prompt_hint(policy.summary):
        terminal.warn(hint)


async def reset(controller: Controller, terminal: Terminal, closed: bool, recommended: bool) -> None:
    if closed and recommended:
        raise BadValue("scope.only_one", options="--closed, --recommended")
    if closed:
        terminal.say("reset.closed", count=await controller.settings.clear_closed_sessions())
    elif recommended:
        await _reset_recommended(controller, terminal)
    else:
        await controller.settings.reset()


async def import_plugins(controller: Controller, terminal: Terminal) -> None:
    controller.snapshot.home.require()
    found = await controller.settings.import_plugins()
    t = controller.snapshot.translator
    for plugin in found:
        terminal.say("import.from", plugin=plugin.plugin, path=plugin.path)
        rows = [(key, as_cell(value)) for key, value in (plugin.settings | plugin.preferences).items()]
        if threshold := plugin.threshold:
            rows.insert(0, ("threshold", value_of(threshold) + ("" if threshold.enabled else f" ({t('off')})")))
        terminal.table(rows, "  ")
    if sum(plugin.threshold is not None for plugin in found) > 1:
        terminal.say("import.later_wins")
    terminal.say("import.done" if found else "import.nothing")
    for conflict in plugins.conflicting_plugins(controller.snapshot.home):
        terminal.warn(conflict)
