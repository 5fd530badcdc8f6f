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
from tray.labels.numbers import short_count
from tray.labels.sessions import NEAR_SHARE, title_of
from tray.labels.usage import used_of
from tray.state import Alert, Snapshot


def result_alert(snapshot: Snapshot, record: Compaction) -> Alert:
    title = title_of(snapshot.session(record.session_id) or Session(record.session_id))
    body = message("alert.automatic.body", change=shrink_of(record), cause=message(f"cause.{record.cause}"))
    return Alert("automatic", record.at, message("alert.automatic", title=title), body, record.session_id, record)


def _for_compaction(snapshot: Snapshot, record: Compaction) -> Alert | None:
    session = snapshot.session(record.session_id) or Session(record.session_id)
    title = title_of(session)
    if record.error == "CANCELLED" or (record.ok and record.cause == "manual"):
        return None
    if not record.ok:
        body = message(
            "alert.failure.paused" if record.cause == "threshold" else "alert.failure.body", cause=failure_of(record)
        )
        return Alert("failure", record.at, message("alert.failure", title=title), body, session.id)
    if record.cause != "guard":
        return result_alert(snapshot, record)
    need = "cold" if is_cold_start(session, snapshot.policy.guard) else "growth"
    body = message(f"alert.guard.{need}", seq=record.restore_seq + 1, change=shrink_of(record))
    return Alert("guard", record.at, message("alert.guard", title=title), body, session.id, record)


def is_nearing(snapshot: Snapshot, session: Session) -> bool:
    """The warning is a chance to compact at a good moment. With a summary written ahead there is no wait to avoid."""
    if session.ahead or snapshot.policy_of(session).summary.ahead or session.parent_id or session.archived:
        return False
    return session.state != "compacting" and session.has_reached(NEAR_SHARE) and not session.has_reached()


def _conditions(snapshot: Snapshot, session: Session, now: datetime) -> Iterator[tuple[str, Alert]]:
    title = title_of(session)
    if is_nearing(snapshot, session):
        sizes = {"used": used_of(session), "trigger": short_count(session.trigger_tokens or 0)}
        yield (
            "near",
            Alert("near", now, message("alert.near", title=title), message("alert.near.body", **sizes), session.id),
        )
    if session.breaker and session.breaker.reason == "ineffective":
        heading = message("alert.ineffective", title=title)
        yield (
            f"breaker {session.breaker.retry_at}",
            Alert("failure", now, heading, message("breaker.ineffective"), session.id),
        )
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
        self._with_edits: list[Session] = []

    def review(self, snapshot: Snapshot, ended: tuple[Compaction, ...], now: datetime) -> list[Alert]:
        alerts = [alert for record in ended if (alert := _for_compaction(snapshot, record))]
        alerts += self._lost_edits(snapshot, now)
        for session in snapshot.sessions:
            for condition, alert in _conditions(snapshot, session, now):
                # A failure's key holds its own time, so a compaction does not re-arm it.
                armed_by = None if alert.kind == "failure" else session.compacted_seq
                if self._fired.get((session.id, condition), -1) != armed_by:
                    self._fired[session.id, condition] = armed_by
                    alerts.append(alert)
        while len(self._fired) > self._SESSIONS_REMEMBERED:
            del self._fired[next(iter(self._fired))]
        return alerts

    def _lost_edits(self, snapshot: Snapshot, now: datetime) -> Iterator[Alert]:
        """A draft lives in DSH's memory, so no bridge is left to report one that goes with its session."""
        unsure = {peer.pid for peer in snapshot.peers if peer.health != "live"}
        missing = [each for each in self._with_edits if snapshot.session(each.id) is None]
        self._with_edits = [each for each in snapshot.sessions if each.draft_origin == "edited"]
        for session in missing:
            if session.pid in unsure:
                self._with_edits.append(session)
            else:
                heading = message("alert.draft", title=title_of(session))
                yield Alert("failure", now, heading, message("draft.lost"), session.id)
