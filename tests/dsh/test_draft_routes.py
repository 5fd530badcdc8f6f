"""A draft that the user asked for or edited is what the next compaction uses."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.ahead import START, TRIGGER, with_summary
from tests.support.work import Work, edit_policy, items_in, items_summarised_in, signature_of
from tray.demo.harness import wait_for
from tray.demo.model import Answer

OWN = "We chose SQLite, not Postgres."


def draft(work, method="GET", **body):
    return work.rig.bridge(method, f"/v1/sessions/{work.id}/draft", body or None)


def grown(rig, trigger=None):
    work = Work.start(rig, trigger)
    work.grow_to(30_000)
    return work


def test_a_preview_changes_nothing_and_is_then_used_as_shown(rig):
    edit_policy(rig, summary={"ahead": False})
    work = grown(rig)
    assert draft(work) == {"status": "none"}
    shown = draft(work, "POST", focus="the exports")["draft"]
    assert (shown["origin"], shown["focus"], work.records) == ("asked", "the exports", [])
    assert "the exports" in work.summaries[0].last_text
    assert draft(work, "POST")["draft"] == shown
    assert set(rig.bridge("GET", f"/v1/sessions/{work.id}/ledger")["draft"]) == {"summariser", "attempts", "usage"}
    edit_policy(rig, summary={"template": "terse"})
    record = work.compact()["record"]
    assert work.checkpoint == f"{shown['text']}\n{shown['rest']}"
    assert abs(record["after_tokens"] - shown["left_tokens"]) < 500
    assert (len(work.summaries), work.unused, work.report["draft_dropped"]) == (1, [], None)


def test_an_edit_is_used_at_the_trigger_and_keeps_the_drafts_cost(rig):
    work = with_summary(rig, "ready")
    revision = draft(work)["draft"]["revision"]
    assert draft(work, "PUT", text=OWN, revision=revision)["draft"]["origin"] == "edited"
    other_window = draft(work, "PUT", text="Another edit.", revision=revision)
    assert (other_window["status"], other_window["draft"]["text"]) == ("stale", OWN)
    for status, text in (("empty", " \n"), ("too_large", "word " * 200_000)):
        refused = draft(work, "PUT", text=text)
        assert (refused["status"], refused["draft"]["text"]) == (status, OWN)
        assert 10_000 < refused["max_tokens"] < TRIGGER
    request = work.grow_to(TRIGGER + 2_000)
    assert (OWN in request.text, signature_of(work.summaries[0]) in request.text) == (True, False)
    (record,) = work.wait_for_records()
    assert (record["attempts"], len(work.summaries), work.unused) == (1, 1, [])
    assert draft(work, "PUT", text="Too late.", revision=revision)["status"] == "gone"


def test_the_largest_size_allowed_can_be_committed_with_no_model(rig):
    work = grown(rig)
    most = draft(work, "PUT", text="word" * 100_000)["max_tokens"]
    assert draft(work, "PUT", text="word" * (most - 5))["status"] == "ready"
    record = work.compact()["record"]
    assert (record["ok"], record["summariser"], record["attempts"], work.summaries) == (True, None, 0, [])


def test_a_chinese_text_is_refused_at_its_true_size(rig):
    work = grown(rig)
    used = work.report["used_tokens"]
    refused = draft(work, "PUT", text="字" * used)
    assert (refused["status"], refused["max_tokens"] < used) == ("too_large", True)
    assert draft(work, "PUT", text="字" * refused["max_tokens"])["draft"]["left_tokens"] < used


def test_once_outgrown_the_next_summary_starts_from_the_users_text(rig):
    work = Work.start(rig, TRIGGER)
    work.grow_to(20_000, files=2)
    draft(work, "PUT", text=OWN)
    work.grow_to(START + 2_000)
    work.wait_for(ahead="ready", draft_origin="ahead")
    (call,) = work.summaries
    assert (OWN in call.text, work.files[0] in work.whole_in(call)) == (True, False)
    work.grow_to(TRIGGER + 2_000)
    assert (work.wait_for_records()[0]["ahead"], work.report["draft_dropped"]["reason"]) == (True, "passed_over")


def test_a_focus_starts_from_the_users_text_though_that_kept_a_shorter_tail(rig):
    work = Work.start(rig)
    edit_policy(rig, retain_tokens=0)
    work.grow_to(30_000, files=2)
    draft(work, "PUT", text=OWN)
    edit_policy(rig, retain_tokens=10_000)
    assert work.compact(focus="the exports")["status"] == "done"
    assert (OWN in work.summaries[-1].text, "the exports" in work.summaries[-1].last_text) == (True, True)


def test_a_text_with_no_revision_stands_for_the_span_that_the_user_read(rig):
    work = Work.start(rig, TRIGGER)
    work.grow_to(20_000, files=2)
    draft(work, "PUT", text="A first try.")
    covered = len(work.files)
    work.grow_to(START + 2_000)
    work.wait_for(ahead="ready", draft_origin="ahead")
    draft(work, "PUT", text=OWN)
    work.grow_to(TRIGGER + 2_000)
    work.wait_for_records()
    assert OWN in work.summaries[-1].text
    since = {name.removesuffix(".txt") for name in work.files[covered:]}
    assert since <= items_in(work.request.text) | items_summarised_in(work.request.text)


@pytest.mark.parametrize("wish", [{"method": "PUT", "text": OWN}, {"method": "POST"}], ids=["an edit", "a preview"])
def test_the_users_finished_draft_ends_a_pause(rig, wish):
    edit_policy(rig, summary={"ahead": False})
    work = Work.start(rig, TRIGGER)
    rig.model.next_summaries = [Answer.error(401)]
    work.grow_to(TRIGGER + 2_000)
    work.say()
    assert (work.report["breaker"]["reason"], work.shrinks()) == ("failed", [])
    assert draft(work, **wish)["status"] == "ready"
    work.say()
    assert [(record["ok"], record["cause"]) for record in work.wait_for_records(2)][1] == (True, "threshold")


def test_a_rewrite_that_fails_or_is_cancelled_leaves_the_users_text(rig):
    work = grown(rig)
    draft(work, "PUT", text=OWN)
    rig.model.summary_status = 401
    failed = draft(work, "POST", rewrite=True)
    assert (failed["status"], failed["error_code"], draft(work)["draft"]["text"]) == ("failed", "AUTH", OWN)
    assert work.report["draft_dropped"] is None
    rig.model.summarising.clear()
    with ThreadPoolExecutor() as pool:
        rewrite = pool.submit(draft, work, "POST", focus="the exports")
        wait_for(lambda: len(work.summaries) == 2, "the second call")
        assert rig.bridge("DELETE", f"/v1/sessions/{work.id}/compact") == {"cancelled": True}
    assert (rewrite.result()["status"], draft(work)["draft"]["text"]) == ("cancelled", OWN)
    assert work.report["draft_dropped"] is None
    assert draft(work, "DELETE") == draft(work) == {"status": "none"}


def test_a_session_with_nothing_to_summarise_has_no_draft(rig):
    work = Work.start(rig)
    work.say()
    assert draft(work, "POST") == draft(work, "PUT", text=OWN) == {"status": "nothing", "reason": "too_small"}
