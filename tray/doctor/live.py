"""`doctor --live`: uses each part of a real installation once, with no model call."""

import asyncio
import platform
import time
from collections.abc import AsyncIterator

from tray import __version__
from tray.alerts.centre import Notification
from tray.alerts.native import NativeNotifier
from tray.bridge.wire import Frame, Session
from tray.controller import Controller
from tray.doctor.findings import Finding, failed, ok, warning
from tray.problems import Problem
from tray.settings.document import Stored
from tray.settings.thresholds import TOKENS
from tray.state import Snapshot

# macOS waits for the user to answer its permission prompt.
_NOTIFICATION_SECONDS = 20


def _milliseconds_since(started: float) -> int:
    return round((time.perf_counter() - started) * 1000)


async def _bridge_answers(controller: Controller) -> Finding:
    link, started = controller.bridges.link_with("agents", None), time.perf_counter()
    frame = await link.call("GET", "/v1/state", Frame)
    return ok("live.bridge", ms=_milliseconds_since(started), sessions=len(frame.sessions))


async def _engine_passes(controller: Controller) -> Finding:
    processes = [peer.process for peer in controller.snapshot.peers if peer.process]
    checks = {process.engine_check for process in processes}
    if "failed" in checks:
        return failed("live.engine_failed")
    if "passed" in checks:
        return ok("live.engine")
    return failed("live.engine_unchecked")


def _session_to_try(snapshot: Snapshot) -> Session | None:
    """One whose threshold no other session inherits, and with as little going on as may be."""
    inherited = {session_id for session in snapshot.sessions for session_id in session.lineage[1:]}
    leaves = (session for session in snapshot.sessions if session.id not in inherited)
    return min(leaves, key=lambda session: (session.ahead is not None, session.state != "idle"), default=None)


async def _setting_round_trip(controller: Controller) -> Finding:
    """Raises one session's threshold by a token, which can start no compaction, and puts it back."""
    session = _session_to_try(controller.snapshot)
    if session is None or controller.store.policy.problem:
        return failed("live.setting_untried")
    limit = min(max((session.threshold.tokens or session.trigger_tokens or TOKENS.max) + 1, TOKENS.min), TOKENS.max)
    before: Stored = {}

    def change(stored: Stored) -> None:
        before.update(stored)
        stored["sessions"] = stored.get("sessions", {}) | {
            session.id: {"enabled": session.threshold.enabled, "tokens": limit}
        }

    def put_back(stored: Stored) -> None:
        entries = stored.setdefault("sessions", {})
        if session.id in before.get("sessions", {}):
            entries[session.id] = before["sessions"][session.id]
        else:
            entries.pop(session.id, None)
        if not entries and "sessions" not in before:
            del stored["sessions"]

    started = time.perf_counter()
    try:
        await controller.files.edit_policy(change)
        took, changed = _milliseconds_since(started), controller.snapshot.session(session.id)
    finally:
        if before:
            await controller.files.edit_policy(put_back)
    restored = controller.snapshot.session(session.id)
    if changed and changed.threshold.tokens == limit and restored and restored.threshold == session.threshold:
        return ok("live.setting", ms=took)
    return failed("live.setting_lost")


async def _notification_is_sent(controller: Controller) -> Finding:
    """Only a warning: a server has no notifications, and the app falls back on the tray's own."""
    t, notifier = controller.snapshot.translator, NativeNotifier()
    try:
        async with asyncio.timeout(_NOTIFICATION_SECONDS):
            if await notifier.send(Notification(t("alert.test"), t("alert.test.body"), lambda: None)):
                return ok("live.notification")
    except TimeoutError:
        return warning("live.notification_unanswered", seconds=_NOTIFICATION_SECONDS)
    return warning("notifications.refused" if notifier.refused else "live.no_notification")


async def _login_entry_is_read(controller: Controller) -> Finding:
    return ok("live.autostart_on" if controller.settings.read_autostart() else "live.autostart_off")


async def run_live_checks(controller: Controller) -> AsyncIterator[Finding]:
    yield ok("live.system", version=__version__, system=platform.platform(), python=platform.python_version())
    for check in (_bridge_answers, _engine_passes, _setting_round_trip, _notification_is_sent, _login_entry_is_read):
        try:
            yield await check(controller)
        except Problem as problem:
            yield Finding("failed", problem.message)
