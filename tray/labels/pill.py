"""What the floating pill shows."""

from dataclasses import dataclass
from datetime import datetime

from tray.bridge.wire import Session
from tray.labels.compaction import compact_action, progress_of
from tray.labels.icon import headline_of
from tray.labels.intents import Action
from tray.labels.sessions import title_of
from tray.labels.usage import Bar, usage_of
from tray.state import Snapshot


@dataclass(frozen=True)
class PillView:
    title: str
    progress: str
    """Takes the title's place while the session is being compacted."""
    bar: Bar
    spoken: str
    tooltip: str
    compact: Action


def pill_of(snapshot: Snapshot, session: Session | None, now: datetime) -> PillView:
    t = snapshot.translator
    title, compact = headline_of(snapshot, session), compact_action(t, session, short=True)
    if session is None:
        return PillView(title, "", Bar(), "", "", compact)
    usage = usage_of(t, session)
    progress = t(progress_of(session, now)) if session.state == "compacting" else ""
    return PillView(title, progress, usage.bar, usage.spoken, f"{t(title_of(session))}\n{usage.spoken}", compact)
