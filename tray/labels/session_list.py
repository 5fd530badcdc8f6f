"""The current session's heading, and the list of all sessions that opens under it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from tray.bridge.wire import Session
from tray.labels.activity import attention_elsewhere, status_of
from tray.labels.intents import Action, Intent
from tray.labels.projects import project_of
from tray.labels.sessions import title_of
from tray.labels.usage import Bar, bar_of, used_of
from tray.state import Snapshot


@dataclass(frozen=True)
class SessionView:
    title: str
    detail: str
    count: str
    attention: str
    """Says so when other sessions need attention."""


@dataclass(frozen=True)
class SessionRow(Action):
    depth: int = 0
    project: str = ""
    status: str = ""
    attention: bool = False
    used: str = ""
    bar: Bar = field(default_factory=Bar)


def unpin_action(snapshot: Snapshot, session: Session | None) -> Action | None:
    if session is None or session.id != snapshot.pinned_id:
        return None
    return Action(snapshot.translator("action.unpin"), Intent.PIN_SESSION, None)


def session_view(snapshot: Snapshot, session: Session | None) -> SessionView | None:
    t = snapshot.translator
    if session is None:
        return None
    pinned = t("session.pinned") if session.id == snapshot.pinned_id else ""
    details = pinned, session.model, t(f"activity.{session.state}"), project_of(session)
    return SessionView(
        title=t(title_of(session)),
        detail=" · ".join(filter(None, details)),
        count=t("session.count", count=sum(not each.archived for each in snapshot.sessions)),
        attention=attention_elsewhere(snapshot, session),
    )


def _as_tree(sessions: list[Session]) -> Iterator[tuple[Session, int]]:
    """Each with its depth. Only typing changes the order, so no row moves under the pointer."""
    open_ids = {session.id for session in sessions}
    children: dict[str | None, list[Session]] = defaultdict(list)
    for session in sorted(sessions, key=lambda session: (-session.typed_at, session.id)):
        children[session.parent_id if session.parent_id in open_ids else None].append(session)

    def below(parent_id: str | None, depth: int) -> Iterator[tuple[Session, int]]:
        for child in children[parent_id]:
            yield child, depth
            yield from below(child.id, depth + 1)

    return below(None, 0)


def session_choices(snapshot: Snapshot) -> tuple[Action, ...]:
    """The list's rows, made only while it is open. Picking a session pins it."""
    t = snapshot.translator
    rows = [
        SessionRow(
            t(title_of(session)),
            Intent.PIN_SESSION,
            session.id,
            checked=session.id == snapshot.pinned_id,
            depth=depth,
            project="" if depth else project_of(session),
            status=t(status_of(session)),
            attention=session.needs_attention,
            used=used_of(session),
            bar=bar_of(session),
        )
        for session, depth in _as_tree([each for each in snapshot.sessions if not each.archived])
    ]
    return Action(t("session.follow"), Intent.PIN_SESSION, None, not any(row.checked for row in rows)), *rows
