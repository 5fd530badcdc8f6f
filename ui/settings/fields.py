"""A text box that saves on focus loss, and an ordered list of models."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QFocusEvent, QHideEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from tray.i18n import Translator
from ui.widgets.basics import ElidedLabel, box, button, column, refill, row
from ui.widgets.choice import Choice


class TextField(QPlainTextEdit):
    committed = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setFixedHeight(84)
        self._invalid = False

    @property
    def unsaved(self) -> bool:
        return self.document().isModified() or self._invalid

    def show_value(self, text: str) -> None:
        if not self.unsaved and text != self.toPlainText():
            self.setPlainText(text)

    def mark_invalid(self, invalid: bool) -> None:
        self._invalid = invalid

    def _commit(self) -> None:
        if self.document().isModified():
            self.document().setModified(False)
            self.committed.emit(self.toPlainText())

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._commit()
        super().focusOutEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._commit()


class ModelList(QWidget):
    """Its `adder` is laid out by the owner, beside the setting's name."""

    committed = Signal(str)
    test_requested = Signal(str)

    def __init__(self, t: Translator, name: str) -> None:
        super().__init__()
        self._t = t
        self._models: Sequence[str] = ()
        self._names: list[str] = []
        self.adder = Choice(name)
        self.adder.activated.connect(lambda: self._commit([*self._models, self.adder.currentData()]))
        self._column = column(spacing=2)
        self.setLayout(self._column)

    def show_models(self, models: Sequence[str], options: dict[str, str]) -> None:
        others = {key: name for key, name in options.items() if key and key not in models}
        self.adder.show_options({"": self._t("settings.add_model"), **others}, "")
        self.adder.setEnabled(bool(others))
        names = [options.get(key, key) for key in models]
        if (models, names) != (self._models, self._names):
            self._models, self._names = models, names
            refill(self._column, [self._line(index) for index in range(len(models))])
        self.setVisible(bool(models))

    def _line(self, index: int) -> QWidget:
        model, name = self._models[index], ElidedLabel()
        name.setText(f"{index + 1}.  {self._names[index]}")
        test = button(self._t("action.test_summariser"), "link", lambda: self.test_requested.emit(model))
        others = [each for each in self._models if each != model]
        layout = row(name, test, button(self._t("action.remove"), "link", lambda: self._commit(others)), spacing=12)
        layout.setStretch(0, 1)
        return box("plain", layout)

    def _commit(self, models: Sequence[str]) -> None:
        self.committed.emit(",".join(models))
