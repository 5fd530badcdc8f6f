"""A headless Chromium that can reach only loopback, driven through the DevTools protocol."""

import base64
import itertools
import json
import os
import shutil
import subprocess

import websocket

from tray.demo.harness import wait_for

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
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


class Browser:
    def __init__(self, folder, language="en"):
        assert CHROMIUM, "these tests need chromium or google-chrome on PATH"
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

    def resize(self, width, height, scale=1):
        self.send(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale, mobile=False
        )

    def evaluate(self, script):
        answer = self.send("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer["result"]
        return answer["result"].get("value")

    def query(self, selector, expression):
        """The expression's value for the first match, which it knows as `e`. None if nothing matches."""
        return self.evaluate(f"(e => e && {expression})(document.querySelector({json.dumps(selector)}))")

    def click(self, selector):
        """With the mouse, so that a covered or disabled control gets nothing."""
        box = wait_for(lambda: self.query(selector, "e.getBoundingClientRect().toJSON()"), selector)
        middle = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **middle)

    def activate(self):
        self._browser.send("Target.activateTarget", targetId=self._target)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))

    def close(self):
        self._browser.send("Target.closeTarget", targetId=self._target)
