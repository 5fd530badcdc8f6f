"""One frozen picture of everything that the interfaces show."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property, reduce
from typing import Literal

from tray.bridge.link import Health
from tray.bridge.wire import Compaction, Process, Session
from tray.dsh.home import Home
from tray.i18n import Message, Translator, language_for
from tray.settings.keys import rule_for
from tray.settings.policy import NARROW_SCOPES, Policy, Scope, Target, Threshold
from tray.settings.preferences import Preferences
from tray.settings.prices import Prices
from tray.settings.projects import path_within
from tray.settings.rules import POLICY_RULES
from tray.settings.scopes import resolve

Tone = Literal["plain", "good", "warning", "error"]
_ESSENTIAL_SERVICES = {"agents", "llm", "tokenMeter"}


class Connection(StrEnum):
    NOT_FOUND = "not_found"
    NOT_CONNECTED = "not_connected"
    WAITING = "waiting"
    NOT_RUNNING = "not_running"
    NOT_RESPONDING = "not_responding"
    UNSUPPORTED = "unsupported"
    OTHER_BRIDGE = "other_bridge"
    CONNECTED = "connected"


@dataclass(frozen=True)
class Peer:
    """One DSH process."""

    pid: int
    health: Health
    process: Process | None

    @property
    def usable(self) -> bool:
        if self.health != "live" or self.process is None:
            return False
        return self.process.supported and _ESSENTIAL_SERVICES.isdisjoint(self.process.missing_services)


@dataclass(frozen=True)
class Notice:
    """The outcome of the user's latest action."""

    message: Message
    tone: Tone = "plain"


@dataclass(frozen=True)
class Alert:
    """Something that the user may want to be told."""

    kind: Literal["guard", "failure", "near", "cost", "automatic", "test", "burst"]
    at: datetime
    heading: Message
    body: Message
    session_id: str | None = None
    undoes: Compaction | None = None
    """The compaction that its "Restore as copy" button is for."""


def _scopes_of(session: Session) -> list[Target]:
    """Narrowest first. A session whose plan has failed in the bridge has none."""
    return [Target(each.scope, each.owner or "") for each in session.threshold_scopes]


@dataclass(frozen=True)
class Snapshot:
    home: Home
    policy: Policy
    preferences: Preferences
    system_language: str = "en"
    home_exists: bool = False
    installed: bool = False
    expecting_dsh: bool = False
    peers: tuple[Peer, ...] = ()
    sessions: tuple[Session, ...] = ()
    """Most recently active first."""
    results: Mapping[str, Compaction] = field(default_factory=dict)
    """Each session's latest line in the history."""
    pinned_id: str | None = None
    held_id: str | None = None
    """Keeps the session under the user's hand from changing while a panel is open."""
    chosen_scope: Scope | None = None
    preview_percent: int | None = None
    """Where the slider is being held. Nothing has changed in DSH yet."""
    file_problems: tuple[Message, ...] = ()
    prices: Prices = field(default_factory=dict)
    prices_problem: Message | None = None
    """Why there are no prices."""
    notice: Notice | None = None
    importable: tuple[str, ...] = ()
    alerts: tuple[Alert, ...] = ()
    autostart: bool | None = None
    """None where it cannot be offered, as in the demo."""
    demo_url: str | None = None
    """Empty while the demo's DSH starts, and None outside the demo."""

    @cached_property
    def connection(self) -> Connection:
        healths = {peer.health for peer in self.peers}
        if not self.home_exists:
            return Connection.NOT_FOUND
        if not self.installed:
            return Connection.NOT_CONNECTED
        if any(peer.usable for peer in self.peers):
            return Connection.CONNECTED
        if "live" in healths:
            return Connection.UNSUPPORTED
        if "other_bridge" in healths and not self.expecting_dsh:
            return Connection.OTHER_BRIDGE
        if "silent" in healths:
            return Connection.NOT_RESPONDING
        return Connection.WAITING if self.expecting_dsh or healths else Connection.NOT_RUNNING

    @cached_property
    def current(self) -> Session | None:
        """The first of: held, pinned, on screen in DSH's page, last typed in. Never an archived one."""
        candidates = [session for session in self.sessions if not session.archived]
        for wanted in (self.held_id, self.pinned_id):
            if chosen := next((session for session in candidates if session.id == wanted), None):
                return chosen
        followed = (session for session in candidates if session.viewed_at or session.parent_id is None)
        return max(followed, key=lambda session: (session.viewed_at, session.typed_at), default=None)

    @cached_property
    def open_ids(self) -> frozenset[str] | None:
        """Sessions whose entries an open session uses. None unless every DSH process has said which are open."""
        if self.connection != Connection.CONNECTED or not all(peer.usable for peer in self.peers):
            return None
        return frozenset(session_id for session in self.sessions for session_id in (session.id, *session.lineage))

    @cached_property
    def closed_ids(self) -> frozenset[str]:
        """Sessions with a threshold, a setting or notes that are known to be closed."""
        stored = frozenset(self.policy.owners("session"))
        return frozenset() if self.open_ids is None else stored - self.open_ids

    @cached_property
    def translator(self) -> Translator:
        spoken = (peer.process.language for peer in self.peers if peer.process and peer.process.language)
        chosen = self.preferences.language
        return Translator(language_for(next(spoken, self.system_language) if chosen == "auto" else chosen))

    def session(self, session_id: str | None) -> Session | None:
        return next((session for session in self.sessions if session.id == session_id), None) if session_id else None

    def last_result(self, session: Session) -> Compaction | None:
        return session.last or self.results.get(session.id)

    def setting(self, key: str) -> object:
        """The value of a key of `dsh-compact config`."""
        rule_for(key)
        if key == "autostart":
            return self.autostart
        if key in POLICY_RULES:
            value = self.policy.values[key]
            return tuple(value) if isinstance(value, list) else value
        return reduce(getattr, key.split("."), self.preferences)

    def notes_of(self, session: Session) -> str:
        """The session's own notes. Every checkpoint repeats them after its project's."""
        return "" if session.parent_id else self.policy.notes_for((session.id, *session.lineage))

    def project_notes_of(self, session: Session) -> str:
        notes = (self.policy.project_notes.get(folder, "") for folder in session.projects)
        return "" if session.parent_id else next((text for text in notes if text.strip()), "")

    def notes_at(self, target: Target) -> str:
        """Those of a project or of a session, which need not be open."""
        if target.scope == "project":
            return self.policy.project_notes.get(target.key, "")
        return self.notes_of(self.session(target.key) or Session(target.key))

    def _with_parents(self, session: Session) -> tuple[str, ...]:
        ids = [session.id]
        while session.parent_id and session.parent_id not in ids:
            ids.append(session.parent_id)
            session = self.session(session.parent_id) or Session(session.parent_id)
        return tuple(ids)

    def source_of(self, session: Session, key: str) -> Target:
        """The scope from which the bridge takes this session's value of a setting, or of `threshold`."""
        source = session.threshold if key == "threshold" else session.sources.get(key)
        scope = next((scope for scope in NARROW_SCOPES if source and scope == source.scope), None)
        return Target(scope, source.owner) if scope and source and source.owner else Target()

    def policy_of(self, session: Session | None) -> Policy:
        """The policy with the overrides that the bridge applies to this session."""
        if session is None:
            return self.policy
        return self.policy.overridden({key: self.source_of(session, key) for key in session.sources})

    def target_of(self, session: Session | None) -> Target:
        """What a change to this session's threshold edits: the entry that rules it, but never a fork's source's."""
        if session is None:
            return Target()
        source, family = self.source_of(session, "threshold"), self._with_parents(session)
        return Target("session", family[-1]) if source.scope == "session" and source.key not in family else source

    def applied_target(self) -> Target:
        return self.target_of(self.current)

    def scopes_from(self, target: Target) -> list[Target]:
        """This scope and those that it falls back to, narrowest first, as far as the open sessions tell."""
        session = self.session(target.key) if target.scope == "session" else None
        if session and session.threshold_scopes:
            return _scopes_of(session)
        if target.scope == "project":
            outer = [key for key in self.policy.owners("project") if key != target.key and path_within(target.key, key)]
            return [target, *(Target("project", key) for key in sorted(outer, key=len, reverse=True)), Target()]
        return [target] if target.scope == "global" else [target, Target()]

    def reaches(self, target: Target, session: Session) -> bool:
        if target.scope == "global" or target in _scopes_of(session):
            return True
        # The bridge reports only the projects that are stored already.
        return target.scope == "project" and bool(session.cwd and path_within(session.cwd, target.key))

    def session_under(self, target: Target) -> Session | None:
        """The session that a change at this scope is about: the current one if it is reached, else the one named."""
        if self.current and self.reaches(target, self.current):
            return self.current
        named = self.session(target.key) if target.scope == "session" else None
        return named if named and not named.archived else None

    def sessions_under(self, target: Target) -> list[Session]:
        """The open sessions that this scope covers. The one that a change there is about comes first."""
        subject = self.session_under(target)
        reached = (each for each in self.sessions if not each.archived and self.reaches(target, each))
        return sorted(reached, key=lambda each: each is not subject)

    def threshold_at(self, target: Target) -> Threshold:
        """What the controls show for a scope. Where that rules a session, it is what the bridge reports."""
        if session := self.current if target == self.applied_target() else self.session(target.key):
            return Threshold(session.threshold.enabled, session.threshold.percent, session.threshold.tokens)
        return resolve(self.policy.at, self.scopes_from(target)).threshold

    def edited_target(self, session: Session | None) -> Target:
        """What the slider and the switch change while they show this session."""
        applied = self.target_of(session)
        if session is None or self.chosen_scope in (None, applied.scope):
            return applied
        if self.chosen_scope == "session":
            return Target("session", session.id)
        if self.chosen_scope == "project" and session.project:
            return Target("project", session.project)
        return Target("model", session.model_key) if self.chosen_scope == "model" else Target()
