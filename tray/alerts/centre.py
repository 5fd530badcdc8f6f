"""Keeps every alert for the history window, and notifies of those that the user wants, a burst at a time."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from tray.alerts.detector import AlertDetector, is_nearing, result_alert
from tray.bridge.wire import Compaction
from tray.controller import Controller
from tray.i18n import message
from tray.labels.cache_miss import cache_warning
from tray.labels.compaction import hand_off_action
from tray.labels.intents import Action, CompactRequest, Intent
from tray.labels.notes import is_very_long
from tray.state import Alert, Snapshot

ALERTS_KEPT = 100
GATHER_SECONDS = 0.8
QUIET_SECONDS = 5.0
_BURST_LINES = 4
_SWITCHES = {"cost": "failure"}
"""The kinds of alert that have no switch of their own."""


@dataclass(frozen=True)
class Notification:
    heading: str
    body: str
    on_click: Callable[[], None]
    button: tuple[str, Callable[[], None]] | None = None


class AlertCentre:
    def __init__(
        self,
        controller: Controller,
        send: Callable[[Notification], Awaitable[None]],
        show: Callable[[Alert], None],
        perform: Callable[[Intent, object], None],
    ) -> None:
        """`show` opens the part of the app that an alert is about."""
        self._controller = controller
        self._send = send
        self._show = show
        self._perform = perform
        self._detector = AlertDetector()
        self._pending: list[Alert] = []
        self._sender: asyncio.Task[None] | None = None
        self._unsubscribe = controller.store.subscribe(self._review)

    def close(self) -> None:
        self._unsubscribe()

    async def send_test(self) -> None:
        alert = Alert("test", datetime.now(UTC), message("alert.test"), message("alert.test.body"))
        self._keep([alert])
        await self._send(self._notification_for(alert))

    async def send_result(self, record: Compaction) -> None:
        """For a compaction that the user asked for where no window can answer. No switch or snooze holds it back."""
        snapshot = self._controller.snapshot
        alert = result_alert(snapshot, record)
        detected = record.cause != "manual" and snapshot.preferences.notify.automatic
        if not detected:
            self._keep([alert])
        if not detected or self._is_snoozed():
            await self._send(self._notification_for(alert))

    def tells_of_failures(self) -> bool:
        return self._controller.snapshot.preferences.notify.failure and not self._is_snoozed()

    def _is_snoozed(self) -> bool:
        return time.time() < self._controller.snapshot.preferences.snoozed_until

    def _review(self, snapshot: Snapshot, ended: tuple[Compaction, ...]) -> None:
        now = datetime.now(UTC)
        preferences = snapshot.preferences
        wanted = [
            alert
            for alert in self._detector.review(snapshot, ended, now)
            if getattr(preferences.notify, _SWITCHES.get(alert.kind, alert.kind))
        ]
        if not wanted:
            return
        self._keep(wanted)
        if self._is_snoozed():
            return
        self._pending += wanted
        if self._sender is None or self._sender.done():
            self._sender = self._controller.tasks.start(self._drain())

    def _keep(self, alerts: list[Alert]) -> None:
        store = self._controller.store
        # Later, so that listeners still to hear of the present snapshot do not get the next one first.
        asyncio.get_running_loop().call_soon(
            lambda: store.update(alerts=(*store.snapshot.alerts, *alerts)[-ALERTS_KEPT:])
        )

    async def _drain(self) -> None:
        await asyncio.sleep(GATHER_SECONDS)
        while self._pending:
            burst, self._pending = self._pending, []
            if alerts := [alert for alert in burst if self._still_holds(alert)]:
                await self._send(self._notification_for(alerts[0] if len(alerts) == 1 else self._merged(alerts)))
                await asyncio.sleep(QUIET_SECONDS)

    def _still_holds(self, alert: Alert) -> bool:
        """A "Compact now" button makes no sense on a session that has been compacted meanwhile."""
        snapshot = self._controller.snapshot
        session = snapshot.session(alert.session_id)
        if alert.kind == "cost":
            return bool(session and cache_warning(snapshot, session))
        return alert.kind != "near" or bool(session and is_nearing(snapshot, session))

    def _merged(self, alerts: list[Alert]) -> Alert:
        t = self._controller.snapshot.translator
        lines = [t(alert.heading) for alert in alerts[:_BURST_LINES]] + ["…"] * (len(alerts) > _BURST_LINES)
        return Alert(
            "burst", alerts[-1].at, message("alert.burst", count=len(alerts)), message("text", text="\n".join(lines))
        )

    def _notification_for(self, alert: Alert) -> Notification:
        t, offer = self._controller.snapshot.translator, self._offer_for(alert)

        def press() -> None:
            if offer and offer.intent:
                self._perform(offer.intent, offer.value)
                if offer.intent != Intent.HAND_OFF:  # that has a window of its own
                    self._show(alert)

        button = (offer.label, press) if offer else None
        return Notification(t(alert.heading), t(alert.body), lambda: self._show(alert), button)

    def _offer_for(self, alert: Alert) -> Action | None:
        snapshot = self._controller.snapshot
        t, session = snapshot.translator, snapshot.session(alert.session_id)
        if alert.kind == "guard" and session and is_very_long(snapshot, session):
            return hand_off_action(t, session)
        if alert.undoes:
            return Action(t("action.undo"), Intent.UNDO, alert.undoes)
        if alert.kind in ("near", "cost") and alert.session_id:
            return Action(t("compact_button.idle"), Intent.COMPACT, CompactRequest(alert.session_id))
        return None
