import asyncio
import time

import pytest

from tests.support.facts import MARKUP, NOW, a_compaction, a_session, a_snapshot
from tray.alerts import centre
from tray.alerts.detector import AlertDetector
from tray.bridge.wire import Breaker, Failure
from tray.controller import Controller
from tray.folders import AppFolders
from tray.i18n import Translator
from tray.store import Store


def kinds(rules, session, *ended):
    return [alert.kind for alert in rules.review(a_snapshot(session, policy={"summary": {"ahead": False}}), ended, NOW)]


def test_nearing_fires_once_and_a_compaction_rearms_it():
    rules = AlertDetector()
    steps = [
        (359_999, None),
        (360_000, None),
        (390_000, None),
        (100_000, None),
        (390_000, None),
        (370_000, 50),
        (380_000, 50),
    ]
    fired = [kinds(rules, a_session(near=used >= 360_000, compacted_seq=seq)) for used, seq in steps]
    assert fired == [[], ["near"], [], [], [], ["near"], []]


@pytest.mark.parametrize(
    "facts",
    [
        {"parent_id": "p"},
        {"archived": True},
        {"ahead": "preparing"},
        {"ahead": "ready"},
        {"condition": "due"},
    ],
)
def test_no_nearing_where_it_is_untrue_or_of_no_use(facts):
    assert kinds(AlertDetector(), a_session(**{"near": True} | facts)) == []


def test_no_nearing_for_a_session_that_will_get_its_summary_ahead():
    assert AlertDetector().review(a_snapshot(a_session(near=True)), (), NOW) == []


def test_a_trim_is_called_a_trim():
    (alert,) = AlertDetector().review(a_snapshot(a_session()), (a_compaction(method="trim"),), NOW)
    assert Translator("en")(alert.body).startswith("402K → 131K · trim (automatic)")


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"cause": "guard"}, ["guard"]),
        ({"cause": "overflow"}, ["automatic"]),
        ({"cause": "manual"}, []),
        ({"method": "put_away"}, []),
        ({"cause": "manual", "ok": False, "error": "FAILED"}, ["failure"]),
        ({"ok": False, "error": "CANCELLED"}, []),
    ],
)
def test_compactions(facts, expected):
    assert kinds(AlertDetector(), a_session(), a_compaction(**facts)) == expected


def test_each_opening_of_the_breaker_fires_once():
    rules = AlertDetector()
    stuck = Breaker("ineffective")
    steps = (stuck, 1), (stuck, 50), (None, 50), (stuck, 50)
    fired = [kinds(rules, a_session(breaker=breaker, compacted_seq=seq)) for breaker, seq in steps]
    assert fired == [["failure"], [], [], ["failure"]]


def test_a_summary_that_failed_in_the_background_raises_no_alert():
    assert kinds(AlertDetector(), a_session(summary_failure=Failure("TIMEOUT"))) == []


def notified(monkeypatch, records, *, asked_for=False, seq=0, **preferences):
    """The notifications sent, and the alerts kept, after these compactions end one by one."""
    monkeypatch.setattr(centre, "GATHER_SECONDS", 0)
    monkeypatch.setattr(centre, "QUIET_SECONDS", 0)
    sent = []

    async def send(notification):
        sent.append(notification)

    async def play():
        store = Store(AppFolders.of_user(), None, "en")
        store.snapshot = a_snapshot(a_session(title=MARKUP, seq=seq), preferences=preferences)
        alerts = centre.AlertCentre(Controller(store, None), send, print, print)
        for record in records:
            store.update((record,))
            if asked_for:
                await alerts.send_result(record)
        for _ in range(10):
            await asyncio.sleep(0)
        return store.snapshot.alerts

    return sent, asyncio.run(play())


def test_a_guard_compaction_says_what_and_why_and_offers_undo(monkeypatch):
    (sent,), _ = notified(monkeypatch, [a_compaction(cause="guard")], language="zh")
    assert (sent.heading, sent.button[0]) == (f"会话守护已压缩：{MARKUP}", "还原为副本")
    assert sent.body.startswith("402K → 131K。会话增长较多（事件数 100）")


def test_a_burst_is_one_notification_and_all_are_kept(monkeypatch):
    (sent,), kept = notified(monkeypatch, [a_compaction(cause="guard")] * 6)
    assert (sent.heading, sent.button, len(kept)) == ("6 compaction notices", None, 6)


@pytest.mark.parametrize(
    ("preferences", "counts"),
    [
        ({}, (0, 0)),
        ({"notify": {"automatic": True}}, (1, 1)),
        ({"notify": {"automatic": True}, "snoozed_until": 1}, (1, 1)),
    ],
)
def test_switches(monkeypatch, preferences, counts):
    assert tuple(map(len, notified(monkeypatch, [a_compaction()], **preferences))) == counts


def test_a_snooze_keeps_alerts_in_the_app(monkeypatch):
    sent, kept = notified(monkeypatch, [a_compaction(cause="guard")], snoozed_until=int(time.time()) + 600)
    assert (len(sent), len(kept)) == (0, 1)


@pytest.mark.parametrize("cause", ["manual", "threshold"])
@pytest.mark.parametrize("automatic", [False, True])
@pytest.mark.parametrize("snoozed", [False, True])
def test_a_result_that_was_asked_for_comes_once_whatever_the_switches(monkeypatch, cause, automatic, snoozed):
    preferences = {"notify": {"automatic": automatic}, "snoozed_until": (int(time.time()) + 600) * snoozed}
    sent, kept = notified(monkeypatch, [a_compaction(cause=cause)], asked_for=True, **preferences)
    assert (len(sent), len(kept)) == (1, 1)


def test_the_guards_notice_for_a_very_long_session_offers_a_new_one(monkeypatch):
    (sent,), _ = notified(monkeypatch, [a_compaction(cause="guard")], seq=80_000)
    assert sent.button[0] == "Continue in a new session…"
