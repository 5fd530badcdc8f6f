"""Windows."""

import ctypes
import os
import sys
from ctypes import byref, c_ulong, c_void_p, c_wchar_p
from pathlib import Path
from typing import NoReturn

from tray import APP_NAME
from tray.system.base import System

assert sys.platform == "win32"
import msvcrt  # noqa: E402

_SYNCHRONIZE = 0x00100000
_WAIT_TIMEOUT = 0x102
_ACCESS_DENIED = 5
_ANY_PROCESS = -1
_MB_ICONWARNING = 0x30
_OWN_PROCESS_TOKEN = -4
_TOKEN_USER = 1
_OWNER_SYSTEM_ADMINISTRATORS = ("S-1-3-4", "S-1-5-18", "S-1-5-32-544")

_kernel, _user = ctypes.WinDLL("kernel32", use_last_error=True), ctypes.WinDLL("user32")
_kernel.OpenProcess.restype = _user.GetForegroundWindow.restype = c_void_p


def _user_sid() -> str:
    """A login name may be ambiguous, or need a domain controller to look it up."""
    security = ctypes.WinDLL("advapi32", use_last_error=True)
    user, text = ctypes.create_string_buffer(256), c_wchar_p()  # the buffer starts with a pointer to the SID
    if not (
        security.GetTokenInformation(c_void_p(_OWN_PROCESS_TOKEN), _TOKEN_USER, user, len(user), byref(c_ulong()))
        and security.ConvertSidToStringSidW(c_void_p.from_buffer(user), byref(text))
    ):
        raise ctypes.WinError(ctypes.get_last_error())
    try:
        return str(text.value)
    finally:
        _kernel.LocalFree(text)


class Windows(System):
    hang_up_signal = "SIGBREAK"

    def lock(self, descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def make_private(self, folder: Path) -> None:
        """A mode sets no access list on a file, and none on a new folder before Python 3.11.10 or 3.12.4."""
        import subprocess

        icacls = Path(os.environ["SYSTEMROOT"], "System32", "icacls.exe")
        # The user is named too, because a folder made with administrator rights has the administrators as owner.
        grants = [f"*{sid}:(OI)(CI)F" for sid in (_user_sid(), *_OWNER_SYSTEM_ADMINISTRATORS)]
        ended = subprocess.run(
            [icacls, folder, "/inheritance:r", "/grant:r", *grants],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
            creationflags=subprocess.CREATE_NO_WINDOW,
        )
        if ended.returncode:  # it exits with Windows's own error number
            raise ctypes.WinError(ended.returncode)

    def is_running(self, pid: int) -> bool:
        # os.kill(pid, 0) sends Ctrl+C here.
        handle = c_void_p(_kernel.OpenProcess(_SYNCHRONIZE, False, pid))
        if not handle:
            return ctypes.get_last_error() == _ACCESS_DENIED
        try:
            return bool(_kernel.WaitForSingleObject(handle, 0) == _WAIT_TIMEOUT)
        finally:
            _kernel.CloseHandle(handle)

    def refuse_to_start(self, reason: str) -> NoReturn:
        if sys.stderr is None:  # a windowed program has no console to say it in
            _user.MessageBoxW(None, reason, APP_NAME, _MB_ICONWARNING)
        sys.exit(reason if sys.stderr else 1)

    def allow_foreground(self) -> None:
        _user.AllowSetForegroundWindow(_ANY_PROCESS)

    def take_foreground(self, window: int) -> None:
        """DSH's page and a notification cannot grant it. A thread that shares the front window's input may take it."""
        if _user.SetForegroundWindow(c_void_p(window)):
            return
        front = c_void_p(_user.GetForegroundWindow())
        if not front or _user.IsHungAppWindow(front):  # sharing its input would hang this app too
            return
        threads = _user.GetWindowThreadProcessId(front, None), _kernel.GetCurrentThreadId()
        if _user.AttachThreadInput(*threads, True):
            _user.SetForegroundWindow(c_void_p(window))
            _user.AttachThreadInput(*threads, False)
