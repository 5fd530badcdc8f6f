import asyncio

from tray.alerts import native
from tray.alerts.centre import Notification
from tray.alerts.native import NativeNotifier


def notification(name, answers):
    return Notification(
        name, "", lambda: answers.append(f"clicked {name}"), ("Restore", lambda: answers.append(f"restored {name}"))
    )


def test_each_notifications_button_acts_once_on_its_own_compaction(centre):
    async def run():
        notifier, answers = NativeNotifier(), []
        assert [await notifier.send(notification(name, answers)) for name in "abc"] == [True] * 3
        first, second, third = centre.shown
        centre.press(second)
        centre.click(third)
        centre.press(first)
        centre.press(first)
        await asyncio.sleep(0.01)
        return answers

    assert asyncio.run(run()) == ["restored b", "clicked c", "restored a"]


def test_a_refusal_is_reported_until_the_user_lifts_it(centre):
    async def run():
        notifier, results = NativeNotifier(), []
        for centre.allowed in (False, True):
            results.append((await notifier.send(notification("a", [])), notifier.refused, len(centre.shown)))
        return results

    assert asyncio.run(run()) == [(False, True, 0), (True, False, 1)]


def test_the_first_notification_outlasts_macos_permission_prompt(macos, monkeypatch):
    monkeypatch.setattr(native, "_SEND_SECONDS", 1)
    macos.allowed = None

    async def run():
        asyncio.get_running_loop().call_later(1.2, macos.answer_prompt, True)
        return await NativeNotifier().send(notification("a", []))

    assert (asyncio.run(run()), len(macos.shown)) == (True, 1)


def test_macos_shows_a_notification_while_the_app_is_in_front(macos):
    macos.app_is_active = True
    assert (asyncio.run(NativeNotifier().send(notification("a", []))), len(macos.shown)) == (True, 1)
