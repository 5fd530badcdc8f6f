"""Shows what each template asks of the summariser."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar, QWidget

from tray.i18n import Translator
from tray.labels.summariser import shipped_prompts, template_text
from tray.settings.keys import rule_for
from tray.settings.policy import SummarySettings
from ui.widgets.basics import column
from ui.widgets.markdown import MarkdownView


class TemplateReader(QWidget):
    """Reading a template does not choose it."""

    def __init__(self, t: Translator) -> None:
        super().__init__()
        self._t, self._prompts, self._templates = t, shipped_prompts(), rule_for("summary.template").choices
        self._chosen, self._own_text = "", ""
        self.tabs, self.view = (
            QTabBar(drawBase=False, expanding=False, usesScrollButtons=False),
            MarkdownView(t("settings.read_templates")),
        )
        self.tabs.setAccessibleName(t("setting.summary.template"))
        for template in self._templates:
            self.tabs.addTab(t(f"choice.summary.template.{template}"))
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.currentChanged.connect(self._show_text)
        self.view.setFixedHeight(230)
        self.setLayout(column(self.tabs, self.view))

    def show_settings(self, summary: SummarySettings) -> None:
        self._own_text = summary.prompt
        if summary.template != self._chosen:
            self._chosen = summary.template
            self.tabs.setCurrentIndex(self._templates.index(summary.template))
        self._show_text()

    def _show_text(self) -> None:
        template = self._templates[self.tabs.currentIndex()]
        self.view.show_markdown(template_text(self._t, template, self._prompts, self._own_text))
