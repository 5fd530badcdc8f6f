"""Checks a home from top to bottom. People paste the findings into bug reports, so none holds a title or a token."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from tray import __version__
from tray.dsh import installer, plugins
from tray.dsh.patch_list import read_list
from tray.i18n import Message, message
from tray.labels.notes import unavailable_parts
from tray.problems import Problem
from tray.state import Connection, Snapshot
from tray.storage import read_bytes
from tray.text import short_id

TESTED_DSH = "0.2.1"


class Finding(NamedTuple):
    level: Literal["ok", "warning", "failed"]
    message: Message


def _patch_file(snapshot: Snapshot) -> Iterator[Finding]:
    path = snapshot.home.patch_file
    content = read_bytes(path)
    if content is None or read_list(path, content.decode("utf-8-sig", errors="replace")).written:
        yield Finding("ok", message("doctor.patch" if content else "doctor.no_patch", path=path))
    else:
        yield Finding("failed", message("doctor.patch_empty", path=path))


def _bridge(snapshot: Snapshot) -> Iterator[Finding]:
    freshness = installer.freshness(snapshot.home)
    level: Literal["ok", "warning", "failed"] = (
        "ok" if freshness == "current" else "failed" if freshness == "absent" else "warning"
    )
    yield Finding(level, message(f"doctor.bridge.{freshness}", version=__version__, hash=installer.bridge_hash()))


def _processes(snapshot: Snapshot) -> Iterator[Finding]:
    if snapshot.connection == Connection.NOT_RUNNING:
        yield Finding("warning", message("doctor.not_running"))
    for peer in snapshot.peers:
        if peer.usable and peer.process:
            tested = peer.process.dsh_version.partition("-")[0] == TESTED_DSH
            facts = {"pid": peer.pid, "version": peer.process.dsh_version or "?", "profile": peer.process.profile}
            yield Finding(
                "ok" if tested else "warning", message("doctor.dsh" if tested else "doctor.untested", **facts)
            )
        else:
            yield Finding(
                "failed",
                message("note.peer_silent" if peer.health == "silent" else "note.peer_unsupported", pid=peer.pid),
            )
    if parts := unavailable_parts(snapshot):
        yield Finding("warning", message("note.unavailable", parts=parts))


def _files(snapshot: Snapshot) -> Iterator[Finding]:
    yield from (Finding("failed", message("note.file", problem=problem)) for problem in snapshot.file_problems)
    if not snapshot.file_problems:
        yield Finding("ok", message("doctor.policy", path=snapshot.home.policy_file))


def _conflicts(snapshot: Snapshot) -> Iterator[Finding]:
    conflicts = plugins.conflicting_plugins(snapshot.home)
    foreign = [short_id(session.id) for session in snapshot.sessions if session.blocked_by == "foreign_engine"]
    if foreign:
        conflicts.append(message("doctor.foreign", ids=", ".join(foreign)))
    yield from (Finding("warning", conflict) for conflict in conflicts)
    if not conflicts:
        yield Finding("ok", message("doctor.no_conflicts"))


def run_checks(snapshot: Snapshot) -> list[Finding]:
    if not snapshot.home_exists:
        return [Finding("failed", message("home.missing", path=snapshot.home.path))]
    findings = [Finding("ok", message("doctor.home", path=snapshot.home.path))]
    checks: list[Callable[[Snapshot], Iterator[Finding]]] = [_patch_file, _bridge, _processes, _files, _conflicts]
    for check in checks:
        try:
            findings.extend(check(snapshot))
        except Problem as problem:
            if Finding("failed", problem.message) not in findings:
                findings.append(Finding("failed", problem.message))
    return findings
