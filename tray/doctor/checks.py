"""Checks a home from top to bottom, and changes nothing in it."""

from collections.abc import Iterator
from pathlib import Path

from tray import __version__
from tray.doctor.findings import Finding, Level, failed, ok, warning
from tray.doctor.processes import check_processes
from tray.dsh import installer, plugins
from tray.dsh.patch_list import read_list
from tray.i18n import message
from tray.problems import Problem
from tray.settings.edits import is_reset, left_off
from tray.state import Snapshot
from tray.storage import read_bytes, why_unwritable
from tray.text import short_id


def _patch_file(snapshot: Snapshot) -> Iterator[Finding]:
    path = snapshot.home.patch_file
    content = read_bytes(path)
    if content is None or read_list(path, content.decode("utf-8-sig", errors="replace")).written:
        yield ok("doctor.patch" if content else "doctor.no_patch", path=path)
    else:
        yield failed("doctor.patch_empty", path=path)


def _bridge(snapshot: Snapshot) -> Iterator[Finding]:
    freshness = installer.freshness(snapshot.home)
    level: Level = "ok" if freshness == "current" else "failed" if freshness == "absent" else "warning"
    yield Finding(level, message(f"doctor.bridge.{freshness}", version=__version__, hash=installer.bridge_hash()))
    if installer.has_page_pill(snapshot.home):
        yield ok("doctor.page_pill")


def _folder(snapshot: Snapshot) -> Iterator[Finding]:
    """A bridge that cannot write its run file looks just like a DSH that is not running."""
    for folder in filter(Path.exists, (snapshot.home.folder, snapshot.home.run_folder)):
        if cause := why_unwritable(folder):
            yield failed("doctor.folder", path=folder, cause=cause)
            return


def _files(snapshot: Snapshot) -> Iterator[Finding]:
    yield from (failed("note.file", problem=problem) for problem in snapshot.file_problems)
    if not snapshot.file_problems:
        yield ok("doctor.policy", path=snapshot.home.policy_file)


def _settings(snapshot: Snapshot) -> Iterator[Finding]:
    """One or two may have been switched off on purpose, so only a whole reset is a warning."""
    if keys := ", ".join(left_off(snapshot.policy)):
        reset = is_reset(snapshot.policy)
        yield warning("doctor.reset", keys=keys) if reset else ok("doctor.left_off", keys=keys)


def _conflicts(snapshot: Snapshot) -> Iterator[Finding]:
    findings = [Finding("warning", conflict) for conflict in plugins.conflicting_plugins(snapshot.home)]
    if foreign := [short_id(session.id) for session in snapshot.sessions if session.blocked_by == "foreign_engine"]:
        findings.append(warning("doctor.foreign", ids=", ".join(foreign)))
    yield from findings or [ok("doctor.no_conflicts")]


def _engines(snapshot: Snapshot) -> Iterator[Finding]:
    """A process may pass as a whole while the engine of one preset does not."""
    if ids := [short_id(session.id) for session in snapshot.sessions if session.blocked_by == "unsupported"]:
        yield failed("doctor.sessions_unsupported", ids=", ".join(ids))


def run_checks(snapshot: Snapshot) -> list[Finding]:
    if not snapshot.home_exists:
        return [failed("home.missing", path=snapshot.home.path)]
    findings = [ok("doctor.home", path=snapshot.home.path)]
    for check in (_patch_file, _bridge, _folder, check_processes, _engines, _files, _settings, _conflicts):
        try:
            findings.extend(check(snapshot))
        except Problem as problem:
            if Finding("failed", problem.message) not in findings:
                findings.append(Finding("failed", problem.message))
    return findings
