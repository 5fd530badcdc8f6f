"""`dsh-compact draft` and `dsh-compact cancel`."""

import asyncio
import codecs
from contextlib import suppress

import click

from tray.actions.compaction import check_focus
from tray.bridge.drafts import Draft
from tray.bridge.wire import Session
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.labels.draft import sizes_of
from tray.labels.sessions import title_of
from tray.problems import BadValue, Problem, cause_of

_MAX_FILE_BYTES = 1024 * 1024


def read_summary(name: str) -> str:
    """`-` is standard input."""
    try:
        with click.open_file(name, "rb") as file:
            content: bytes = file.read(_MAX_FILE_BYTES + 1)
        if len(content) > _MAX_FILE_BYTES:
            raise BadValue("draft.file_too_large", path=name, limit=_MAX_FILE_BYTES // 2**20)
        # Windows PowerShell writes UTF-16 for `dsh-compact draft > FILE`.
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except OSError as error:
        raise BadValue("file.unreadable", path=name, cause=cause_of(error)) from error
    except UnicodeDecodeError as error:
        raise BadValue("file.not_utf8", path=name) from error
    if "\0" in text:
        raise BadValue("file.not_utf8", path=name)
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


async def _committed_summary(controller: Controller, session: Session) -> str | None:
    """Just after a compaction there is nothing new to summarise, and `--replace` corrects that compaction."""
    if not session.just_compacted or session.ahead:
        return None
    return (await controller.compaction.read_summary(session.id)).text


def _print_draft(terminal: Terminal, draft: Draft) -> None:
    if draft.text:
        terminal.line(draft.text)
    if sizes := sizes_of(draft):
        terminal.warn(sizes)


async def _write(controller: Controller, terminal: Terminal, session: Session, focus: str) -> None:
    if not focus and (committed := await _committed_summary(controller, session)):
        terminal.line(committed)
        terminal.warn("draft.committed")
        return
    if focus or session.ahead != "ready":
        terminal.warn("draft.started", title=title_of(session))
    try:
        written = await controller.drafts.write(session.id, focus=focus)
    except asyncio.CancelledError:  # Ctrl+C must not leave a summary that is still being paid for
        with suppress(Problem):
            await controller.drafts.withdraw(session.id)
        raise
    if focus and session.draft_origin == "edited":
        terminal.warn("draft.replaced_edit")
    _print_draft(terminal, written)


async def _replace(controller: Controller, terminal: Terminal, session: Session, text: str) -> None:
    saved = await controller.drafts.replace(session.id, text)
    if not text:
        terminal.warn("draft.saved_empty")
    elif session.just_compacted:
        terminal.warn("draft.saved_correction")
    else:
        terminal.warn("draft.saved" if session.draft_origin in ("asked", "edited") else "draft.saved_unread")
    if session.draft_origin == "edited":
        terminal.warn("draft.replaced_edit")
    _print_draft(terminal, saved)


async def _discard(controller: Controller, terminal: Terminal, session: Session) -> None:
    """Prints an edited text, since it has no other copy."""
    earlier = await controller.drafts.discard(session.id)
    terminal.warn("draft.discarded" if earlier else "draft.none_to_discard")
    if earlier and earlier.origin == "edited" and earlier.text:
        terminal.warn("draft.discarded_text")
        terminal.line(earlier.text)


async def draft(
    controller: Controller, terminal: Terminal, session_id: str | None, focus: str, replace: str | None, discard: bool
) -> None:
    """Only the summary goes to standard output, so that it can be saved, edited and given back."""
    options = {"--focus": bool(focus.strip()), "--replace": replace is not None, "--discard": discard}
    if len(given := [name for name, is_given in options.items() if is_given]) > 1:
        raise BadValue("scope.only_one", options=", ".join(given))
    check_focus(focus, model=True)
    text = None if replace is None else read_summary(replace)
    session = controller.bridges.require_session(session_id)
    if discard:
        await _discard(controller, terminal, session)
    elif text is None:
        await _write(controller, terminal, session, focus if focus.strip() else "")
    else:
        await _replace(controller, terminal, session, text)


async def cancel(controller: Controller, terminal: Terminal, session_id: str | None) -> None:
    session = controller.bridges.require_session(session_id)
    if await controller.compaction.cancel(session.id):
        terminal.say("cancel.done", title=title_of(session))
    elif session.state == "compacting" and not session.compacting_cause:
        raise Problem("cancel.not_ours", title=title_of(session))
    else:
        terminal.say("cancel.nothing", title=title_of(session))
