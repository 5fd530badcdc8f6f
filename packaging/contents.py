"""What goes into the bundle. The build's environment also holds tools and the demo's harness, which stay out."""

import sys
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from product import METADATA, PACKAGE_DATA, PROJECT

# Desktops often lack these. The others (glibc, libstdc++, GL, GLib, fontconfig, X11, Wayland, D-Bus) must be the
# user's own, to match their drivers and settings.
SYSTEM_LIBRARIES = [
    *(f"libxcb-{name}.so*" for name in ("cursor", "icccm", "image", "keysyms", "render-util", "util", "xkb")),
    *(f"lib{name}.so*" for name in ("xkbcommon", "xkbcommon-x11", "ssl", "crypto", "ffi", "mpdec")),
]
# A Python from outside Debian, such as conda-forge's, brings these, and its modules fail on the system's older ones.
_PYTHON_LIBRARIES = {"libssl", "libcrypto", "libffi", "libmpdec", "libexpat"}
# Imported only by code that the app never runs. Each would bring a library of its own.
_UNUSED_MODULES = [
    *("PySide6.QtNetwork", "tkinter", "sqlite3", "curses", "readline"),
    *("bz2", "lzma", "_bz2", "_lzma", "_uuid"),
]
_OWN_PACKAGES = {"tray", "ui", "resources"}


def dependencies() -> list[metadata.Distribution]:
    """Every distribution that the app needs on this system, directly or not."""
    found: dict[str, metadata.Distribution] = {}
    waiting = list(METADATA["dependencies"])
    while waiting:
        requirement = Requirement(waiting.pop())
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue
        distribution = metadata.distribution(requirement.name)
        if distribution.name not in found:
            found[distribution.name] = distribution
            waiting += distribution.requires or []
    return [found[name] for name in sorted(found, key=str.lower)]


def excluded_modules() -> list[str]:
    needed = {distribution.name for distribution in dependencies()}
    installed = metadata.packages_distributions()
    foreign = {module for module, owners in installed.items() if module.isidentifier() and needed.isdisjoint(owners)}
    return [*sorted(foreign - _OWN_PACKAGES), *_UNUSED_MODULES]


def resource_files() -> list[tuple[str, str]]:
    """The same files as the wheel has, each with its folder in the bundle."""
    files = (file for pattern in PACKAGE_DATA for file in (PROJECT / "resources").glob(pattern))
    return [(str(file), str(file.parent.relative_to(PROJECT))) for file in files]


def pythons_library(name: str) -> str | None:
    """The path of this Python's own copy of a library, where it has one."""
    file = Path(sys.base_prefix, "lib", name)
    return str(file) if name.partition(".")[0] in _PYTHON_LIBRARIES and file.exists() else None


def is_used(destination: str) -> bool:
    name = Path(destination).name
    if name.endswith(".qm"):
        return name == "qtbase_zh_CN.qm"
    # Software OpenGL, which widgets never load, and the C runtime and ICU that are part of Windows 10.
    return not any(fnmatch(name, each) for each in ("opengl32sw.dll", "api-ms-win-*", "ucrtbase.dll", "icu*.dll"))
