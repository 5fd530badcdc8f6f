"""One folder with both commands, which share their libraries. package.py runs this."""

import sys

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files

import contents
import macos
import windows
from product import CLI_NAME, PACKAGING, PROJECT
from tray import APP_ID, APP_NAME, __version__
from tray.desktop.autostart.macos import LABEL

STRIP = sys.platform == "linux"

analysis = Analysis(
    [str(PACKAGING / "entry" / "start_app.py"), str(PACKAGING / "entry" / "start_cli.py")],
    pathex=[str(PROJECT)],
    hookspath=[str(PACKAGING / "hooks")],
    datas=[*contents.resource_files(), *collect_data_files("desktop_notifier", includes=["resources/*.png"])],
    hiddenimports=["desktop_notifier.resources"],
    excludes=contents.excluded_modules(),
)
if sys.platform == "linux":
    # Of two copies, PyInstaller takes the first that it meets, which is the system's where Qt needs it too.
    analysis.binaries = [(name, contents.pythons_library(name) or path, kind) for name, path, kind in analysis.binaries]
    analysis.exclude_system_libraries(contents.SYSTEM_LIBRARIES)
modules = PYZ(analysis.pure)


def command(name: str, *, without: tuple[str, ...], console: bool) -> EXE:
    scripts = [script for script in analysis.scripts if script[0] not in without]
    details = {"icon": str(windows.ICON), "version": windows.version_resource(name)} if sys.platform == "win32" else {}
    return EXE(modules, scripts, name=name, console=console, exclude_binaries=True, upx=False, **details)


folder = COLLECT(
    command(APP_ID, without=("start_cli",), console=False),
    command(CLI_NAME, without=("start_app", "pyi_rth_pyside6"), console=True),  # that hook loads Qt
    [entry for entry in (*analysis.binaries, *analysis.datas) if contents.is_used(entry[0])],
    name=APP_ID,
    strip=STRIP,
    upx=False,
)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=f"{APP_NAME}.app",
        icon=str(macos.ICON),
        bundle_identifier=LABEL,
        version=__version__,
        info_plist=macos.INFO,
    )
