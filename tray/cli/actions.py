"""Commands that act on DSH."""

import asyncio
import time
from contextlib import suppress

from tray.actions.compaction import CompactionFailed, check_focus
from tray.bridge.failures import failure_words
from tray.bridge.wire import Compaction
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.dsh import installer
from tray.labels.history import method_of
from tray.labels.numbers import full_count, seconds_of
from tray.labels.sessions import title_of, value_of
from tray.problems import Problem
from tray.settings.thresholds import RECOMMENDED
from tray.state import Connection

_LOAD_SECONDS = 6.0
_PROGRESS_SECONDS = 10


async def connect(controller: Controller, terminal: Terminal) -> None:
    home = controller.snapshot.home
    has_run_dsh = (home.path / "profiles").is_dir()
    await controller.connection.connect(_LOAD_SECONDS if has_run_dsh else 0)
    loaded = controller.snapshot.connection == Connection.CONNECTED
    terminal.say("connect.loaded" if loaded else "connect.installed", path=home.path)
    if controller.snapshot.policy.threshold is None:
        terminal.say("connect.threshold", value=value_of(RECOMMENDED))
    if not installer.has_page_pill(home):
        terminal.say("connect.page_pill")
    if controller.snapshot.importable and not controller.snapshot.preferences.import_offered:
        terminal.say("import.hint", plugins=", ".join(controller.snapshot.importable))


async def disconnect(controller: Controller, terminal: Terminal) -> None:
    was_installed = controller.snapshot.installed
    await controller.connection.disconnect()
    terminal.say("disconnect.done" if was_installed else "disconnect.absent", path=controller.snapshot.home.path)


def print_result(terminal: Terminal, record: Compaction) -> None:
    """The provider has not counted the size that is left."""
    sizes = {"before": full_count(record.before_tokens), "after": f"≈{full_count(record.after_tokens)}"}
    terminal.say("compact.done", took=seconds_of(record.duration_ms), **sizes)
    if record.method not in (None, "summary") or record.edited:
        terminal.say("compact.method", method=method_of(record))
    if record.summary_error:
        terminal.warn("compact.no_summary", cause=failure_words(record.summary_error, None))


async def compact_now(
    controller: Controller, terminal: Terminal, session_id: str | None, focus: str, no_tail: bool, no_model: bool
) -> None:
    check_focus(focus, model=not no_model)
    session = controller.bridges.require_session(session_id)
    terminal.warn("compact.waiting" if session.state == "running" else "compact.started", title=title_of(session))
    started = time.monotonic()
    request = asyncio.ensure_future(
        controller.compaction.compact_now(session.id, focus=focus, tail=not no_tail, model=not no_model)
    )
    can_use_outline = offers_way_out = controller.snapshot.policy.safeguards and not no_model
    try:
        while not (await asyncio.wait([request], timeout=_PROGRESS_SECONDS))[0]:
            latest = controller.snapshot.session(session.id) or session
            terminal.warn(
                "compact.still_queued" if latest.queued else "compact.still", seconds=round(time.monotonic() - started)
            )
            if offers_way_out and not latest.queued:
                offers_way_out = False
                terminal.warn("compact.outline_at_once")
    except asyncio.CancelledError:  # Ctrl+C must not leave a compaction that strikes later
        request.cancel()
        with suppress(Problem):
            await controller.compaction.withdraw(session)
        raise
    try:
        outcome = request.result()
    except CompactionFailed as failure:
        if not can_use_outline:
            raise
        raise Problem("compact.try_outline", failure=failure.message) from failure
    if outcome.status == "cancelled":
        raise Problem("compact.cancelled")
    if outcome.record:
        print_result(terminal, outcome.record)


async def undo(controller: Controller, terminal: Terminal, session_id: str | None) -> None:
    terminal.line(await controller.restore.as_copy(controller.restore.latest_record(session_id)))
