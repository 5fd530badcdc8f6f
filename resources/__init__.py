"""Data that ships with the app: the bridge, its prompt templates, the page's pill, the translations and the icon."""

from pathlib import Path

ROOT = Path(__file__).parent
BRIDGE = ROOT / "bridge"
PAGE = ROOT / "page"
LOCALES = ROOT / "locales"
ICONS = ROOT / "icons"
STYLE = ROOT / "style.qss"
