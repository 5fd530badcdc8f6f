"""Builds this system's packages into dist/: first the bundle, then the files that carry it."""

import argparse
import shutil
import subprocess
import sys

import linux
import macos
import windows
from notices import notices_for
from product import DIST, NOTICES_NAME, PACKAGING, THIS_SYSTEM, build_folder, bundle_folder, size_of

_WRAPPERS = {"linux": linux.wrap, "macos": macos.wrap, "windows": windows.wrap}


def build_bundle() -> None:
    import PyInstaller.__main__

    folder, bundle = build_folder(THIS_SYSTEM), bundle_folder(THIS_SYSTEM)
    if folder.exists():
        shutil.rmtree(folder)
    places = ["--distpath", str(folder), "--workpath", str(folder / "work")]
    PyInstaller.__main__.run([*places, "--log-level", "WARN", str(PACKAGING / "app.spec")])
    (bundle / NOTICES_NAME).write_text(notices_for(bundle), encoding="utf-8")


def wrap_bundle(system: str) -> None:
    bundle = bundle_folder(system)
    if not (bundle / NOTICES_NAME).is_file():
        sys.exit(f"There is no finished bundle in {bundle}. Build it on {system} with --bundle-only.")
    print(f"{size_of(bundle) / 2**20:6.1f} MiB  unpacked")
    DIST.mkdir(exist_ok=True)
    for file in _WRAPPERS[system](bundle):
        print(f"{file.stat().st_size / 2**20:6.1f} MiB  {file.relative_to(DIST.parent)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_mutually_exclusive_group()
    steps.add_argument("--bundle-only", action="store_true", help="stop once the bundle is in build/")
    steps.add_argument("--wrap", choices=_WRAPPERS, help="start from the bundle in build/, such as one built in Wine")
    options = parser.parse_args()
    if THIS_SYSTEM not in _WRAPPERS:
        sys.exit(f"There are no packages for {THIS_SYSTEM}. Install the app with pip.")
    try:
        if not options.wrap:
            build_bundle()
        if not options.bundle_only:
            wrap_bundle(options.wrap or THIS_SYSTEM)
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"Packaging failed: {error}")


if __name__ == "__main__":
    main()
