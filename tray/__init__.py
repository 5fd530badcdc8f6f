"""DSH Compact Tray without Qt: state, rules, files, the bridge client and the command line."""

__version__ = "0.4.0"

APP_NAME = "DSH Compact Tray"
APP_ID = "dsh-compact-tray"
