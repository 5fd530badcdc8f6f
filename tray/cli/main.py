"""The command line's grammar, and its exit statuses."""

import asyncio
import gettext
import io
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from tray import __version__
from tray.cli import actions, drafts, settings, summaries
from tray.cli.advise import advise
from tray.cli.config import config
from tray.cli.context import context, handoff, handoff_parameters, put_away, put_away_parameters
from tray.cli.doctor import doctor
from tray.cli.grammar import Command
from tray.cli.history import history
from tray.cli.keep import keep
from tray.cli.recall import recall, recall_parameters
from tray.cli.status import status
from tray.cli.targets import choose_session
from tray.cli.terminal import Terminal
from tray.cli.watch import watch
from tray.controller import Controller
from tray.desktop.autostart import Autostart
from tray.folders import AppFolders
from tray.i18n import Translator, message, system_language
from tray.logs import log_crash, start_logging
from tray.problems import BadValue, Problem
from tray.state import Connection
from tray.store import Store
from tray.system import system

Handler = Callable[..., Awaitable[int | None]]

_SAVE_SETTINGS = ("set", "config", "keep", "reset", "import")


def _cancel_on_signals() -> None:
    task, loop = asyncio.current_task(), asyncio.get_running_loop()
    assert task is not None
    for number in system.stop_signals():
        signal.signal(number, lambda *_: None if task.done() else loop.call_soon_threadsafe(task.cancel))


def _full_id(controller: Controller, typed: str) -> str:
    # An unset variable must not mean the current session, and dots alone would change a request's path.
    if not typed.strip().strip("."):
        raise BadValue("session.unknown", id=typed)
    return controller.selection.full_id(typed.strip())


def _on_one_session(handler: Handler) -> Handler:
    """The session is chosen once, so that the command stays with it whatever the user does in DSH meanwhile."""

    async def run(controller: Controller, terminal: Terminal, session_id: str | None, **options: Any) -> int | None:
        if options.get("project") is None:
            session_id = choose_session(controller, terminal, session_id)
        return await handler(controller, terminal, session_id=session_id, **options)

    return run


async def _run(name: str, handler: Handler, home: str | None, options: dict[str, Any]) -> int:
    controller = Controller(Store(AppFolders.of_user(), home, system_language()), Autostart())
    terminal = Terminal(controller)
    _cancel_on_signals()
    try:
        await controller.store.open()
        if name != "watch":  # it runs for long, and follows the user
            with suppress(FileNotFoundError):  # the shell's folder has been deleted
                controller.selection.prefer_folder(Path.cwd())
        if options.get("session_id") is not None:
            options["session_id"] = _full_id(controller, options["session_id"])
        exit_status = await handler(controller, terminal, **options) or 0
        if name in _SAVE_SETTINGS and controller.snapshot.connection == Connection.OTHER_BRIDGE:
            terminal.warn("needs_dsh", state=message("state.other_bridge"), hint=message("hint.other_bridge"))
        return exit_status
    except Problem as problem:
        terminal.warn(problem.message)
        return problem.exit_status
    except asyncio.CancelledError:
        terminal.warn("interrupted")
        return 1
    except BrokenPipeError:
        raise  # click ends quietly, as after `| head`
    except Exception as error:
        start_logging(AppFolders.of_user().logs)
        log_crash(error)
        terminal.warn("unexpected", kind=type(error).__name__)
        return 1
    finally:
        await controller.close()


def build_cli(t: Translator) -> click.Group:
    def flag(name: str, key: str, help_key: str) -> click.Option:
        return click.Option([name, key], is_flag=True, help=t(help_key))

    home = click.Option(["--home"], metavar="FOLDER", help=t("help.home"))
    session = click.Option(["--session", "session_id"], metavar="ID", help=t("help.session"))
    scope = click.Option(["--session", "session_id"], metavar="ID", help=t("help.session_scope"))
    detail = click.Option(["--session", "session_id"], metavar="ID", help=t("help.session_detail"))
    model = click.Option(["--model"], metavar="PROVIDER/MODEL", help=t("help.model"))
    project = click.Option(["--project"], metavar="FOLDER", help=t("help.project"))
    focus = click.Option(["--focus"], default="", metavar="TEXT", help=t("help.focus"))
    as_json = flag("--json", "as_json", "help.json")
    commands: dict[str, tuple[Handler, list[click.Parameter]]] = {
        "connect": (actions.connect, []),
        "disconnect": (actions.disconnect, []),
        "status": (status, [detail, as_json]),
        "set": (
            settings.set_threshold,
            [click.Argument(["value"]), scope, model, project, flag("--no-compact", "no_compact", "help.no_compact")],
        ),
        "now": (
            actions.compact_now,
            [
                session,
                focus,
                flag("--no-tail", "no_tail", "help.no_tail"),
                flag("--no-model", "no_model", "help.no_model"),
            ],
        ),
        "cancel": (drafts.cancel, [session]),
        "draft": (
            drafts.draft,
            [
                session,
                focus,
                click.Option(["--replace"], metavar="FILE", help=t("help.replace")),
                flag("--discard", "discard", "help.discard"),
            ],
        ),
        "keep": (
            keep,
            [
                session,
                project,
                flag("--replace", "replace", "help.keep_replace"),
                click.Argument(["text"], required=False),
            ],
        ),
        "test-summariser": (
            summaries.test_summariser,
            [click.Argument(["model"], required=False, metavar="[PROVIDER/MODEL]")],
        ),
        "config": (
            config,
            [
                click.Argument(["key"], required=False),
                click.Argument(["value"], required=False),
                scope,
                model,
                project,
                flag("--clear", "clear", "help.clear"),
            ],
        ),
        "reset": (
            settings.reset,
            [flag("--recommended", "recommended", "help.recommended"), flag("--closed", "closed", "help.closed")],
        ),
        "import": (settings.import_plugins, []),
        "history": (history, [as_json, flag("--unused", "only_unused", "help.unused")]),
        "checkpoint": (summaries.checkpoint, [session]),
        "recall": (recall, [*recall_parameters(t), session, as_json]),
        "context": (context, [session, as_json]),
        "put-away": (put_away, [*put_away_parameters(t), session]),
        "handoff": (handoff, [*handoff_parameters(), session]),
        "advise": (advise, [session, as_json]),
        "undo": (actions.undo, [session]),
        "watch": (watch, []),
        "doctor": (doctor, [flag("--live", "live", "help.live")]),
    }

    def command(name: str, handler: Handler, params: list[click.Parameter]) -> click.Command:
        if session in params:
            handler = _on_one_session(handler)

        def invoke(home: str | None, **options: Any) -> None:
            call = click.get_current_context()
            call.exit(asyncio.run(_run(name, handler, home or call.find_root().params["home"], options)))

        # Whatever `set` is given deserves the allowed range, and a prompt may be any text.
        lenient = {"ignore_unknown_options": name in ("set", "config")}
        summary = t(f"help.{name}")
        return Command(name, lenient, invoke, [*params, home], help=summary, short_help=summary)

    group = click.Group(
        "dsh-compact",
        [command(name, *definition) for name, definition in commands.items()],
        params=[home],
        help=t("help.main"),
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    return click.version_option(__version__, prog_name="dsh-compact", help=t("help.version"))(group)


def _translate_click(t: Translator) -> None:
    """click asks gettext for its own words, and gettext would follow the environment and not the chosen language."""
    book = t.translations_of("click")
    gettext.dgettext = lambda domain, message: book.get(message, message)
    gettext.dngettext = lambda domain, msgid1, msgid2, n: gettext.gettext(msgid1 if n == 1 else msgid2)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows gives a pipe the ANSI code page, which may have no Chinese
            stream.reconfigure(encoding="utf-8", errors="replace")
    translator = Store(AppFolders.of_user(), None, system_language()).snapshot.translator
    _translate_click(translator)
    # click would expand `*`, `~` and `%NAME%` in a prompt or a percent on Windows.
    build_cli(translator).main(prog_name="dsh-compact", windows_expand_args=False)
