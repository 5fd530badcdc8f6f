"""Commands that change settings."""

import asyncio
import json

from tray.actions.compaction import CompactionFailed
from tray.bridge.wire import Outcome
from tray.cli.actions import print_result
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.dsh import plugins
from tray.i18n import Message, message
from tray.labels.notes import override_note, prompt_hint, still_on_note, summariser_warning, why_blocked
from tray.labels.sessions import heading_of, title_of, value_of, window_limit
from tray.labels.summariser import missing_fallbacks_note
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
    return Target("session", session_id.strip()) if session_id else Target()


async def set_threshold(
    controller: Controller, terminal: Terminal, value: str, session_id: str | None, model: str | None, no_compact: bool
) -> None:
    change, target = parse_change(value), _target(session_id, model)
    compaction = await controller.thresholds.set(change, target, compact=not no_compact)

    snapshot = controller.snapshot
    terminal.say(f"set.done.{target.scope}", heading=heading_of(snapshot.threshold_at(target)), key=target.key)
    if snapshot.connection != Connection.CONNECTED:
        terminal.say("set.saved" if snapshot.installed else "set.saved_unconnected")
    elif change != "default":
        await _warn_if_unknown(controller, terminal, target)
    if target.scope == "global" and (others := still_on_note(snapshot)):
        terminal.line(others.text)
    session = snapshot.session_under(target)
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
        await _print_if_quick(terminal, compaction)
    elif session.has_reached():
        terminal.say("set.due", title=title_of(session))


async def _warn_if_unknown(controller: Controller, terminal: Terminal, target: Target) -> None:
    if target.scope == "session" and not controller.snapshot.session(target.key):
        terminal.warn("set.session_closed", id=target.key)
    elif target.scope == "model" and all(each.key != target.key for each in await controller.queries.models()):
        terminal.warn("set.model_unknown", model=target.key)


async def _print_if_quick(terminal: Terminal, compaction: "asyncio.Task[Outcome]") -> None:
    finished, _ = await asyncio.wait([compaction], timeout=_RESULT_SECONDS)
    outcome = compaction.result() if finished else None
    if outcome and outcome.status == "failed":
        terminal.warn(CompactionFailed(outcome).message)
    elif outcome and outcome.status == "done" and outcome.record:
        print_result(terminal, outcome.record)


def _shown(value: object) -> str:
    """As it would be typed."""
    if isinstance(value, tuple):
        return ",".join(value) or "none"
    return "default" if value is None else value if isinstance(value, str) else json.dumps(value)


async def _config_warning(controller: Controller, key: str) -> Message | None:
    snapshot, summary = controller.snapshot, controller.snapshot.policy.summary
    connected = snapshot.connection == Connection.CONNECTED
    if key == "summary.model" and connected:
        return summariser_warning(summary.model, await controller.queries.models(), snapshot.current)
    if key == "summary.fallbacks" and connected:
        note = missing_fallbacks_note(snapshot, await controller.queries.models())
        return message("text", text=note.text) if note else None
    if key == "page_pill" and snapshot.preferences.page_pill:
        return message("config.page_pill" if snapshot.installed else "set.saved_unconnected")
    return prompt_hint(summary) if key in ("summary.prompt", "summary.template") else None


async def config(controller: Controller, terminal: Terminal, key: str | None, value: str | None) -> None:
    if key in (None, "autostart") and value is None:
        controller.settings.read_autostart()
    if value is None:
        for problem in controller.snapshot.file_problems:
            terminal.warn("note.file", problem=problem)
    if key is None:
        terminal.table([(name, _shown(controller.snapshot.setting(name)).replace("\n", "\\n")) for name in RULES])
        return
    template = controller.snapshot.policy.summary.template
    if value is not None:
        await controller.settings.configure(key, rule_for(key).parse(key, value))
    terminal.line(_shown(controller.snapshot.setting(key)))
    if key == "summary.prompt" and controller.snapshot.policy.summary.template != template:
        terminal.warn("config.template_switched")
    if warning := await _config_warning(controller, key):
        terminal.warn(warning)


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
