"""The menus that a right click on text opens."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QMenu

from tests.support.app import choose, running_app, until
from tray.labels.notes import Note
from ui.panels.notes import Notes

PATH = r"C:\Users\me\.dsh\compact-tray\policy.json"


def menu_of(widget):
    place = QPoint(2, 2)
    QApplication.sendEvent(widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, widget.mapToGlobal(place)))
    return until(lambda: next(filter(QMenu.isVisible, widget.findChildren(QMenu)), None), "the menu")


def test_a_windows_path_is_copied_from_a_note_as_it_is(qtbot):
    notes = Notes(print)
    qtbot.addWidget(notes)
    notes.show_notes([Note(f"Edit {PATH}")])
    text = notes.findChild(QLabel)
    text.setSelection(5, len(text.text()) - 5)
    choose(menu_of(text), "&Copy")
    assert QGuiApplication.clipboard().text() == PATH


def test_qts_own_menus_follow_the_language(home):
    def rows():
        return "".join(each.text() for each in field.createStandardContextMenu().actions())

    with running_app(home) as app:
        field = QLineEdit()
        for language, paste in (("zh", "粘贴"), ("en", "Paste")):
            app.controller.files.save_preferences(language=language)
            until(lambda: paste in rows(), paste, 10)  # noqa: B023
