"""One compaction: its summary, two lines of facts above it, and what can be done with it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from tray.advice.adviser import Adviser
from tray.advice.compaction_costs import cost_sentence
from tray.bridge.wire import Compaction
from tray.controller import Controller
from tray.i18n import Message, Translator, message
from tray.labels.checkpoint import readable
from tray.labels.history import Entry, correct_action, facts_of, is_in_dsh, why_no_checkpoint
from tray.labels.intents import Action, Intent
from tray.labels.session_names import SessionNames
from tray.problems import Problem
from ui.widgets.actions import Emit, changing_button
from ui.widgets.basics import STRETCH, ElidedLabel, button, column, label, plain_tooltip, row
from ui.widgets.markdown import MarkdownView
from ui.window import Loader


class EntryDetail(QWidget):
    browse_asked = Signal(Compaction)

    def __init__(self, t: Translator, controller: Controller, emit: Emit) -> None:
        super().__init__()
        self._t, self._controller = t, controller
        self._entry: Entry | None = None
        self._text = ""
        self._names = SessionNames(controller.snapshot, {})
        self._loader: Loader[str] = Loader(self, controller, self._show_text)
        self._adviser = Adviser(controller, self._show_cost)
        self.facts, self.cost = label(role="muted", wrap=True), ElidedLabel("muted")
        self.checkpoint = MarkdownView(t("name.checkpoint"))
        self.reason = label(role="muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.reason.setMinimumWidth(1)
        self.checkpoint.setLayout(row(self.reason, margins=(40, 10)))
        self.browse = button(t("action.browse_removed"), "link", lambda: self.browse_asked.emit(self._entry))
        self.correct, self.restore = changing_button("link", emit), changing_button("link", emit)
        self.correct.setToolTip(plain_tooltip(t("history.correct_explained")))
        self.restore.setToolTip(plain_tooltip(t("undo.explain")))
        self.copy = button(t("action.copy_checkpoint"), "link", self._copy)
        footer = row(self.correct, self.browse, STRETCH, self.copy, self.restore, spacing=18)
        layout = column(column(self.facts, self.cost, spacing=0), self.checkpoint, footer, spacing=4)
        layout.setStretchFactor(self.checkpoint, 1)
        self.setLayout(layout)

    def show_entry(self, names: SessionNames, entry: Entry) -> None:
        t, snapshot = self._t, names.snapshot
        self._names, self._entry = names, entry
        self.facts.setText(facts_of(t, entry))
        self._show_cost()
        in_dsh = is_in_dsh(snapshot, entry)
        self.browse.setEnabled(in_dsh)
        self.restore.show_action(Action(t("action.undo"), Intent.UNDO if in_dsh else None, entry))
        self.correct.show_action(correct_action(snapshot, entry))
        if reason := why_no_checkpoint(snapshot, entry):
            self._loader.forget()
            self._show_text(reason)
        elif isinstance(entry, Compaction):
            key = entry, snapshot.session(entry.session_id) is None
            if self._loader.want(key, lambda: self._checkpoint_of(entry)):
                self._show_text(message("history.loading"))

    def _show_cost(self) -> None:
        """The figures come from the same estimate as those of the page on cost and advice."""
        if isValid(self) and self._entry:
            estimate = self._adviser.estimate(self._names.session(self._entry.session_id))
            is_loading = estimate is None and self._adviser.problem is None
            sentence = "" if is_loading else cost_sentence(self._t, self._entry, estimate, self._names.snapshot.prices)
            self.cost.setText(sentence)
            self.cost.setToolTip(plain_tooltip(sentence))

    async def _checkpoint_of(self, record: Compaction) -> str:
        try:
            text = await self._controller.queries.checkpoint(record)
        except Problem as problem:
            raise Problem("history.unreadable", cause=problem.message) from problem
        if not text:
            raise Problem("history.no_checkpoint")
        return text

    def _show_text(self, answer: str | Message) -> None:
        """Shows the checkpoint, or why there is none."""
        self._text = answer if isinstance(answer, str) else ""
        self.checkpoint.show_markdown(readable(self._text))
        self.reason.setText(self._t(answer) if isinstance(answer, Message) else "")
        self.reason.setVisible(isinstance(answer, Message))
        self.copy.setEnabled(isinstance(answer, str))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._text)
