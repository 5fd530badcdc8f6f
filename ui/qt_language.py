"""The language of Qt's own words, as in a text field's menu and the folder dialog."""

from functools import cache

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QTranslator

_installed: list[QTranslator] = []


@cache
def _chinese() -> QTranslator:
    translator = QTranslator()
    translator.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
    return translator


def apply_language(language: str) -> None:
    if language == "zh" and not _installed:
        _installed.append(_chinese())
        QCoreApplication.installTranslator(_chinese())
    elif language != "zh" and _installed:
        QCoreApplication.removeTranslator(_installed.pop())
