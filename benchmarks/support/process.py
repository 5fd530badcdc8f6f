"""What Linux knows of a process."""

import ctypes
import re
import sys
import time
from pathlib import Path

assert sys.platform == "linux"


def _status_mib(pid: int, field: str) -> float:
    found = re.search(rf"^{field}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    assert found
    return int(found[1]) / 1024


def resident_mib(pid: int) -> float:
    return _status_mib(pid, "VmRSS")


def allocated_mib(pid: int) -> float:
    """Resident memory without mapped files. The kernel may drop those at any time, which could hide a leak."""
    return _status_mib(pid, "RssAnon")


def cpu_seconds(pid: int) -> float:
    """Of all its threads, to the nanosecond: /proc counts in ticks of 10 ms."""
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise ProcessLookupError(pid)
    return time.clock_gettime(clock.value)


def wait_until_quiet(pid: int) -> None:
    for _ in range(600):
        before = cpu_seconds(pid)
        time.sleep(0.2)
        if cpu_seconds(pid) - before < 0.01:
            return
    raise TimeoutError(f"process {pid} stays busy")
