"""A private X desktop: a D-Bus bus, a window manager, a notification daemon, and a tray of either kind."""

import json
import os
import shlex
import subprocess
import sys
import time

from tests.support.sandbox import sandbox_environment
from tray import APP_NAME
from tray.demo.harness import wait_for
from tray.desktop.placement import Rect

ICON = 12, 12
_PANEL = """<?xml version="1.0" encoding="UTF-8"?>
<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="panels" type="array">
    <value type="int" value="1"/>
    <property name="panel-1" type="empty">
      <property name="position" type="string" value="p=6;x=0;y=0"/>
      <property name="length" type="uint" value="100"/>
      <property name="position-locked" type="bool" value="true"/>
      <property name="size" type="uint" value="26"/>
      <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
    </property>
  </property>
  <property name="plugins" type="empty"><property name="plugin-1" type="string" value="systray"/></property>
</channel>
"""


class Desktop:
    def __init__(self, folder, size="1280x800", notifications=True):
        self.folder = folder
        self.screen = Rect(0, 0, *map(int, size.split("x")))
        self.env = {name: value for name, value in os.environ.items() if name != "QT_QPA_PLATFORM"}
        self.env |= sandbox_environment(folder) | {
            "NO_AT_BRIDGE": "1",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/bus",
        }
        self._started = []
        try:
            self._open(size, notifications)
        except BaseException:
            self.close()
            raise

    def _open(self, size, notifications):
        self.x_server = self.spawn(
            "Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset", log="display"
        )
        number = wait_for(lambda: [line for line in self.output("display").splitlines() if line.isdigit()], "X")[0]
        self.env["DISPLAY"] = f":{number}"
        # With no service folders, nothing starts on this bus but what a test starts.
        config = self.folder / "bus.conf"
        services = "<standard_session_servicedirs/>" if notifications else ""
        config.write_text(
            f"<busconfig><type>session</type><listen>{self.env['DBUS_SESSION_BUS_ADDRESS']}</listen>{services}"
            '<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/>'
            '<allow own="*"/></policy></busconfig>'
        )
        self.spawn("dbus-daemon", "--nofork", f"--config-file={config}")
        wait_for((self.folder / "bus").exists, "the bus")
        # Openbox announces itself on the root window early, and can overlook a window that opens before it is ready.
        ready = self.folder / "openbox-ready"
        self.spawn("openbox", "--startup", shlex.join(["touch", str(ready)]))
        wait_for(ready.exists, "the window manager")
        ready.unlink()
        if notifications:
            # dunst offers a notification's buttons to a menu program. This one picks "Continue in a new session".
            (self.folder / "dunstrc").write_text("[global]\ndmenu = grep -m1 ^.Continue\n")
            self.spawn("dunst", "-config", self.folder / "dunstrc")
            self._wait_for_name("org.freedesktop.Notifications")

    def close(self):
        for process in reversed(self._started):
            self.stop(process)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def spawn(self, *command, log="desktop.log", env=None, cwd=None):
        with (self.folder / log).open("ab") as output:
            process = subprocess.Popen(
                list(map(str, command)),
                env=self.env | (env or {}),
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._started.append(process)
        return process

    def stop(self, process):
        process.terminate()
        try:
            return process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()
            return process.wait()

    def run(self, *command):
        return subprocess.run(list(map(str, command)), env=self.env, capture_output=True, text=True, timeout=30).stdout

    def output(self, log):
        return (self.folder / log).read_text(errors="replace")

    def start_tray(self, kind):
        if kind == "xembed":
            tray = self.spawn(
                "trayer", "--edge", "top", "--align", "left", "--widthtype", "pixel", "--width", "200", "--height", "24"
            )
            wait_for(lambda: self.run("xdotool", "search", "--onlyvisible", "--class", "trayer"), "trayer")
            return tray
        settings = self.folder / "config" / "xfce4" / "xfconf" / "xfce-perchannel-xml"
        settings.mkdir(parents=True, exist_ok=True)
        (settings / "xfce4-panel.xml").write_text(_PANEL)
        tray = self.spawn("xfce4-panel", "--disable-wm-check", "--sm-client-disable")
        self._wait_for_name("org.kde.StatusNotifierWatcher")
        return tray

    def start_app(self, *args, command=(sys.executable, "-m", "ui"), env=None, cwd=None):
        return self.spawn(*command, *args, log="app.log", env=env, cwd=cwd)

    def _wait_for_name(self, name):
        ask = "dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"
        wait_for(lambda: f'"{name}"' in self.run(*ask), name)

    def click(self, x, y, button=1):
        self.run("xdotool", "mousemove", x, y, "sleep", "0.1", "click", button)

    def double_click(self, x, y):
        self.run("xdotool", "mousemove", x, y, "sleep", "0.1", "click", "--repeat", 2, "--delay", 150, 1)

    def keys(self, *keys):
        self.run("xdotool", "key", "--delay", "40", *keys)

    def window(self, title=APP_NAME, min_width=200):
        """Where the visible window with this title is, or None."""
        for window_id in self.run("xdotool", "search", "--onlyvisible", "--name", f"^{title}$").split():
            facts = dict(
                line.strip().split(":", 1)
                for line in self.run("xwininfo", "-id", window_id).splitlines()
                if ":" in line
            )
            if int(facts.get("Width", 0)) >= min_width:
                return Rect(
                    *(
                        int(facts[name])
                        for name in ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height")
                    )
                )
        return None

    def raw_pixels(self, area):
        crop = f"{area.width}x{area.height}+{area.x}+{area.y}"
        command = ["import", "-silent", "-window", "root", "-crop", crop, "-depth", "8", "rgb:-"]
        return subprocess.run(command, env=self.env, capture_output=True, check=True).stdout

    def pixels(self, area):
        """Rows of (red, green, blue)."""
        raw = self.raw_pixels(area)
        flat = list(zip(raw[::3], raw[1::3], raw[2::3], strict=True))
        return [flat[start : start + area.width] for start in range(0, len(flat), area.width)]

    def icon_shows(self, colour):
        """Whether the first tray icon has a pixel of this colour, such as its plate's."""
        wanted = tuple(bytes.fromhex(colour.removeprefix("#")))
        return any(wanted in row for row in self.pixels(Rect(0, 0, 30, 26)))

    def open_popover(self):
        self.click(*ICON)
        wait_for(self.window, "the popover", 10)
        time.sleep(0.4)  # for its first paint
        return self.window()

    def screenshot(self, path, area=None):
        crop = ["-crop", f"{area.width}x{area.height}+{area.x}+{area.y}", "+repage"] if area else []
        self.run("import", "-silent", "-window", "root", *crop, path)

    def wait_for_notification(self):
        ask = "dunstctl", "count", "displayed"
        wait_for(lambda: self.run(*ask).strip() not in ("", "0"), "a notification")

    def press_button_in_notification(self):
        self.run("dunstctl", "context")

    def notifications(self):
        """Closes those on screen, and returns the heading and body of each that dunst has received, oldest first."""
        self.run("dunstctl", "close-all")
        received = json.loads(self.run("dunstctl", "history"))["data"][0]
        return [(each["summary"]["data"], each["body"]["data"]) for each in reversed(received)]
