"""A draft that the user asked for or edited is what the next compaction uses."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.ahead import START, TRIGGER, with_summary
from tests.support.providers import large_reads
from tests.support.work import Work, edit_policy, signature_of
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
    assert (shown["text"] in work.checkpoint, work.checkpoint.endswith(shown["rest"])) == (True, True)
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
    assert (record["attempts"], record["edited"], len(work.summaries), work.unused) == (1, True, 1, [])
    assert draft(work, "PUT", text="Too late.", revision=revision)["status"] == "gone"


def test_the_largest_size_allowed_can_be_committed_with_no_model(rig):
    work = grown(rig)
    most = draft(work, "PUT", text="word" * 100_000)["max_tokens"]
    assert draft(work, "PUT", text="word" * (most - 5))["status"] == "ready"
    record = work.compact()["record"]
    assert (record["ok"], record["summariser"], record["attempts"], work.summaries) == (True, None, 0, [])
    assert "word" * (most - 5) in work.checkpoint


def test_a_chinese_text_is_refused_at_its_true_size(rig):
    work = grown(rig)
    used = work.report["used_tokens"]
    refused = draft(work, "PUT", text="字" * used * 2)
    assert (refused["status"], refused["max_tokens"] < used) == ("too_large", True)
    assert draft(work, "PUT", text="字" * int(refused["max_tokens"] / 0.6))["draft"]["left_tokens"] < used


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
    discarded = draft(work, "DELETE")
    assert (discarded["status"], discarded["draft"]["text"]) == ("none", OWN)
    assert draft(work, "DELETE") == draft(work) == {"status": "none"}


def test_a_session_with_nothing_to_summarise_has_no_draft(rig):
    work = Work.start(rig)
    work.say()
    assert draft(work, "POST") == draft(work, "PUT", text=OWN) == {"status": "nothing", "reason": "too_small"}


def test_an_early_edit_is_not_overwritten_by_a_background_summary(rig):
    work = Work.start(rig, TRIGGER)
    work.grow_to(20_000, files=2)
    draft(work, "PUT", text=OWN)
    work.grow_to(START + 2_000)
    assert (OWN in work.grow_to(TRIGGER + 2_000).text, work.summaries) == (True, [])
    work.check_nothing_lost()


def test_a_focus_takes_the_users_text_in_and_a_failure_leaves_that(rig):
    work = grown(rig)
    draft(work, "PUT", text=OWN)
    rig.model.next_summaries = [Answer.error(400)]
    assert (work.compact(focus="the exports")["status"], draft(work)["draft"]["text"]) == ("failed", OWN)
    assert work.compact(focus="the exports")["status"] == "done"
    assert (OWN in work.summaries[-1].last_text, "the exports" in work.summaries[-1].last_text) == (True, True)
    assert draft(work) == {"status": "none"}


@pytest.mark.parametrize("text", [OWN * 100, ""], ids=["replaced by a longer one", "dropped"])
@pytest.mark.parametrize("way", ["Correct this", "a draft, then Compact now"])
def test_a_committed_summary_can_be_corrected(rig, way, text):
    work = grown(rig)
    work.compact()
    path = f"/v1/sessions/{work.id}/summary"
    before = rig.bridge("GET", path)
    assert signature_of(work.summaries[0]) in before["text"]
    if way == "Correct this":
        work.grow_to(30_000)
        whole = work.whole_in(work.request)
        assert rig.bridge("PUT", path, {"text": "word " * 100_000})["status"] == "too_large"
        record = rig.bridge("PUT", path, {"text": text})["record"]
        assert work.whole_in(work.say()) == whole
    else:
        assert draft(work, "PUT", text=text)["status"] == "ready"
        record = work.compact()["record"]
    assert (record["ok"], record["edited"], record["summary"]) == (True, True, "new" if text else "none")
    after = rig.bridge("GET", path)
    assert (after["text"], after["rest"]) == (text or None, before["rest"])
    work.grow_to(40_000)
    work.compact(model=False)
    sent = work.say().text
    assert (signature_of(work.summaries[0]) in sent, OWN in sent, len(work.summaries)) == (False, bool(text), 1)


def test_a_correction_leaves_the_next_summarys_edit_and_the_history_to_be_compacted(rig):
    work = grown(rig)
    work.compact()
    work.grow_to(40_000)
    draft(work, "PUT", text=OWN)
    assert rig.bridge("PUT", f"/v1/sessions/{work.id}/summary", {"text": "A correction."})["status"] == "done"
    assert (work.report["just_compacted"], draft(work)["draft"]["text"]) == (False, OWN)
    assert work.compact()["record"]["after_tokens"] < 25_000
    assert OWN in work.checkpoint


def test_an_edit_stays_stored_while_only_a_draft_has_taken_it_in(rig):
    work = grown(rig)
    draft(work, "PUT", text=OWN)
    assert draft(work, "POST", focus="the exports")["status"] == "ready"
    file = rig.home.folder / "drafts" / f"{work.id}.json"
    assert OWN in file.read_text(encoding="utf-8")
    work.compact()
    assert not file.exists()


def test_an_edit_stays_stored_when_a_smaller_model_has_room_for_only_a_part(rig):
    work = Work.start(rig)
    work.say(large_reads(2, files=8))
    text = "\n".join(f"- Decision {number:05} stands, as agreed." for number in range(4_000))
    assert draft(work, "PUT", text=text)["status"] == "ready"
    rig.dsh.select_model(work.id, "w64k-r8k")
    assert work.say().status == 200
    assert ("Decision 00000" in work.checkpoint, text in work.checkpoint) == (True, False)
    assert draft(work)["draft"]["text"] == text
    assert (rig.home.folder / "drafts" / f"{work.id}.json").exists()
