"""The page that lists and clears what projects, models and sessions have of their own."""

import asyncio

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tray.i18n import message
from tray.labels.overrides import Override, OverrideGroup, override_groups
from tray.settings.projects import has_gone
from tray.state import Snapshot
from ui.settings.page import SettingsPage
from ui.settings.rows import card
from ui.widgets.actions import action_button
from ui.widgets.basics import STRETCH, ElidedLabel, Item, box, button, column, label, refill, row
from ui.window import fetch

_CLOSED_AT_FIRST, _CLOSED_MORE = 5, 50


def _elided(text: str, role: str, cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> ElidedLabel:
    widget = ElidedLabel(role, cut)
    widget.setText(text)
    return widget


class OverridesPage(SettingsPage):
    name = "overrides"

    def parts(self) -> list[Item]:
        t = self.t
        self._most_closed = _CLOSED_AT_FIRST
        self._projects: list[str] = []
        self._gone: set[str] = set()
        self._shown: object = None
        self._cards = column(spacing=12)
        self._none = label(t("settings.no_overrides"), "muted", wrap=True)
        self.more = button("", "link", self._show_more)
        self.clear_closed = button(t("action.clear_closed"), "link", self._confirm_clearing)
        order = label(t("overrides.order"), "muted", wrap=True)
        return [self.heading(self.clear_closed), order, self.notes, self._none, self._cards, row(self.more, STRETCH)]

    def on_enter(self) -> None:
        """A drive that is offline can take long to answer."""
        projects = self._projects = self.controller.snapshot.policy.owners("project")
        fetch(self, self.controller, asyncio.to_thread(lambda: set(filter(has_gone, projects))), self._take_gone)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        if snapshot.policy.owners("project") != self._projects:
            self.on_enter()
        groups, left_out = override_groups(snapshot, self._most_closed)
        if (groups, self._gone) != self._shown:
            self._shown = groups, self._gone
            refill(self._cards, [self._card(group) for group in groups])
        self._none.setVisible(not groups)
        self.more.setText(self.t("settings.more_overrides", count=left_out))
        self.more.setVisible(left_out > 0)
        self.clear_closed.setVisible(bool(snapshot.closed_ids))

    def _card(self, group: OverrideGroup) -> QWidget:
        heading: list[Item] = [_elided(group.title, "heading")]
        if group.target.scope == "project":
            heading.append(_elided(group.target.key, "muted", Qt.TextElideMode.ElideMiddle))
            if group.target.key in self._gone:
                heading.append(label(self.t("overrides.gone"), "warning", wrap=True))
        lines = column(*(self._line(group, each) for each in group.overrides), spacing=4)
        return card(box("plain", column(*heading, spacing=1)), box("plain", lines))

    def _line(self, group: OverrideGroup, override: Override) -> Item:
        t, emit = self.t, self.emit_intent
        title = t("overrides.clear_text", name=override.name)
        clear = action_button(
            override.clear,
            "link",
            lambda *asked: (
                self.confirm(title, t("overrides.text_is_lost"), t("action.clear"), lambda: emit(*asked))
                if override.is_text
                else emit(*asked)
            ),
        )
        clear.setAccessibleName(f"{override.clear.label}: {group.title}, {override.name}")
        name = _elided(override.name, "body")
        name.setFixedWidth(280)
        line = row(name, _elided(override.value, "muted"), clear, spacing=12)
        line.setStretch(1, 1)
        return line

    def _take_gone(self, gone: set[str] | None) -> None:
        self._gone = gone or set()
        self.show_snapshot(self.controller.snapshot)

    def _show_more(self) -> None:
        self._most_closed += _CLOSED_MORE
        self.show_snapshot(self.controller.snapshot)

    def _confirm_clearing(self) -> None:
        t, controller = self.t, self.controller

        async def clear() -> None:
            count = await controller.settings.clear_closed_sessions()
            controller.set_notice(message("closed.cleared", count=count), "good")

        title = t("closed.title", count=len(controller.snapshot.closed_ids))
        self.confirm(title, t("closed.question"), t("action.clear"), lambda: controller.tasks.start(clear()))
