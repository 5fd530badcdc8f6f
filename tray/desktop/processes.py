"""Whether a process id is in use, and which signals ask this process to stop."""

import ctypes
import os
import signal
import sys

_SYNCHRONIZE = 0x00100000
_WAIT_TIMEOUT = 0x102
_ACCESS_DENIED = 5

if sys.platform == "win32":

    def is_running(pid: int) -> bool:
        # os.kill(pid, 0) sends Ctrl+C here.
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.OpenProcess.restype = ctypes.c_void_p
        handle = ctypes.c_void_p(kernel.OpenProcess(_SYNCHRONIZE, False, pid))
        if not handle:
            return ctypes.get_last_error() == _ACCESS_DENIED
        try:
            return bool(kernel.WaitForSingleObject(handle, 0) == _WAIT_TIMEOUT)
        finally:
            kernel.CloseHandle(handle)

else:

    def is_running(pid: int) -> bool:
        try:
            os.kill(pid, 0)
        except OSError as error:
            return not isinstance(error, ProcessLookupError)
        return True


def stop_signals() -> list[signal.Signals]:
    # Closing the terminal sends this one, which `nohup` has us ignore.
    hang_up = signal.Signals["SIGBREAK" if sys.platform == "win32" else "SIGHUP"]
    return [signal.SIGINT, signal.SIGTERM, *([] if signal.getsignal(hang_up) == signal.SIG_IGN else [hang_up])]
