"""The list of sessions, the icon's mark, and the words for a session's state."""

import pytest
from msgspec.structs import replace

from tests.support.choices import a_reported_session
from tests.support.facts import NOW, a_compaction, a_session, a_snapshot
from tray.bridge.failures import failure_of, why_nothing
from tray.bridge.wire import AppliedThreshold, DroppedDraft, Failure, Process, ShortRead, Summariser
from tray.i18n import Translator
from tray.labels.icon import icon_of, tooltip_of
from tray.labels.intents import CompactRequest, Intent
from tray.labels.menu import menu_of
from tray.labels.pill import pill_of
from tray.labels.session_list import session_choices
from tray.labels.view import describe
from tray.settings.policy import Target, Threshold
from tray.state import Peer

FAILED = {
    "last": a_compaction(ok=False, after_tokens=None, error="SERVER", error_text="overloaded"),
    "condition": "failed",
    "failure": Failure("SERVER", "overloaded"),
}
ANSWERED = {"page_pill_offered": True, "threshold_offered": True}


def view_of(session, **changes):
    return describe(a_snapshot(session, **{"preferences": ANSWERED} | changes), session, NOW)


def test_subagents_sit_under_their_own_parent_and_background_work_moves_no_row():
    sessions = [
        a_session(id="grandchild", parent_id="child", task="Grep"),
        a_session(id="child", parent_id="old", task="Find\ncallers", title="Scripted session", active_at=99),
        a_session(id="old", title="Old", typed_at=1, active_at=98),
        a_session(id="new", title="New", typed_at=2),
        a_session(id="orphan", parent_id="closed", task="Left over"),
        a_session(id="archived", archived=True, typed_at=3),
    ]
    for order in (sessions, sessions[::-1]):
        _, *rows = session_choices(a_snapshot(*order))
        expected = [("New", 0), ("Old", 0), ("Find callers", 1), ("Grep", 2), ("Left over", 0)]
        assert [(row.label, row.depth) for row in rows] == expected


@pytest.mark.parametrize(
    ("facts", "status", "attention"),
    [
        ({}, "idle", False),
        ({"state": "running"}, "running", False),
        ({"state": "running", "ahead": "preparing"}, "preparing summary", False),
        ({"ahead": "ready"}, "summary ready", False),
        ({"condition": "due"}, "over its trigger", False),
        ({"condition": "off"}, "idle · off", False),
        ({"condition": "blocked"}, "not in force", False),
        ({"condition": "blocked"}, "not in force", True),
        ({"condition": "paused"}, "stuck above its trigger", True),
        (FAILED, "compaction failed", True),
        ({"condition": "compacting", "state": "compacting", "ahead": "ready"}, "compacting", False),
    ],
)
def test_a_session_in_the_background_shows_its_state_and_may_mark_the_icon(facts, status, attention):
    main = a_session(id="main", typed_at=1)
    snapshot = a_snapshot(main, a_session(**facts, needs_attention=attention))
    row, icon = session_choices(snapshot)[-1], icon_of(snapshot, main)
    assert (row.status, row.attention, icon.marked, icon.look) == (status, attention, attention, "normal")
    assert tooltip_of(snapshot, main).endswith("another session needs attention") == attention


def test_a_pin_shows_everywhere_and_can_be_taken_out():
    session = a_session()
    snapshot = a_snapshot(session, pinned_id=session.id)
    assert describe(snapshot, session, NOW).session.detail == "pinned · deepseek-flash · idle"
    assert pill_of(snapshot, session, NOW).title == "Auto-compact 40% · pinned"
    assert (Intent.PIN_SESSION, None) in [
        (row.intent, row.value) for rows in menu_of(snapshot, session) for row in rows
    ]


@pytest.mark.parametrize(("ahead", "words"), [("preparing", "preparing summary"), ("ready", "summary ready")])
def test_a_summary_ahead_shows_in_the_popover_the_pill_and_the_tooltip(ahead, words):
    session = a_session(ahead=ahead)
    snapshot = a_snapshot(session)
    assert view_of(session).usage.forecast == words
    assert pill_of(snapshot, session, NOW).title == tooltip_of(snapshot, session) == f"Auto-compact 40% · {words}"


def test_a_guess_is_marked_wherever_it_shows_and_can_be_due():
    session = a_session(used_tokens=410_000, estimated=True)
    usage = view_of(session).usage
    assert (usage.headline, usage.used, usage.forecast) == ("≈410K", "≈410,000", "due at next step")
    assert session_choices(a_snapshot(session))[1].used == "≈410K"


@pytest.mark.parametrize(
    ("threshold", "trigger", "heading"),
    [({"tokens": 200_000}, 200_000, "20%"), ({"percent": 80}, 678_464, "68%"), ({"tokens": 125_000}, 125_000, "13%")],
)
def test_the_heading_is_the_percent_of_the_window_at_which_the_session_fires(threshold, trigger, heading):
    session = a_session(threshold=AppliedThreshold(**threshold, scope="global"), trigger_tokens=trigger)
    assert view_of(session).title == f"Auto-compact {heading}"


def test_a_running_compaction_has_a_timer_and_can_be_cancelled():
    since = int(NOW.timestamp() - 75) * 1000
    session = a_session(state="compacting", compacting_since=since, compacting_cause="guard", last=a_compaction())
    result = view_of(session).result
    assert (result.text, result.cancel.value) == ("Compacting 1:15 · guard", session.id)
    assert pill_of(a_snapshot(session), session, NOW).progress == "Compacting 1:15"
    assert view_of(a_session(state="compacting", compacting_since=since)).result.cancel is None


@pytest.mark.parametrize(
    ("method", "named"),
    [(None, ""), ("summary", ""), ("trim", " · trim"), ("outline", " · outline"), ("pieces", " · in pieces")],
)
def test_a_result_names_its_method(method, named):
    result = view_of(a_session(last=a_compaction(method=method, cause="manual"))).result
    assert result.text == f"just now · 402K → 131K{named} · manual"


def test_a_failure_offers_the_outline():
    session = a_session(**FAILED)
    (note,) = view_of(session).notes
    assert "overloaded" in note.text
    assert (note.actions[0].intent, note.actions[0].value) == (Intent.COMPACT, CompactRequest(session.id, model=False))


@pytest.mark.parametrize(
    ("used", "trigger", "label"),
    [
        (20_000, 200_000, "Use 45K for this model"),
        (50_000, 200_000, "Use 45K for this model, and compact"),
        (20_000, 35_000, "Use 35K for this model"),
    ],
)
def test_a_providers_lower_limit_offers_a_threshold_until_the_model_has_one(used, trigger, label):
    sizes = {"window_tokens": 262_144, "reserve_tokens": 8_192, "used_tokens": used}
    session = replace(a_reported_session({"threshold": {"tokens": trigger}}, **sizes), refused_at_tokens=65_400)
    (note,) = view_of(session).notes
    (offer,) = note.actions
    assert ("refused a request of about 65K" in note.text, offer.label) == (True, label)
    assert offer.value == (Threshold(tokens=min(trigger, 45_000)), Target("model", session.model_key))
    assert view_of(session, policy={"models": {session.model_key: {"tokens": offer.value.change.tokens}}}).notes == ()


def test_missing_fallbacks_are_named():
    (note,) = view_of(a_session(summariser=Summariser("a/b", None, None, ("x/one", "x/two")))).notes
    assert note.text == "DSH no longer offers the fallbacks x/one, x/two, so they are skipped."


@pytest.mark.parametrize(("safeguards", "tone", "has_tail"), [(True, "plain", True), (False, "error", False)])
def test_what_is_promised_follows_the_safeguards(safeguards, tone, has_tail):
    session = a_session(summariser=Summariser("a/small", 131_072, None), tail_tokens=90_000)
    view = view_of(session, policy={"safeguards": safeguards})
    assert ([note.tone for note in view.notes], "90K" in view.compact.explanation) == ([tone], has_tail)


@pytest.mark.parametrize(("version", "named"), [("0.1.5", "DSH 0.1.5 has"), ("", "This DSH has")])
def test_an_unsupported_engine_is_named_with_what_to_do(version, named):
    whole = Peer(1, "live", Process(1, dsh_version=version, supported=False, engine_check="failed"))
    in_part = Peer(1, "live", Process(1, dsh_version=version, engine_check="failed"))
    card = describe(a_snapshot(peers=(whole,)), None, NOW).card
    view = view_of(a_session(blocked_by="unsupported"), peers=(in_part,))
    assert card.body.startswith(named)
    assert "Use DSH 0.2.1 or later" in card.body
    assert ([note.text for note in view.notes], view.compact.action.intent) == ([card.body], None)


@pytest.mark.parametrize(
    ("failure", "english", "chinese"),
    [
        ({"error": "QUOTA", "error_status": 402}, "quota at the provider is used up (HTTP 402)", "余额或额度已用完"),
        ({"error": "HTTP_404"}, "the provider refused the request (HTTP 404)", "提供商拒绝了请求"),
        ({"error": "SHORT_READ", "error_text": "read only 4096"}, "a part of what it was sent", "一部分"),
        ({"error": "NEW_CODE"}, "DSH reported an error (NEW_CODE)", "DSH 报告了错误"),
    ],
)
def test_every_error_code_has_words(failure, english, chinese):
    words = failure_of(a_compaction(ok=False, **failure))
    assert (Translator("en")(words).endswith(english), chinese in Translator("zh")(words)) == (True, True)


def test_each_reason_for_doing_nothing_has_its_own_sentence():
    sentences = {why_nothing(each).key for each in ("just_compacted", "too_small", "unseen", "not_smaller", None)}
    assert (len(sentences), why_nothing("a newer reason")) == (5, why_nothing(None))


def test_a_summariser_that_reads_little_is_named():
    (note,) = view_of(a_session(short_read=ShortRead("ollama/qwen", 4096))).notes
    assert "ollama/qwen reads only 4,096 tokens" in note.text


@pytest.mark.parametrize(
    ("seconds", "cause", "offered"), [(25, "manual", True), (5, "manual", False), (25, None, False)]
)
def test_a_slow_compaction_offers_the_outline_where_that_can_take_over(seconds, cause, offered):
    session = a_session(state="compacting", compacting_cause=cause, compacting_since=(NOW.timestamp() - seconds) * 1000)
    labels = [action.label for note in view_of(session).notes for action in note.actions]
    assert labels == ["Compact with the outline alone"] * offered


@pytest.mark.parametrize(("minutes", "has_typed", "shown"), [(1, True, True), (60, False, True), (60, True, False)])
def test_a_dropped_draft_is_shown_until_the_user_has_had_time_to_see_it(minutes, has_typed, shown):
    at = round(NOW.timestamp() - minutes * 60) * 1000
    session = a_session(draft_dropped=DroppedDraft(at, "edited", "changed"), typed_at=at + has_typed)
    assert ["was dropped" in note.text for note in view_of(session).notes] == [True] * shown
