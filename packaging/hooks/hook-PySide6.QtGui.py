"""Stands in for PyInstaller's hook, whose full set of plugins would drag in Qt Quick, QML and PDF."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_PLUGINS = {
    *("qwindows", "qcocoa", "qxcb", "qoffscreen"),
    *("qwayland", "xdg-shell", "adwaita", "bradient"),
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),
    *("qgtk3", "qxdgdesktopportal"),  # the desktop's dark mode and its folder dialog
}

hiddenimports, _plugins, datas = add_qt6_dependencies(__file__)
binaries = [(source, folder) for source, folder in _plugins if Path(source).stem.removeprefix("lib") in _PLUGINS]
