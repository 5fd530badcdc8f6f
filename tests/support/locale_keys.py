"""Every locale key that the source can ask for: written out, or composed of a prefix and a value."""

import inspect
import re
from pathlib import Path
from typing import get_args, get_type_hints

import click

from resources import BRIDGE
from tests.support.cli import PROJECT
from tray.advice.compaction_costs import CostLine
from tray.bridge import wire
from tray.bridge.context import HandoffRefusal, PutAwayRefusal
from tray.bridge.recall import Hit
from tray.cli.history import HistoryRow
from tray.cli.main import build_cli
from tray.doctor import findings
from tray.dsh.installer import Freshness
from tray.guard import decision
from tray.i18n import Translator
from tray.labels.activity import Trouble
from tray.labels.context import KINDS, ItemRow
from tray.labels.reports import GuardRow
from tray.settings.keys import RULES
from tray.settings.policy import Scope
from tray.settings.rules import SettingRule
from tray.state import Connection


def _sources(folder, pattern):
    return [file.read_text(encoding="utf-8") for file in folder.rglob(pattern)]


PYTHON = _sources(PROJECT / "tray", "*.py") + _sources(PROJECT / "ui", "*.py")
_BRIDGE = "".join(_sources(BRIDGE, "*.mjs"))

DSH_ERRORS = [
    "ABORTED",
    "ACCOUNT_QUOTA",
    "ACCOUNT_SIGN_IN_REQUIRED",
    "ACCOUNT_TOKEN_INVALID",
    "AUTH",
    "CLIENT_UPGRADE_REQUIRED",
    "CONTEXT_WINDOW_EXCEEDED",
    "EMPTY_RESPONSE",
    "IMAGE_OFFLOAD_REQUIRED",
    "INVALID_CREDENTIAL",
    "INVALID_REPLAY_STATE",
    "INVALID_REQUEST",
    "INVALID_RESPONSE",
    "MALFORMED_RESPONSE",
    "MISSING_CREDENTIAL",
    "MODEL_UNSUPPORTED",
    "NO_ADAPTER",
    "PI_AI_ERROR",
    "QUOTA",
    "RATE_LIMIT",
    "SERVER",
    "STREAM_CLOSED",
    "TIMEOUT",
    "TRANSPORT",
    "UNKNOWN",
    "UNKNOWN_MODEL",
    "UNSUPPORTED_CONTENT",
    "UNSUPPORTED_OPTION",
    "UNSUPPORTED_REASONING_EFFORT",
]
"""The codes with which DSH ends a call to a model."""


def _quoted(text):
    return set(re.findall(r"""["']([\w.-]+)["']""", text))


def _values(struct, field):
    kind = get_type_hints(struct)[field]
    return {value for each in (kind, *get_args(kind)) for value in get_args(each) if isinstance(value, str)}


def _bridge_parts():
    guarded = re.findall(r"(?:attempt(?:Async)?\(|(?:on|before)\('[^']+', )'(\w+)'", _BRIDGE)
    return {*guarded, *_quoted(re.search(r"SERVICES = \[.*?\]", _BRIDGE, re.DOTALL)[0])} - {"unload"}


def required_keys():
    """The families whose values are known in full. Each of these keys must exist."""
    states = _values(wire.Session, "state")
    families = {
        "activity": states,
        "ahead": _values(wire.Session, "ahead"),
        "alert.guard": get_args(decision.Need),
        "allowed": _values(SettingRule, "type"),
        "breaker": _values(wire.Breaker, "reason"),
        "cache_miss": _values(wire.CacheMiss, "cause"),
        "cause": get_args(wire.Cause),
        "choice": [f"{key}.{choice}" for key, rule in RULES.items() for choice in rule.choices],
        "column": [name for row in (HistoryRow, CostLine, GuardRow, ItemRow) for name in row._fields],
        "compact_button": {*states, "queued"},
        "compact_short": {*states, "queued"},
        "context.kind": KINDS,
        "draft.dropped": _values(wire.DroppedDraft, "reason"),
        "error": DSH_ERRORS,
        "doctor.bridge": get_args(Freshness),
        "finding": get_args(findings.Level),
        "guard": {*get_args(decision.Need), *get_args(decision.Obstacle), "not_running"},
        "handoff.refused": get_args(HandoffRefusal),
        "help": build_cli(Translator("en")).commands,
        "hint": set(Connection) - {Connection.CONNECTED},
        "history.method": get_args(wire.Method),
        "level": get_args(decision.Level),
        "override": {"session", "parent", "model", "project"},
        "part": _bridge_parts(),
        "put_away.refused": get_args(PutAwayRefusal),
        "recall.later": _values(Hit, "later"),
        "result.method": set(get_args(wire.Method)) - {"summary"},
        "scope": {*get_args(Scope), "dsh"},
        "set.done": get_args(Scope),
        "setting": RULES,
        "source": get_args(Scope),
        "state": Connection,
        "status": Connection,
        "title": set(get_args(Scope)) - {"global"},
        "trouble": get_args(Trouble),
    }
    return {f"{family}.{value}" for family, values in families.items() for value in values}


def possible_keys(english):
    """Beside those: what is written out, and what a file composes from its own words or the bridge's."""
    keys = required_keys() | _quoted("".join(PYTHON + _sources(PROJECT / "resources" / "page", "*.mjs")))
    for source in PYTHON:
        keys |= {prefix + word for prefix in re.findall(r'f"(\w[\w.]*[._])\{', source) for word in _quoted(source)}
    keys |= {f"{family}.{word}" for family in ("blocked", "error", "nothing", "part") for word in _quoted(_BRIDGE)}
    keys |= {f"error.{code}" for code in re.findall(r"\b([A-Z_]+): ", _BRIDGE)}
    keys |= {f"page.{name}" for name in re.findall(r'^    name = "(\w+)"', "".join(PYTHON), re.MULTILINE)}
    keys |= {f"{key}.hint" for key in keys if key.startswith("setting.")}
    clicks_own = "".join(_sources(Path(inspect.getfile(click)).parent, "*.py"))
    keys |= {key for key, sentence in english.items() if key.startswith("click.") and f'"{sentence}"' in clicks_own}
    return keys | {f"{key}.one" for key in keys}
