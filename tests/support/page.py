"""DSH's own page in Chromium, and the pill in it."""

import json
from contextlib import closing, contextmanager

from tests.support.browser import Browser, Tab
from tests.support.rig import Rig
from tray.demo.environment import DemoEnvironment
from tray.demo.harness import wait_for
from tray.demo.page import new_listed_session, prepare_page, start_script
from tray.dsh import installer
from tray.i18n import Translator

PILL = ".compact-tray-pill"
_INPUT_BOX = "[data-composer-dock]"


class PageTab(Tab):
    def open(self, url, session_id=None):
        if session_id:
            self.send("Page.addScriptToEvaluateOnNewDocument", source=start_script(session_id))
        self.send("Page.navigate", url=url)
        self.wait_for_boot()

    def wait_for_boot(self):
        def booted():
            text = self.evaluate("document.body?.innerText ?? ''")
            assert "Failed to load plugins" not in text, text
            return self.query(_INPUT_BOX, "true")

        wait_for(booted, "DSH's page to boot", 120)

    def switch_to(self, title):
        rows = "[...document.querySelectorAll('[role=treeitem] *')]"
        row = f"{rows}.find(e => !e.children.length && e.textContent == {json.dumps(title)})"
        wait_for(lambda: self.evaluate(f"(e => (e?.click(), !!e))({row})"), f"{title} in the sidebar")

    def part(self, name, expression="e.textContent"):
        return self.query(f"{PILL} [data-part={name}]", expression)

    def wait_for_part(self, name, text):
        try:
            wait_for(lambda: self.part(name) == text)
        except TimeoutError:
            raise AssertionError(f"the pill's {name} is {self.part(name)!r}, not {text!r}") from None

    def press(self, name):
        self.click(f"{PILL} [data-part={name}]:enabled")


class PageRig(Rig):
    """A DSH with the bridge and the pill, and a browser. `workspace` is the folder's name in the sidebar."""

    def __init__(self, folder, workspace="Project", **options):
        super().__init__(folder, **options)
        self.workspace = workspace
        self.tabs = []
        self.browser = None

    def start(self):
        super().start()
        self.workspace_id = prepare_page(self.dsh, self.workspace)
        self.set_looks("en", "light")

    def listed_session(self, title, *prompts, model="deepseek-flash"):
        session_id = new_listed_session(self.dsh, self.workspace_id, title, model)
        for prompt in prompts:
            self.dsh.say(session_id, prompt)
        return session_id

    def set_looks(self, language, theme):
        self.dsh.call("settings/update", ns="locale", patch={"preference": language})
        self.dsh.call("settings/update", ns="ui-theme", patch={"preference": theme})

    def open_tab(self, session_id, **options):
        self.browser = self.browser or Browser(self.folder / "chromium")
        self.tabs.append(PageTab(self.browser, **options))
        self.tabs[-1].open(self.dsh.page_url, session_id)
        return self.tabs[-1]

    def close_tabs(self):
        while self.tabs:
            self.tabs.pop().close()

    def close(self):
        try:
            if self.browser:
                self.browser.close()
        finally:
            super().close()


@contextmanager
def running_page_rig(folder, **options):
    rig = PageRig(folder, **options)
    try:
        installer.connect(rig.home, page_pill=True)
        rig.start()
        yield rig
    finally:
        rig.close()


@contextmanager
def demo_page(folder, language):
    """The demo as `--demo` runs it, with its page open as its link opens it."""
    demo, ready, problems = DemoEnvironment(), [], []
    with closing(demo):
        demo.open(Translator(language), ready.append, problems.append)
        with closing(Browser(folder, language)) as browser:
            tab = PageTab(browser)
            wait_for(lambda: ready or problems, "the demo to start", 180)
            assert not problems
            tab.open(ready[0])
            yield demo, tab
        assert not problems
