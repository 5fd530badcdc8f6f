"""The macOS calls that Qt and desktop-notifier leave out. In a method's name, Rubicon reads `_` as `:`."""

from collections.abc import Callable
from ctypes import c_bool
from functools import cache
from typing import Any

from rubicon.objc import SEL, NSObject, NSUInteger, ObjCBlock, ObjCClass, ObjCInstance, objc_id, objc_method
from rubicon.objc.runtime import send_message

_ACCESSORY_POLICY = 1
_NON_ACTIVATING_PANEL = 1 << 7
_RIGHT_BUTTON, _CONTROL_KEY = 1 << 1, 1 << 18
_PRESENT_IN_LIST, _PRESENT_AS_BANNER = 1 << 3, 1 << 4
_CORE_EVENTS, _REOPEN = int.from_bytes(b"aevt"), int.from_bytes(b"rapp")

_delegates: dict[str, object] = {}
"""AppKit does not retain them."""


def _class_value(class_name: str, name: str) -> Any:
    """Rubicon would give a value or a method, by how this macOS declares it."""
    objc_class = ObjCClass(class_name)
    objc_class.declare_class_property(name)
    return getattr(objc_class, name)


def become_accessory() -> None:
    """Outside a bundle there is no LSUIElement, and the policy would be `prohibited`: no window could get keys."""
    _class_value("NSApplication", "sharedApplication").setActivationPolicy(_ACCESSORY_POLICY)


class TrayReopenHandler(NSObject):
    @objc_method
    def handleEvent_withReply_(self, event: objc_id, reply: objc_id) -> None:
        self.callback()


def on_reopen(callback: Callable[[], None]) -> None:
    """Qt reports this only as `ApplicationActive`, as it does a click on any of our windows."""
    handler = _delegates["reopen"] = TrayReopenHandler.alloc().init()
    handler.callback = callback
    _class_value("NSAppleEventManager", "sharedAppleEventManager").setEventHandler(
        handler, andSelector=SEL("handleEvent:withReply:"), forEventClass=_CORE_EVENTS, andEventID=_REOPEN
    )


def make_non_activating(view: int) -> None:
    panel = ObjCInstance(objc_id(view)).window
    panel.styleMask |= _NON_ACTIVATING_PANEL
    # AppKit tells the window server of that style only as it makes a panel, by this private method.
    if panel.respondsToSelector(SEL("_setPreventsActivation:")):
        send_message(panel, "_setPreventsActivation:", True, restype=None, argtypes=[c_bool])


def is_secondary_click() -> bool:
    buttons, keys = _class_value("NSEvent", "pressedMouseButtons"), _class_value("NSEvent", "modifierFlags")
    return bool(buttons & _RIGHT_BUTTON or keys & _CONTROL_KEY)


@cache  # Objective-C takes each class once
def _presenting_delegate_class() -> Any:
    from desktop_notifier.backends.macos import NotificationCenterDelegate

    class TrayNotificationDelegate(NotificationCenterDelegate):
        @objc_method
        def userNotificationCenter_willPresentNotification_withCompletionHandler_(
            self, center: objc_id, notification: objc_id, completion: objc_id
        ) -> None:
            ObjCBlock(completion, None, NSUInteger)(_PRESENT_AS_BANNER | _PRESENT_IN_LIST)

    return TrayNotificationDelegate


def present_notifications_in_front() -> None:
    """macOS hides the active app's notifications unless its delegate asks for them. desktop-notifier's does not."""
    center = ObjCClass("UNUserNotificationCenter").currentNotificationCenter()
    delegate = _presenting_delegate_class().alloc().init()
    delegate.implementation = center.delegate.implementation
    center.delegate = _delegates["notifications"] = delegate
