"""`dsh-compact config`."""

import json
from collections.abc import Sequence

from tray.cli.targets import target_from, warn_if_unknown
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.i18n import Message, message
from tray.labels.notes import prompt_hint, summariser_warning
from tray.labels.scopes import scope_name
from tray.labels.settings import can_notify_near
from tray.labels.summariser import missing_fallbacks_note, other_provider_lines
from tray.problems import BadValue
from tray.settings.keys import RULES, rule_for, scoped_rule_for
from tray.settings.numbers import normalise
from tray.settings.policy import Target
from tray.settings.rules import SCOPED_RULES
from tray.state import Connection, Snapshot


def as_typed(value: object) -> str:
    if isinstance(value, tuple | list):
        return ",".join(value) or "none"
    return "default" if value is None else value if isinstance(value, str) else json.dumps(value)


def as_cell(value: object) -> str:
    return as_typed(value).replace("\n", "\\n")


def _value_at(snapshot: Snapshot, key: str, scopes: Sequence[Target]) -> object:
    """At a narrow scope `default` would clear the override, so an override with no value is shown as `none`."""
    source = snapshot.policy.source_among(scopes, key)
    if source.scope == "global":
        return snapshot.setting(key)
    value = snapshot.policy.overrides[source][key]
    return "none" if value is None else value


def _print_all(terminal: Terminal, snapshot: Snapshot, scopes: Sequence[Target]) -> None:
    if scopes[0].scope == "global":
        terminal.table([(key, as_cell(snapshot.setting(key))) for key in RULES])
        for target, values in snapshot.policy.overrides.items():
            terminal.warn("config.overridden", scope=scope_name(snapshot, target, whole=True), keys=", ".join(values))
        return
    sources = {key: scope_name(snapshot, snapshot.policy.source_among(scopes, key)) for key in SCOPED_RULES}
    t = snapshot.translator
    terminal.table([(key, as_cell(_value_at(snapshot, key, scopes)), t(source)) for key, source in sources.items()])


async def _change(controller: Controller, key: str, text: str, target: Target) -> None:
    rule = rule_for(key)
    if target.scope == "global":
        await controller.settings.configure(key, rule.parse(key, text))
    elif normalise(text) == "default" and "default" not in rule.choices:
        await controller.settings.clear_overrides([key], target)
    else:
        await controller.settings.override(key, rule.parse(key, text), target)


async def _warning(controller: Controller, key: str, target: Target) -> Message | None:
    snapshot = controller.snapshot
    summary = snapshot.policy.under(snapshot.scopes_from(target)).summary
    connected = snapshot.connection == Connection.CONNECTED
    if key == "summary.model" and connected:
        return summariser_warning(summary.model, await controller.queries.models(), snapshot.session_under(target))
    if key == "summary.fallbacks" and connected:
        note = missing_fallbacks_note(snapshot.translator, summary, await controller.queries.models())
        return message("text", text=note.text) if note else None
    if key == "notify.near" and snapshot.preferences.notify.near and not can_notify_near(snapshot.policy):
        return message("config.near_is_idle")
    if key == "page_pill" and snapshot.preferences.page_pill:
        return message("config.page_pill" if snapshot.installed else "set.saved_unconnected")
    return prompt_hint(summary) if key in ("summary.prompt", "summary.template") else None


async def config(
    controller: Controller,
    terminal: Terminal,
    key: str | None,
    value: str | None,
    session_id: str | None,
    model: str | None,
    project: str | None,
    clear: bool,
) -> None:
    overridden = (each.key for each in controller.snapshot.policy.overrides if each.scope == "project")
    target = target_from(controller, session_id, model, project, overridden)
    if key is not None and target.scope != "global":
        scoped_rule_for(key)
    if clear and (target.scope == "global" or value is not None):
        raise BadValue("config.bad_clear")
    scopes = controller.snapshot.scopes_from(target)
    template = controller.snapshot.policy.under(scopes).summary.template
    if clear:
        await controller.settings.clear_overrides(list(SCOPED_RULES) if key is None else [key], target)
    elif key is not None and value is not None:
        await _change(controller, key, value, target)
    else:
        if key in (None, "autostart"):
            controller.settings.read_autostart()
        for problem in controller.snapshot.file_problems:
            terminal.warn("note.file", problem=problem)

    snapshot = controller.snapshot
    is_closed = target.scope == "session" and snapshot.session(target.key) is None
    if is_closed and key not in snapshot.policy.overrides.get(target, ()):
        terminal.warn("config.session_closed")
    if key is None:
        _print_all(terminal, snapshot, scopes)
        return
    terminal.line(as_typed(_value_at(snapshot, key, scopes)))
    if (source := snapshot.policy.source_among(scopes, key)) != target:
        terminal.warn("config.inherited", scope=scope_name(snapshot, source))
        if key == "summary.model" and value is not None and snapshot.policy.under(scopes).summary.model:
            terminal.warn("config.own_model_hint")
    elif value is not None:
        await warn_if_unknown(controller, terminal, target)
    if key == "summary.prompt" and snapshot.policy.under(scopes).summary.template != template:
        terminal.warn("config.template_switched")
    warnings = [await _warning(controller, key, target)]
    if key in ("summary.model", "summary.fallbacks"):
        warnings += other_provider_lines(snapshot.sessions)
    for warning in filter(None, warnings):
        terminal.warn(warning)
