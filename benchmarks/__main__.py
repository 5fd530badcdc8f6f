"""`./dev bench [NAME...]`: prints each figure beside its baseline and target. Exits 1 if a target is missed."""

import argparse
import compileall
import os
import platform
import re
import sys
import tempfile
import time
from importlib import import_module, metadata
from pathlib import Path

from benchmarks.figures import Figure, table_of
from benchmarks.recall.recordings import read_recordings
from benchmarks.support.traces import read_traces
from tests.support.sandbox import sandbox_environment

NAMES = (
    "memory",
    "start",
    "idle",
    "click",
    "slider",
    "repaint",
    "turn",
    "sessions",
    "events",
    "prewarm",
    "advise",
    "context",
    "wait",
    "recall",
)
_ROOT = Path(__file__).parents[1]


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}; all of them by default")
    parser.add_argument(
        "--traces",
        type=Path,
        metavar="FILE",
        help="for wait: a CSV file of real sessions, replayed after the seeded ones",
    )
    parser.add_argument(
        "--sessions",
        type=lambda text: int(text) if text.removeprefix("-").isdecimal() else Path(text),
        metavar="N|FOLDER",
        help="for wait: how many sessions to replay; for recall: a folder of recorded sessions",
    )
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"no benchmark is named {', '.join(unknown)}; choose from {', '.join(NAMES)}")
    if platform.system() != "Linux":
        parser.error("the benchmarks need Linux, for /proc and a private X server")
    if isinstance(options.sessions, int) and options.sessions < 1:
        parser.error("--sessions must be at least 1")
    is_folder = isinstance(options.sessions, Path)
    if options.sessions and ("recall" if is_folder else "wait") not in (options.names or NAMES):
        parser.error("--sessions takes a number for wait, and a folder for recall")
    try:
        if options.traces:
            read_traces(options.traces, 1)  # now, not after the benchmarks before it
        if is_folder:
            read_recordings(options.sessions)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    return options


def _machine() -> str:
    processor = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (
        f"{processor[1] if processor else platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, PySide6 {metadata.version('PySide6-Essentials')}, "
        f"DSH {metadata.version('deepseek-harness-runtime-bin')}"
    )


def _run(name: str, **options: object) -> list[Figure]:
    started = time.monotonic()
    print(f"{name}... ", end="", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True) as scratch:
        os.environ.update(sandbox_environment(Path(scratch, "user")))
        figures: list[Figure] = import_module(f"benchmarks.measures.{name}").measure(Path(scratch), **options)
    print(f"{time.monotonic() - started:.0f} s", file=sys.stderr)
    return figures


def main() -> int:
    options, started = _options(), time.monotonic()
    arguments: dict[str, dict[str, object]] = {"wait": {"traces": options.traces}}
    if options.sessions:
        owner = "recall" if isinstance(options.sessions, Path) else "wait"
        arguments.setdefault(owner, {})["sessions"] = options.sessions
    for name in ("DSH_HOME", "WAYLAND_DISPLAY", "XDG_CURRENT_DESKTOP"):
        os.environ.pop(name, None)
    for package in ("tray", "ui", "resources", "benchmarks/baselines"):  # as an installer does
        compileall.compile_dir(_ROOT / package, quiet=1)
    figures: dict[str, list[Figure]] = {}
    try:
        for name in options.names or NAMES:
            figures[name] = _run(name, **arguments.get(name, {}))
    finally:  # a benchmark that fails does not cost the figures before it
        print(f"\n{_machine()}; {(time.monotonic() - started) / 60:.1f} minutes.\n\n{table_of(figures)}")
    return int(any(figure.missed for group in figures.values() for figure in group))


if __name__ == "__main__":
    sys.exit(main())
