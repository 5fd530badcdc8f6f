"""The zip and the per-user installer."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from product import CLI_NAME, PACKAGING, PUBLISHER, release_file, size_of
from resources import ICONS
from tray import APP_ID, APP_NAME, __version__

ICON = ICONS / "app.ico"
_NUMBERS = (*map(int, re.findall(r"\d+", __version__)[:3]), 0)


def version_resource(command: str) -> object:
    """What Explorer and Task Manager show of a program."""
    from PyInstaller.utils.win32 import versioninfo as info

    texts = {
        "CompanyName": PUBLISHER,
        "FileDescription": APP_NAME if command == APP_ID else f"{APP_NAME} command line",
        "FileVersion": __version__,
        "OriginalFilename": f"{command}.exe",
        "ProductName": APP_NAME,
        "ProductVersion": __version__,
    }
    english_in_utf16 = [0x0409, 0x04B0]
    table = info.StringTable("040904B0", [info.StringStruct(name, text) for name, text in texts.items()])
    return info.VSVersionInfo(
        info.FixedFileInfo(filevers=_NUMBERS, prodvers=_NUMBERS),
        [info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", english_in_utf16)])],
    )


def wrap(bundle: Path) -> list[Path]:
    archive = shutil.make_archive(str(release_file("windows", "")), "zip", bundle.parent, bundle.name)
    return [Path(archive), _installer(bundle)]


def _installer(bundle: Path) -> Path:
    # NSIS does not add itself to PATH on Windows.
    makensis = shutil.which("makensis") or shutil.which(r"C:\Program Files (x86)\NSIS\makensis.exe")
    if not makensis:
        sys.exit("The installer needs NSIS 3, and makensis is not on PATH. On Windows: winget install NSIS.NSIS")
    file = release_file("windows", "-setup.exe")
    values = {
        "NAME": APP_NAME,
        "ID": APP_ID,
        "CLI": CLI_NAME,
        "VERSION": __version__,
        "FOUR_NUMBERS": ".".join(map(str, _NUMBERS)),
        "PUBLISHER": PUBLISHER,
        "KIB": size_of(bundle) // 1024,
        "BUNDLE": bundle,
        "ICON": ICON,
        "OUTPUT": file,
    }
    defines = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run([makensis, "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defines, PACKAGING / "installer.nsi"], check=True)
    return file
