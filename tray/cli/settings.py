"""Commands that change settings."""

import asyncio
import json

from tray.cli.actions import print_result
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.dsh import plugins
from tray.labels.notes import override_note, prompt_hint, still_on_note, summariser_warning, why_blocked
from tray.labels.sessions import heading_of, title_of, value_of, window_limit
from tray.problems import BadValue
from tray.settings.keys import RULES, rule_for
from tray.settings.policy import Target
from tray.settings.rules import MODEL
from tray.settings.thresholds import parse_change
from tray.state import Connection

# A quick compaction is reported; a slow one goes on inside DSH.
_RESULT_SECONDS = 2


def _target(session_id: str | None, model: str | None) -> Target:
    if session_id is not None and model is not None:
        raise BadValue("set.both_scopes")
    if model is not None:
        return Target("model", str(MODEL.parse("--model", model)))
    if session_id is not None and not session_id.strip():
        raise BadValue("session.unknown", id=session_id)
    return Target("session", session_id.strip()) if session_id else Target()


async def set_threshold(
    controller: Controller, terminal: Terminal, value: str, session_id: str | None, model: str | None, no_compact: bool
) -> None:
    change, target = parse_change(value), _target(session_id, model)
    named_is_open = controller.snapshot.session(target.key) is not None
    if named_is_open:
        controller.selection.pin(target.key)
    compaction = await controller.thresholds.set(change, target, compact=not no_compact)

    snapshot = controller.snapshot
    heading = heading_of(snapshot.threshold_at(target))
    terminal.say(f"set.done.{target.scope}", heading=heading, key=target.key)
    if snapshot.connection != Connection.CONNECTED:
        terminal.say("set.saved" if snapshot.installed else "set.saved_unconnected")
    elif target.scope == "session" and not named_is_open and change != "default":
        terminal.warn("set.session_closed", id=target.key)
    elif (
        target.scope == "model"
        and change != "default"
        and all(each.key != target.key for each in await controller.queries.models())
    ):
        terminal.warn("set.model_unknown", model=target.key)
    if target.scope == "global" and (others := still_on_note(snapshot)):
        terminal.line(others.text)
    session = snapshot.current
    if session is None:
        return
    if session.blocked_by not in (None, "off"):
        terminal.warn(why_blocked(snapshot.translator, session))
    if limit := window_limit(session):
        terminal.say(limit)
    if target.scope == "global" and (override := override_note(snapshot, session)):
        terminal.line(override.text)
    if compaction:
        terminal.say("set.compacting", title=title_of(session))
        finished, _ = await asyncio.wait([compaction], timeout=_RESULT_SECONDS)
        outcome = compaction.result() if finished else None
        if outcome and outcome.status == "failed":
            terminal.warn("compact.failed", cause=outcome.error)
        elif outcome and outcome.status == "done" and outcome.record:
            print_result(terminal, outcome.record)
    elif session.has_reached():
        terminal.say("set.due", title=title_of(session))


def _shown(value: object) -> str:
    return "default" if value is None else value if isinstance(value, str) else json.dumps(value)


async def config(controller: Controller, terminal: Terminal, key: str | None, value: str | None) -> None:
    if key in (None, "autostart"):
        controller.settings.read_autostart()
    if value is None:
        for problem in controller.snapshot.file_problems:
            terminal.warn("note.file", problem=problem)
    if key is None:
        terminal.table([(name, _shown(controller.snapshot.setting(name)).replace("\n", "\\n")) for name in RULES])
        return
    if value is not None:
        await controller.settings.configure(key, rule_for(key).parse(key, value))
    terminal.line(_shown(controller.snapshot.setting(key)))
    snapshot = controller.snapshot
    summary = snapshot.policy.summary
    if key == "summary.model" and snapshot.connection == Connection.CONNECTED:
        if warning := summariser_warning(summary.model, await controller.queries.models(), snapshot.current):
            terminal.warn(warning)
    elif key.startswith("summary.") and (hint := prompt_hint(summary)):
        terminal.warn(hint)


async def reset(controller: Controller, terminal: Terminal) -> None:
    await controller.settings.reset()


async def import_plugins(controller: Controller, terminal: Terminal) -> None:
    controller.snapshot.home.require()
    found = await controller.settings.import_plugins()
    t = controller.snapshot.translator
    for plugin in found:
        terminal.say("import.from", plugin=plugin.plugin, path=plugin.path)
        rows = [
            (key, _shown(value).replace("\n", "\\n")) for key, value in (plugin.settings | plugin.preferences).items()
        ]
        if threshold := plugin.threshold:
            rows.insert(0, ("threshold", value_of(threshold) + ("" if threshold.enabled else f" ({t('off')})")))
        terminal.table(rows, "  ")
    if sum(plugin.threshold is not None for plugin in found) > 1:
        terminal.say("import.later_wins")
    terminal.say("import.done" if found else "import.nothing")
    for conflict in plugins.conflicting_plugins(controller.snapshot.home):
        terminal.warn(conflict)
