"""The licence notices of everything in a bundle, as one text."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from contents import dependencies, pythons_library
from product import PACKAGING, PROJECT
from tray import APP_NAME, __version__

Notice = tuple[str, str]
"""A heading and its text."""

_KEPT = PACKAGING / "licences"
# Their wheels carry no licence file.
_QT_DISTRIBUTIONS = {"PySide6_Essentials", "shiboken6"}
_QT = """\
Copyright (C) The Qt Company Ltd. and other contributors.

This app uses Qt, PySide6 and Shiboken6 under the GNU Lesser General Public License, version 3, which follows with
the GNU General Public License that it extends. They are separate libraries, built from unchanged source, in the
PySide6 and shiboken6 folders of this package. You may replace them with other builds.

Source: https://download.qt.io/official_releases/qt/ and https://download.qt.io/official_releases/QtForPython/
Code by others inside Qt, with its notices: https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def _read(*files: Path) -> str:
    return "\n\n".join(file.read_text(encoding="utf-8", errors="replace") for file in files)


def _kept(*names: str) -> str:
    return _read(*(_KEPT / f"{name}.txt" for name in names))


def _found(heading: str, files: list[Path]) -> Notice:
    if not files:
        sys.exit(f"Found no licence file for {heading}, so it cannot be shipped.")
    return heading, _read(*files)


def _of_distribution(distribution: metadata.Distribution) -> Notice:
    files = [
        Path(str(file.locate()))
        for file in distribution.files or []
        if file.parts[0].endswith(".dist-info") and re.match("LICEN[CS]E|COPYING|NOTICE", file.name.upper())
    ]
    return _found(f"{distribution.name} {distribution.version}", files)


def _of_python() -> Notice:
    folders = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    files = [file for folder in folders for file in folder.glob("LICENSE*.txt")]
    return _found(f"Python {sysconfig.get_python_version()}", files)


def _of_linux_libraries(bundle: Path) -> Iterator[Notice]:
    # The links lead into Qt's folders.
    names = {file.name for file in (bundle / "_internal").glob("lib*.so*") if not file.is_symlink()}
    names = {name for name in names if not name.startswith(("libpython", "libssl.", "libcrypto."))}
    from_python = set(filter(pythons_library, names))
    for library in sorted(name.split(".")[0] for name in from_python):
        yield _found(library, list(_KEPT.glob(f"{library}.txt")))
    search = ["dpkg-query", "--search", *(f"*/{name}" for name in names - from_python)]
    owners = subprocess.run(search, stdout=subprocess.PIPE, text=True, check=True).stdout
    for package in sorted({line.split(":")[0] for line in owners.splitlines()}):
        yield _found(package, list(Path("/usr/share/doc", package).glob("copyright")))


def _notices(bundle: Path) -> Iterator[Notice]:
    yield f"{APP_NAME} {__version__}", _read(PROJECT / "LICENSE")
    yield f"Qt, PySide6 and Shiboken6 {metadata.version('shiboken6')}", f"{_QT}\n{_kept('LGPL-3.0', 'GPL-3.0')}"
    yield _of_python()
    yield "OpenSSL (libssl, libcrypto)", f"Copyright (c) The OpenSSL Project Authors.\n{_kept('Apache-2.0')}"
    yield _of_distribution(metadata.distribution("pyinstaller"))  # its bootloader starts both commands
    yield from (_of_distribution(each) for each in dependencies() if each.name not in _QT_DISTRIBUTIONS)
    if sys.platform == "linux":
        yield "ICU", _kept("ICU")
        yield from _of_linux_libraries(bundle)


def notices_for(bundle: Path) -> str:
    rule = "=" * 79
    return "\n".join(f"{rule}\n{heading}\n{rule}\n\n{text.strip()}\n" for heading, text in _notices(bundle))
