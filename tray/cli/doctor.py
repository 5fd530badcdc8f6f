"""`dsh-compact doctor`."""

from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.doctor.checks import run_checks


async def doctor(controller: Controller, terminal: Terminal, live: bool) -> int:
    findings, t = run_checks(controller.snapshot), controller.snapshot.translator
    if live:
        from tray.doctor.live import run_live_checks  # no other command needs the notification code

        findings += [finding async for finding in run_live_checks(controller)]
    terminal.table([(t(f"finding.{finding.level}"), t(finding.message)) for finding in findings])
    return int(any(finding.level == "failed" for finding in findings))
