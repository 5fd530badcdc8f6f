"""What each DSH process says of itself."""

import re
from collections.abc import Iterator

from tray.bridge.wire import Process
from tray.doctor.findings import Finding, failed, ok, warning
from tray.i18n import Message, message
from tray.labels.notes import unavailable_parts
from tray.state import Connection, Snapshot

TESTED_DSH = "0.2.1-rc.2"


def _order_of(version: str) -> tuple[list[int], bool, list[str]]:
    """As npm orders them: a release follows its candidates, and `rc.10` follows `rc.2`."""
    release, _, candidate = version.partition("+")[0].partition("-")
    words = [word.zfill(9) if word.isdigit() else word for word in candidate.split(".")]
    return [int(number) for number in re.findall(r"[0-9]{1,9}", release)], not candidate, words


def is_newer_than_tested(version: str) -> bool:
    return _order_of(version) > _order_of(TESTED_DSH)


def name_of(process: Process) -> Message:
    key = "doctor.process" if process.dsh_version else "doctor.process_unversioned"
    return message(key, version=process.dsh_version, pid=process.pid, profile=process.profile)


def _verdict_on(process: Process, usable: bool) -> Finding:
    dsh = name_of(process)
    if process.engine_check == "failed":
        return failed("doctor.engine_failed", dsh=dsh, lacks=", ".join(process.engine_lacks), tested=TESTED_DSH)
    if not usable:
        return failed("doctor.unsupported", dsh=dsh, tested=TESTED_DSH)
    if process.engine_check == "passed":
        return ok("doctor.engine_passed", dsh=dsh)
    return ok("doctor.dsh", dsh=dsh) if process.dsh_version == TESTED_DSH else warning("doctor.untested", dsh=dsh)


def check_processes(snapshot: Snapshot) -> Iterator[Finding]:
    if snapshot.connection == Connection.NOT_RUNNING:
        yield warning("doctor.not_running")
    for peer in snapshot.peers:
        if peer.health != "live" or peer.process is None:
            yield failed("doctor.other_bridge" if peer.health == "other_bridge" else "doctor.silent", pid=peer.pid)
            continue
        yield _verdict_on(peer.process, peer.usable)
        if peer.usable and is_newer_than_tested(peer.process.dsh_version):
            yield warning("doctor.newer_dsh", dsh=name_of(peer.process), tested=TESTED_DSH)
        for fault in peer.process.fault_details:
            yield warning("doctor.fault", pid=peer.pid, part=fault.part, error=fault.error, place=fault.place or "?")
    if parts := unavailable_parts(snapshot):
        yield warning("note.unavailable", parts=parts)
