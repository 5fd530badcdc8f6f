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
from tests.support.sandbox import sandbox_environment

NAMES = "memory", "start", "idle", "click", "slider", "repaint", "turn", "sessions", "events", "prewarm"
_ROOT = Path(__file__).parents[1]


def _chosen_names() -> list[str]:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}; all of them by default")
    names: list[str] = parser.parse_args().names
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"no benchmark is named {', '.join(unknown)}; choose from {', '.join(NAMES)}")
    if platform.system() != "Linux":
        parser.error("the benchmarks need Linux, for /proc and a private X server")
    return names or list(NAMES)


def _machine() -> str:
    processor = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (
        f"{processor[1] if processor else platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, PySide6 {metadata.version('PySide6-Essentials')}, "
        f"DSH {metadata.version('deepseek-harness-runtime-bin')}"
    )


def _run(name: str) -> list[Figure]:
    started = time.monotonic()
    print(f"{name}... ", end="", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True) as scratch:
        os.environ.update(sandbox_environment(Path(scratch, "user")))
        figures: list[Figure] = import_module(f"benchmarks.measures.{name}").measure(Path(scratch))
    print(f"{time.monotonic() - started:.0f} s", file=sys.stderr)
    return figures


def main() -> int:
    names = _chosen_names()
    for name in ("DSH_HOME", "WAYLAND_DISPLAY", "XDG_CURRENT_DESKTOP"):
        os.environ.pop(name, None)
    for package in ("tray", "ui", "resources", "benchmarks/baselines"):  # as an installer does
        compileall.compile_dir(_ROOT / package, quiet=1)
    figures: list[Figure] = []
    try:
        for name in names:
            figures += _run(name)
    finally:  # a benchmark that fails does not cost the figures before it
        print(f"\n{_machine()}\n\n{table_of(figures)}")
    return int(any(figure.missed for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
