"""Sends a request to the DSH process that can answer it."""

from typing import TypeVar

from tray.bridge.client import BridgeGone, Refused, session_path
from tray.bridge.link import Link
from tray.bridge.wire import Session
from tray.i18n import message
from tray.problems import BadValue, NoDsh, Problem
from tray.state import Connection
from tray.store import Store
from tray.text import one_line

T = TypeVar("T")


class Bridges:
    def __init__(self, store: Store) -> None:
        self._store = store

    def require_dsh(self) -> None:
        now = self._store.snapshot
        if now.connection != Connection.CONNECTED:
            raise NoDsh(
                "needs_dsh",
                state=message(f"state.{now.connection}"),
                hint=message(f"hint.{now.connection}", path=now.home.path),
            )

    def require_session(self, session_id: str | None = None) -> Session:
        """None means the current session."""
        self.require_dsh()
        now = self._store.snapshot
        if session := now.session(session_id) if session_id else now.current:
            return session
        raise BadValue("session.unknown", id=session_id) if session_id else Problem("session.none")

    async def request(
        self, session: Session, method: str, action: str, reply: type[T], body: object = None, *, slow: bool = False
    ) -> T:
        link = next((link for link in self._store.links if link.address.pid == session.pid), None)
        if link is None:
            raise BridgeGone("bridge.gone")
        return await link.call(method, session_path(session.id, action), reply, body, slow=slow)

    def session_id_of(self, typed: str | None) -> str:
        """For an action that takes a closed session too. None means the current session."""
        self.require_dsh()
        return typed or self.require_session().id

    async def request_any(self, session_id: str, method: str, action: str, reply: type[T], body: object = None) -> T:
        """For an open or a closed session. Any DSH process can read the log of a closed one."""
        link = self.link_with("agents", self._store.snapshot.session(session_id))
        try:
            return await link.call(method, session_path(session_id, action), reply, body, slow=True)
        except Refused as refusal:
            if refusal.code == "no_session":
                raise BadValue("session.not_found", id=one_line(session_id)) from refusal
            raise

    def link_with(self, service: str, near: Session | None) -> Link:
        """Prefers the process that has this session open."""
        self.require_dsh()
        for link in sorted(self._store.links, key=lambda link: link.address.pid != (near and near.pid)):
            if link.health == "live" and link.process and service not in link.process.missing_services:
                return link
        raise Problem("note.unavailable", parts=message(f"part.{service}"))
