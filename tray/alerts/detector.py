"""Which changes deserve an alert. Each fires once, and is re-armed by a compaction."""

from collections.abc import Iterator
from datetime import datetime

from tray.bridge.failures import failure_of
from tray.bridge.wire import Compaction, Session
from tray.guard.decision import decide, is_cold_start
from tray.i18n import message
from tray.labels.activity import recent_drop
from tray.labels.cache_miss import cache_warning
from tray.labels.compaction import shrink_of
from tray.labels.context import fixed_part_line
from tray.labels.numbers import short_count
from tray.labels.sessions import title_of
from tray.labels.usage import used_of
from tray.state import Alert, Snapshot


def result_alert(snapshot: Snapshot, record: Compaction) -> Alert:
    title = title_of(snapshot.session(record.session_id) or Session(record.session_id))
    body = message("alert.automatic.body", change=shrink_of(record), cause=message(f"cause.{record.cause}"))
    return Alert("automatic", record.at, message("alert.automatic", title=title), body, record.session_id, record)


def _for_compaction(snapshot: Snapshot, record: Compaction) -> Alert | None:
    session = snapshot.session(record.session_id) or Session(record.session_id)
    title = title_of(session)
    if record.error == "CANCELLED" or record.method == "put_away" or (record.ok and record.cause == "manual"):
        return None
    if not record.ok:
        body = message("alert.failure.body", cause=failure_of(record))
        return Alert("failure", record.at, message("alert.failure", title=title), body, session.id)
    if record.cause != "guard":
        return result_alert(snapshot, record)
    need = "cold" if is_cold_start(session, snapshot.policy.guard) else "growth"
    body = message(f"alert.guard.{need}", seq=record.restore_seq + 1, change=shrink_of(record))
    return Alert("guard", record.at, message("alert.guard", title=title), body, session.id, record)


def is_nearing(snapshot: Snapshot, session: Session) -> bool:
    """The warning is a chance to compact with a summary, which the automatic compaction would not have."""
    if session.ahead or snapshot.policy_of(session).summary.ahead or session.parent_id or session.archived:
        return False
    return session.near and session.condition == "normal"


def _conditions(snapshot: Snapshot, session: Session, now: datetime) -> Iterator[tuple[str, Alert]]:
    title = title_of(session)
    if is_nearing(snapshot, session):
        sizes = {"used": used_of(session), "trigger": short_count(session.trigger_tokens or 0)}
        yield (
            "near",
            Alert("near", now, message("alert.near", title=title), message("alert.near.body", **sizes), session.id),
        )
    if session.breaker:
        heading, why = message("alert.ineffective", title=title), fixed_part_line(session)
        yield "breaker", Alert("failure", now, heading, why or message("breaker.ineffective"), session.id)
    if (miss := cache_warning(snapshot, session)) and miss.offer:
        body = message("alert.cost.body", text=miss.text, offer=miss.offer)
        yield f"cost {session.model_key}", Alert("cost", now, message("alert.cost", title=title), body, session.id)
    if (dropped := recent_drop(session, now)) and dropped.origin == "edited":
        heading, body = message("alert.draft", title=title), message(f"draft.dropped.{dropped.reason}")
        yield f"draft {dropped.at}", Alert("failure", now, heading, body, session.id)
    if not snapshot.policy.guard.enabled and decide(session, snapshot.policy.guard, 0).reason == "observing":
        body = message("alert.observed.body", seq=session.seq)
        yield "observed", Alert("guard", now, message("alert.observed", title=title), body, session.id)


class AlertDetector:
    # Closed sessions are remembered too, or each restart of DSH would repeat its warnings.
    _SESSIONS_REMEMBERED = 2000

    def __init__(self) -> None:
        self._fired: dict[tuple[str, str], int | None] = {}

    def review(self, snapshot: Snapshot, ended: tuple[Compaction, ...], now: datetime) -> list[Alert]:
        alerts = [alert for record in ended if (alert := _for_compaction(snapshot, record))]
        for session in snapshot.sessions:
            if session.breaker is None:
                self._fired.pop((session.id, "breaker"), None)
            for condition, alert in _conditions(snapshot, session, now):
                # A compaction does not re-arm a failure, which it may leave as it was.
                armed_by = None if alert.kind == "failure" else session.compacted_seq
                if self._fired.get((session.id, condition), -1) != armed_by:
                    self._fired[session.id, condition] = armed_by
                    alerts.append(alert)
        while len(self._fired) > self._SESSIONS_REMEMBERED:
            del self._fired[next(iter(self._fired))]
        return alerts
