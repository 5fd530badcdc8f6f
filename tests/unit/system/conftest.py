"""desktop-notifier's own macOS and Windows back ends, on stand-ins for the system libraries that they call."""

import importlib
import platform
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock
from xml.etree import ElementTree

import pytest

from tray.system.base import System


class NSObject:
    alloc = classmethod(lambda cls: cls())

    def init(self):
        return self


class NSSet(NSObject, tuple):
    def allObjects(self):
        return self

    def setByAddingObject(self, item):
        return NSSet((*self, item))


def _record(identifier, **fields):
    return SimpleNamespace(identifier=identifier, **fields)


class MacCentre:
    """UNUserNotificationCenter. `allowed` is None until the user has answered the prompt."""

    def __init__(self):
        self.allowed, self.app_is_active, self.shown, self._prompts = True, False, [], []

    def answer_prompt(self, allowed):
        self.allowed = allowed
        for handler in self._prompts:
            handler(allowed, None)

    def press(self, request):
        (category,) = (each for each in self._categories if each.identifier == request.content.categoryIdentifier)
        self._respond(request, category.actions[0].identifier)

    def click(self, request):
        self._respond(request, "com.apple.UNNotificationDefaultActionIdentifier")

    def _respond(self, request, action):
        response = SimpleNamespace(notification=SimpleNamespace(request=request), actionIdentifier=action)
        self.delegate.userNotificationCenter_didReceiveNotificationResponse_withCompletionHandler_(
            self, response, lambda: None
        )

    def requestAuthorizationWithOptions(self, _, completionHandler):
        self._prompts.append(completionHandler) if self.allowed is None else completionHandler(self.allowed, None)

    def setNotificationCategories(self, categories):
        self._categories = categories

    def getNotificationCategoriesWithCompletionHandler(self, handler):
        handler(self._categories)

    def addNotificationRequest(self, request, withCompletionHandler):
        banner = 1 << 4
        options = [0 if self.app_is_active else banner]
        ask = getattr(self.delegate, "userNotificationCenter_willPresentNotification_withCompletionHandler_", None)
        if self.app_is_active and ask:
            ask(self, request, options.append)
        if self.allowed and options[-1] & banner:
            self.shown.append(request)
        withCompletionHandler(None if self.allowed else SimpleNamespace(domain="UN", code=1, localizedDescription=""))


class Toast:
    def __init__(self, document):
        self.xml = ElementTree.fromstring(document.load_xml.call_args.args[0])

    def add_activated(self, handler):
        self.activated = handler

    def add_dismissed(self, handler):
        self.dismissed = handler

    def add_failed(self, handler):
        self.failed = handler


class WindowsCentre:
    """ToastNotifier. Each toast has timed out, and lies in the notification centre, before the user gets to it."""

    def __init__(self):
        self.allowed, self.shown = True, []

    @property
    def setting(self):
        return "enabled" if self.allowed else "disabled for the application"

    def show(self, toast):
        if self.allowed:
            self.shown.append(toast)
            toast.dismissed(toast, SimpleNamespace(reason="timed out"))

    def press(self, toast):
        self._activate(toast, toast.xml.find("actions/action").get("arguments"))

    def click(self, toast):
        self._activate(toast, toast.xml.get("launch"))

    def _activate(self, toast, arguments):
        toast.activated(toast, SimpleNamespace(as_=lambda _: SimpleNamespace(arguments=arguments)))


@pytest.fixture
def use_backend(monkeypatch):
    from desktop_notifier import main

    loaded = [f"desktop_notifier.backends.{name}" for name in ("macos", "macos_support", "winrt")]

    def use(name, class_name, system, libraries):
        for library, stand_in in libraries.items():
            monkeypatch.setitem(sys.modules, library, stand_in)
        backend = getattr(importlib.import_module(f"desktop_notifier.backends.{name}"), class_name)
        monkeypatch.setattr(main, "get_backend_class", lambda: backend)
        monkeypatch.setattr("tray.alerts.native.system", system)

    yield use
    for module in (*loaded, "tray.system.appkit"):
        sys.modules.pop(module, None)
    vars(sys.modules["tray.system"]).pop("appkit", None)


@pytest.fixture
def macos(use_backend, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("needs POSIX")
    from tray.system.macos import MacOS

    centre = MacCentre()
    classes = {
        "NSSet": NSSet,
        "UNMutableNotificationContent": NSObject,
        "UNUserNotificationCenter": SimpleNamespace(currentNotificationCenter=lambda: centre),
        "UNNotificationRequest": SimpleNamespace(requestWithIdentifier=_record),
        "UNNotificationAction": SimpleNamespace(actionWithIdentifier=_record),
        "UNNotificationCategory": SimpleNamespace(categoryWithIdentifier=_record),
    }
    rubicon = MagicMock(
        NSObject=NSObject,
        ObjCClass=classes.get,
        objc_method=lambda method: method,
        py_from_ns=lambda value: value,
        ObjCBlock=lambda block, *_: block,
    )
    monkeypatch.setattr(platform, "mac_ver", lambda: ("15.0", (), ""))
    libraries = dict.fromkeys(("rubicon", "rubicon.objc", "rubicon.objc.runtime"), rubicon)
    use_backend("macos", "CocoaNotificationCenter", MacOS(), libraries)
    return centre


@pytest.fixture
def windows(use_backend, monkeypatch):
    centre, winrt = WindowsCentre(), MagicMock(ToastNotification=Toast)
    winrt.NotificationSetting.ENABLED = "enabled"
    winrt.ToastNotificationManager.get_default().create_toast_notifier_with_id.return_value = centre
    monkeypatch.setattr(sys, "getwindowsversion", lambda: SimpleNamespace(build=26100), raising=sys.platform == "win32")
    parts = "system", "windows.applicationmodel.core", "windows.data.xml.dom", "windows.ui.notifications"
    libraries = dict.fromkeys(("winreg", *(f"winrt.{part}" for part in parts)), winrt)
    use_backend("winrt", "WinRTDesktopNotifier", MagicMock(System, notifications_are_markup=False), libraries)
    return centre


@pytest.fixture(params=["macos", "windows"])
def centre(request):
    return request.getfixturevalue(request.param)
