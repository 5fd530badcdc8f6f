"""The running app: the event loop, and everything that starts and stops with it."""

import asyncio
import sys
from argparse import Namespace
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

import qasync
from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QApplication

from tray.controller import Controller
from tray.desktop.autostart import Autostart
from tray.desktop.instance import Instance
from tray.folders import AppFolders
from tray.guard.runner import Guard
from tray.i18n import language_for
from tray.logs import log_crash, start_logging
from tray.state import Connection, Snapshot
from tray.store import Store
from tray.system import system
from ui import native
from ui.file_watch import FileWatch
from ui.icon.tray_icon import TrayIcon
from ui.shell import Shell

if TYPE_CHECKING:
    from tray.demo.environment import DemoEnvironment

_DEMO_START_SECONDS = 120


def _open_demo(demo: "DemoEnvironment", controller: Controller) -> None:
    loop = asyncio.get_running_loop()

    controller.store.update(demo_url="")
    demo.open(
        controller.snapshot.translator,
        lambda url: loop.call_soon_threadsafe(lambda: controller.store.update(demo_url=url)),
        lambda problem: loop.call_soon_threadsafe(controller.set_notice, problem.message, "error"),
    )
    controller.tasks.start(controller.connection.expect_dsh(_DEMO_START_SECONDS))


async def assemble(
    stack: AsyncExitStack,
    options: Namespace,
    icon: TrayIcon,
    instance: Instance,
    folders: AppFolders,
    demo: "DemoEnvironment | None",
) -> Shell:
    """Starts every part of the app. Closing the stack stops them."""
    loop = asyncio.get_running_loop()
    language = language_for(QLocale.system().uiLanguages()[0])
    store = Store(folders, str(demo.home.path) if demo else options.home, language, follows_setting=not demo)
    controller = Controller(store, None if demo else Autostart())
    stack.push_async_callback(controller.close)
    if demo:
        _open_demo(demo, controller)
    shell = Shell(controller, icon, loop.stop)
    stack.callback(shell.close)
    store.links.on_show = shell.show_session
    native.on_reopen(shell.open_popover)
    guard = Guard(controller)
    stack.callback(guard.close)

    def on_change() -> None:
        store.refresh()
        if request := instance.take_show_request():
            if request.home:
                store.given_home = request.home
                store.refresh()
                controller.tasks.start(controller.connection.upgrade())
            shell.open_popover()

    watch = FileWatch(lambda: [instance.folder, *store.watched_paths()], on_change)
    stack.callback(watch.close)

    def look_while_unwell(now: Snapshot, _: object) -> None:
        """A file that could not be read may only have been locked for a moment."""
        watch.keep_looking(now.connection != Connection.CONNECTED or bool(now.file_problems))

    stack.callback(store.subscribe(look_while_unwell))
    watch.look()
    watch.keep_looking(True)
    shell.start(quietly=options.autostart)
    controller.tasks.start(controller.connection.upgrade())
    controller.tasks.start(controller.settings.repair_autostart())
    return shell


def close_fully(loop: asyncio.AbstractEventLoop, stack: AsyncExitStack) -> None:
    """A second signal, or a display that has gone, stops the loop again in the middle of closing."""
    closing = loop.create_task(stack.aclose())
    closing.add_done_callback(lambda _: loop.stop())
    while not closing.done():
        loop.run_forever()
    closing.result()


def run(
    app: QApplication,
    options: Namespace,
    icon: TrayIcon,
    instance: Instance,
    folders: AppFolders,
    demo: "DemoEnvironment | None",
) -> None:
    start_logging(folders.logs)
    sys.excepthook = lambda _kind, error, _trace: log_crash(error)
    loop = qasync.QEventLoop(app)
    asyncio.set_event_loop(loop)
    loop.set_exception_handler(lambda _, context: log_crash(context.get("exception") or RuntimeError()))
    system.stop_on_signals(loop)
    stack = AsyncExitStack()
    with loop:
        assembly = loop.create_task(assemble(stack, options, icon, instance, folders, demo))
        assembly.add_done_callback(lambda task: task.exception() and loop.stop())
        loop.run_forever()  # until Quit, a signal, or the session's end
        close_fully(loop, stack)
        assembly.result()
