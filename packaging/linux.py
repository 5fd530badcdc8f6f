"""The tar.xz, and the .deb that puts the same folder in /opt."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

from product import CLI_NAME, NOTICES_NAME, PACKAGING, PUBLISHER, SUMMARY, release_file, size_of
from resources import ICONS
from tray import APP_ID, __version__

MAX_UNPACKED_MIB = 130
# What the bundle leaves to the system. Releases that renamed one with t64 still provide the old name.
_DEPENDS = (
    "libstdc++6, libgcc-s1, zlib1g, libzstd1, libexpat1, libdbus-1-3, libegl1, libgl1, libfontconfig1, "
    "libfreetype6, libglib2.0-0, libx11-6, libx11-xcb1, libxcb1, libxcb-randr0, libxcb-render0, libxcb-shape0, "
    "libxcb-shm0, libxcb-sync1, libxcb-xfixes0, libwayland-client0, libwayland-cursor0"
)


def wrap(bundle: Path) -> list[Path]:
    if (size := size_of(bundle) / 2**20) > MAX_UNPACKED_MIB:
        sys.exit(f"{bundle} takes {size:.1f} MiB, over the limit of {MAX_UNPACKED_MIB} MiB.")
    return [_tarball(bundle), _deb(bundle)]


def _tarball(bundle: Path) -> Path:
    file = release_file("linux", ".tar.xz")
    command = ["tar", "--create", "--use-compress-program=xz -T0", "--owner=0", "--group=0", "--numeric-owner"]
    subprocess.run([*command, f"--file={file}", bundle.name], cwd=bundle.parent, check=True)
    return file


def _control(root: Path) -> str:
    architecture = subprocess.run(["dpkg", "--print-architecture"], stdout=subprocess.PIPE, text=True, check=True)
    fields = {
        "Package": APP_ID,
        "Version": __version__,
        "Architecture": architecture.stdout.strip(),
        "Maintainer": PUBLISHER,
        "Installed-Size": size_of(root) // 1024,
        "Depends": f"libc6 (>= {platform.libc_ver()[1]}), {_DEPENDS}",
        "Section": "devel",
        "Priority": "optional",
        "Description": SUMMARY,
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items())


def _deb(bundle: Path) -> Path:
    root, file = bundle.with_name("deb"), release_file("linux", ".deb")
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(bundle, root / "opt" / APP_ID, symlinks=True)

    def place(path: str) -> Path:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        return root / path

    for name in (APP_ID, CLI_NAME):
        place(f"usr/bin/{name}").symlink_to(f"../../opt/{APP_ID}/{name}")
    shutil.copy(PACKAGING / f"{APP_ID}.desktop", place(f"usr/share/applications/{APP_ID}.desktop"))
    shutil.copy(ICONS / "app.png", place(f"usr/share/icons/hicolor/256x256/apps/{APP_ID}.png"))
    shutil.copy(bundle / NOTICES_NAME, place(f"usr/share/doc/{APP_ID}/copyright"))
    place("DEBIAN/control").write_text(_control(root), encoding="utf-8")
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)  # whatever the builder's umask
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, file], check=True)
    return file
