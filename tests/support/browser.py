"""A headless Chromium that can reach only loopback, driven through the DevTools protocol."""

import base64
import itertools
import json
import os
import shutil
import subprocess
import sys

import websocket

from tray.demo.harness import wait_for

_NAMED = os.environ.get("DSH_COMPACT_BROWSER")
# Chrome comes first: on Ubuntu, `chromium` is a snap, or a copy whose sandbox the system does not allow.
_NAMES = [_NAMED] if _NAMED else ["google-chrome", "chromium", "chromium-browser"]
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)
MAY_SKIP = CHROMIUM is None and not _NAMED and sys.platform != "linux"
_FLAGS = [
    "--headless=new",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-port=0",
]
_KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "ArrowLeft": 37, "ArrowRight": 39}
_SHIFT = 8


class Browser:
    def __init__(self, folder, language="en"):
        assert CHROMIUM, f"these tests need {' or '.join(_NAMES)} on PATH"
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses to run as root
        profile = [f"--user-data-dir={folder}", f"--accept-lang={language}"]
        command = [CHROMIUM, *_FLAGS, *["--no-sandbox"] * as_root, *profile, "about:blank"]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self._ids = itertools.count(1)
        file = folder / "DevToolsActivePort"
        try:
            wait_for(lambda: file.exists() and len(file.read_text().split()) == 2, "Chromium to listen")
            port, path = file.read_text().split()
            self._socket = websocket.create_connection(
                f"ws://127.0.0.1:{port}{path}", suppress_origin=True, http_no_proxy=["127.0.0.1"], timeout=90
            )
        except BaseException:
            self._process.kill()
            self._process.wait()
            raise

    def send(self, method, session=None, /, **params):
        call = {"id": next(self._ids), "method": method, "params": params}
        self._socket.send(json.dumps(call | ({"sessionId": session} if session else {})))
        while (reply := json.loads(self._socket.recv())).get("id") != call["id"]:
            pass
        assert "error" not in reply, f"{method}: {reply['error']}"
        return reply["result"]

    def close(self):
        try:
            self._socket.send(json.dumps({"id": 0, "method": "Browser.close"}))
            self._process.wait(30)
        finally:
            self._socket.shutdown()
            self._process.kill()
            self._process.wait()


class Tab:
    """Opens in front, which hides the window's other tabs."""

    def __init__(self, browser, *, new_window=False):
        self._browser = browser
        self._target = browser.send("Target.createTarget", url="about:blank", newWindow=new_window)["targetId"]
        self._session = browser.send("Target.attachToTarget", targetId=self._target, flatten=True)["sessionId"]
        self.send("Page.enable")
        self.resize(1200, 750)

    def send(self, method, **params):
        return self._browser.send(method, self._session, **params)

    def resize(self, width, height, scale=1, *, phone=False):
        self.send(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale, mobile=phone
        )
        self.send("Emulation.setTouchEmulationEnabled", enabled=phone)

    def evaluate(self, script):
        answer = self.send("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer["result"]
        return answer["result"].get("value")

    def query(self, selector, expression):
        """The expression's value for the first match, which it knows as `e`. None if nothing matches."""
        return self.evaluate(f"(e => e && {expression})(document.querySelector({json.dumps(selector)}))")

    def box(self, selector):
        return wait_for(lambda: self.query(selector, "e.getBoundingClientRect().toJSON()"), selector)

    def point(self, selector, across=0.5):
        box = self.box(selector)
        return {"x": box["x"] + box["width"] * across, "y": box["y"] + box["height"] / 2}

    def mouse(self, kind, point, count=1):
        self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=count, **point)

    def click(self, selector):
        """With the mouse, so that a covered or disabled control gets nothing."""
        self.click_at(self.point(selector))

    def click_at(self, point, count=1):
        """A `count` of 2 is the second click of a double click."""
        for kind in ("mousePressed", "mouseReleased"):
            self.mouse(kind, point, count)

    def touch(self, start, *moves):
        """A finger goes down at `start`, passes each of `moves`, and is lifted. With no move that is a tap."""
        self.send("Input.dispatchTouchEvent", type="touchStart", touchPoints=[start])
        for point in moves:
            self.send("Input.dispatchTouchEvent", type="touchMove", touchPoints=[point])
        self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def key(self, name, *, shift=False):
        key = {"key": name, "windowsVirtualKeyCode": _KEY_CODES[name], "modifiers": _SHIFT * shift}
        self.send("Input.dispatchKeyEvent", type="keyDown", text={"Enter": "\r", " ": " "}.get(name, ""), **key)
        self.send("Input.dispatchKeyEvent", type="keyUp", **key)

    def type(self, text):
        self.send("Input.insertText", text=text)

    def activate(self):
        self._browser.send("Target.activateTarget", targetId=self._target)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))

    def close(self):
        self._browser.send("Target.closeTarget", targetId=self._target)
