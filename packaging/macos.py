"""The .dmg, which holds the ad-hoc signed .app that PyInstaller puts beside the bundle."""

import shutil
import subprocess
from pathlib import Path

from product import NOTICES_NAME, release_file
from resources import ICONS
from tray import APP_ID, APP_NAME, __version__

ICON = ICONS / "app.icns"
INFO = {
    "CFBundleExecutable": APP_ID,
    "CFBundleVersion": __version__,
    "CFBundleLocalizations": ["en", "zh-Hans"],  # macOS tells an app only of the languages that it declares
    "LSMinimumSystemVersion": "14.4",  # as Qt's libraries declare
    "LSUIElement": True,
    "LSBackgroundOnly": False,  # PyInstaller sets it for the console command, and no window could then take the keys
    "NSHighResolutionCapable": True,
}


def wrap(bundle: Path) -> list[Path]:
    volume, file = bundle.with_name("volume"), release_file("macos", ".dmg")
    shutil.rmtree(volume, ignore_errors=True)
    app = volume / f"{APP_NAME}.app"
    shutil.copytree(bundle.with_name(app.name), app, symlinks=True)
    shutil.copy(bundle / NOTICES_NAME, app / "Contents" / "Resources")
    (volume / "Applications").symlink_to("/Applications")
    # Last, since the signature seals the resources. macOS shows no notification from an unsigned app.
    subprocess.run(["codesign", "--force", "--deep", "--sign", "-", app], check=True)
    subprocess.run(["codesign", "--verify", "--deep", "--strict", app], check=True)
    subprocess.run(
        ["hdiutil", "create", "-ov", "-format", "UDZO", "-volname", APP_NAME, "-srcfolder", volume, file], check=True
    )
    return [file]
