"""DSH's own page in Chromium, and the pill in it."""

import json
import math
import time
from contextlib import closing, contextmanager

import httpx

from tests.support.browser import Browser, Tab
from tests.support.rig import Rig
from tray.demo.environment import DemoEnvironment
from tray.demo.harness import wait_for
from tray.demo.page import new_listed_session, prepare_page, start_script
from tray.dsh import installer
from tray.i18n import Translator

PILL = ".compact-tray-pill"
INPUT_BOX = "[data-composer-card]"
WORK = ["read=1800+1500+1800,600,1700+1800+1200+3000"] * 4
POLLS = "performance.getEntriesByType('resource').filter(each => each.name.endsWith('/compactTray/pill')).length"
_DOUBLE_CLICK_SECONDS = 0.6
_LOSE_REQUEST = """{
  const real = window.fetch
  window.lost = false
  window.fetch = (url, options) => {
    const action = String(url).endsWith('compactTray/pill') && JSON.parse(options.body).action
    if (action !== ACTION) return real(url, options)
    Object.assign(window, {fetch: real, lost: true})
    return Promise.reject(new TypeError('Failed to fetch'))
  }
}"""


def selector_of(part):
    return f"{PILL} [data-part={part}]"


class PageTab(Tab):
    _pressed = ((0, 0), -math.inf)

    def open(self, url, session_id=None):
        if session_id:
            self.send("Page.addScriptToEvaluateOnNewDocument", source=start_script(session_id))
        self.send("Page.navigate", url=url)
        self.wait_for_boot()

    def wait_for_boot(self):
        def booted():
            text = self.evaluate("document.body?.innerText ?? ''")
            assert "Failed to load plugins" not in text, text
            return self.query(INPUT_BOX, "true")

        wait_for(booted, "DSH's page to boot", 120)

    def switch_to(self, title):
        rows = "[...document.querySelectorAll('[role=treeitem] *')]"
        row = f"{rows}.find(e => !e.children.length && e.textContent == {json.dumps(title)})"
        wait_for(lambda: self.evaluate(f"(e => (e?.click(), !!e))({row})"), f"{title} in the sidebar")
        wait_for(lambda: title in self.evaluate("document.title"), f"{title} on screen")

    def part(self, name, expression="e.textContent"):
        return self.query(selector_of(name), expression)

    def wait_for_part(self, name, text, seconds=60):
        try:
            wait_for(lambda: self.part(name) == text, seconds=seconds)
        except TimeoutError:
            raise AssertionError(f"the pill's {name} is {self.part(name)!r}, not {text!r}") from None

    def wait_for_words(self, name, words):
        """Returns the part's whole text, once it holds these words."""
        try:
            return wait_for(lambda: words in (text := self.part(name, "e.innerText") or "") and text)
        except TimeoutError:
            raise AssertionError(f"the pill's {name} is {self.part(name)!r}, without {words!r}") from None

    def press(self, name, within=PILL):
        """A click of its own: one that follows another at the same place waits until it is no double click."""
        selector = f"{within} [data-part={name}]:not([aria-disabled=true])"
        place, at = self._pressed
        if math.dist(place, self.point(selector).values()) < 20:
            time.sleep(max(0, at + _DOUBLE_CLICK_SECONDS - time.monotonic()))
        point = self.point(selector)
        self.click_at(point)
        self._pressed = (tuple(point.values()), time.monotonic())
        return point

    def tap(self, name):
        self.touch(self.point(selector_of(name)))

    def pause(self):
        """Long enough for the next key or tap not to count as a double click."""
        time.sleep(_DOUBLE_CLICK_SECONDS)

    def open_panel(self):
        wait_for(lambda: self.part("open", "e.title"), "the first answer")
        self.press("open")
        self.box(selector_of("panel"))

    def open_page(self, name):
        """Opens the panel, and the page behind one of its rows."""
        self.open_panel()
        self.press(f"row-{name}")
        self.box(selector_of("back"))

    def type_into(self, name, text):
        self.part(name, "e.focus()")
        self.type(text)

    def wait_until_still(self):
        """DSH animates its sidebar after a change of size."""

        def is_still():
            before = self.box(PILL)
            self.pause()
            return self.box(PILL) == before

        wait_for(is_still, "the page to settle")

    def wait_for_polls(self, count):
        self.evaluate("performance.clearResourceTimings()")
        wait_for(lambda: self.evaluate(POLLS) >= count, "the pill to poll")

    def focused_part(self):
        return self.evaluate("document.activeElement.closest('[data-part]')?.dataset.part")

    def keep_plugins(self):
        """The wheel's files seem new after each start, so DSH's page swaps all its plugins and goes blank."""
        self.send("Network.enable")
        self.send("Network.setBlockedURLs", urls=["*/plugins/events*"])

    def lose_next(self, action):
        """The next such request fails as it does when the network drops it. `window.lost` is true from then on."""
        self.evaluate(_LOSE_REQUEST.replace("ACTION", json.dumps(action)))


class PageRig(Rig):
    """A DSH with the bridge and the pill, and a browser. `workspace` is the folder's name in the sidebar."""

    def __init__(self, folder, workspace="Project", **options):
        super().__init__(folder, **options)
        self.workspace = workspace
        self.tabs = []
        self._shared_tab = None
        self.browser = None

    def start(self):
        super().start()
        self.dsh.port = httpx.URL(self.dsh.page_url).port  # so that an open page finds it after a restart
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

    def _new_tab(self, session_id, **options):
        self.browser = self.browser or Browser(self.folder / "chromium")
        tab = PageTab(self.browser, **options)
        tab.open(self.dsh.page_url, session_id)
        return tab

    def show(self, session_id):
        """Turns to a listed session in a tab that tests share, which spares each of them the boot of DSH's page."""
        if self._shared_tab is None:
            self._shared_tab = self._new_tab(session_id)
        else:
            self._shared_tab.switch_to(self.report(session_id)["title"])
        return self._shared_tab

    def open_tab(self, session_id, **options):
        """A tab for one test, which may resize it or break it."""
        if self._shared_tab:
            self._shared_tab.close()
            self._shared_tab = None
        self.tabs.append(self._new_tab(session_id, **options))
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
