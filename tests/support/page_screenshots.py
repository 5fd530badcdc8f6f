"""Retakes docs/images/page-*.png: the demo's page in Chromium, with the panel open once a summary is ready.

Run it after `./dev test` has set things up: `.venv/bin/python -m tests.support.page_screenshots`
"""

import os
import subprocess
import tempfile
from pathlib import Path

from tests.support.page import demo_page
from tests.support.sandbox import sandbox_environment
from tray.i18n import Translator

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def main(folder):
    os.environ.update(sandbox_environment(folder))
    for language in ("en", "zh"):
        shot = folder / f"page-{language}.png"
        with demo_page(folder / language, language) as (_, tab):
            tab.resize(1120, 680, scale=1.5)
            tab.wait_for_part("status", Translator(language)("page_pill.status.ready"), seconds=180)
            tab.open_panel()
            tab.screenshot(shot)
        subprocess.run(["convert", shot, "-strip", IMAGES / shot.name], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
