"""One frozen picture of everything that the interfaces show."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Literal

from tray.alerts.alert import Alert
from tray.bridge.wire import Compaction, Process, Session
from tray.dsh.home import Home
from tray.i18n import Message, Translator, language_for
from tray.settings.policy import Policy, Scope, Target
from tray.settings.preferences import Preferences

Health = Literal["opening", "live", "silent", "incompatible", "gone"]
Tone = Literal["plain", "good", "warning", "error"]
_ESSENTIAL_SERVICES = {"agents", "llm", "tokenMeter"}


class Connection(StrEnum):
    NOT_FOUND = "not_found"
    NOT_CONNECTED = "not_connected"
    WAITING = "waiting"
    NOT_RUNNING = "not_running"
    NOT_RESPONDING = "not_responding"
    UNSUPPORTED = "unsupported"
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
    picked_id: str | None = None
    held_id: str | None = None
    """Keeps the session under the user's hand from changing while a panel is open."""
    chosen_scope: Scope | None = None
    preview_percent: int | None = None
    """Where the slider is being held. Nothing has changed in DSH yet."""
    file_problems: tuple[Message, ...] = ()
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
        if healths & {"live", "incompatible"}:
            return Connection.UNSUPPORTED
        if "silent" in healths:
            return Connection.NOT_RESPONDING
        return Connection.WAITING if self.expecting_dsh or healths else Connection.NOT_RUNNING

    @cached_property
    def current(self) -> Session | None:
        roots = (session for session in self.sessions if session.parent_id is None)
        return self.session(self.held_id) or self.session(self.picked_id) or next(roots, None)

    @cached_property
    def translator(self) -> Translator:
        spoken = (peer.process.language for peer in self.peers if peer.process and peer.process.language)
        chosen = self.preferences.language
        return Translator(language_for(next(spoken, self.system_language) if chosen == "auto" else chosen))

    def session(self, session_id: str | None) -> Session | None:
        return next((session for session in self.sessions if session.id == session_id), None) if session_id else None

    def last_result(self, session: Session) -> Compaction | None:
        return session.last or self.results.get(session.id)

    def applied_target(self) -> Target:
        """Where the threshold that rules the current session is stored."""
        applied = self.current.threshold if self.current else None
        if applied and applied.owner and applied.scope != "dsh":
            return Target(applied.scope, applied.owner)
        return Target()

    def wider_than(self, target: Target) -> list[Target]:
        """The scopes that this one falls back to, narrowest first, as far as the open sessions tell."""
        session = self.session(target.key) if target.scope == "session" else None
        if session is None:
            return [] if target.scope == "global" else [Target()]
        parents, child = [], session
        while child.parent_id:
            parents.append(Target("session", child.parent_id))
            child = self.session(child.parent_id) or Session(child.parent_id)
        return [*parents, Target("model", session.model_key), Target()]

    def edited_target(self) -> Target:
        """What the slider and the switch change."""
        applied = self.applied_target()
        if self.current is None or self.chosen_scope in (None, applied.scope):
            return applied
        if self.chosen_scope == "session":
            return Target("session", self.current.id)
        return Target("model", self.current.model_key) if self.chosen_scope == "model" else Target()
