"""A session whose summary is on its way, or ready."""

from tests.support.work import Work, signature_of
from tray.demo.harness import wait_for

TRIGGER = 60_000
START = 48_000
STATES = ["preparing", "ready"]


def with_summary(rig, state):
    """While it is `preparing`, the model holds back every summary."""
    work = Work.start(rig, TRIGGER)
    if state == "preparing":
        rig.model.summarising.clear()
    work.grow_to(START + 2_000)
    wait_for(lambda: work.summaries, "the summary to start", 30)
    work.wait_for(ahead=state)
    return work


def let_summaries_finish(rig):
    """A scripted step is as quick as a summary, so each reply now waits for its session's background summary."""
    answer_for = rig.model.answer_for

    def answer_after_summary(call):
        if not call.compaction:
            wait_for(lambda: rig.report(call.session_id)["ahead"] != "preparing", "the background summary", 30)
        return answer_for(call)

    rig.model.answer_for = answer_after_summary


def finish(work, tokens=TRIGGER + 2_000):
    """Works on past the trigger. There is one compaction and nothing is lost; returns its record and summary call."""
    work.rig.model.summarising.set()
    if work.request.input_tokens < START:
        work.grow_to(START + 2_000)
    work.say()
    work.wait_for(ahead="ready")
    work.grow_to(tokens)
    return the_compaction(work)


def the_compaction(work):
    wait_for(lambda: any(record["ok"] for record in work.records), "a compaction", 30)
    (record,) = [record for record in work.records if record["ok"]]
    text = work.request.text
    (used,) = [call for call in work.written if signature_of(call) in text]
    assert len(work.shrinks()) == 1
    work.check_nothing_lost()
    return record, used


def check_dropped(work, state):
    """The first summary will never be used: its call is aborted, or its cost is counted."""
    first = work.summaries[0]
    if state == "preparing":
        wait_for(lambda: first.aborted, "the call to be aborted", 30)
    else:
        (line,) = wait_for(lambda: work.unused, "the summary to be counted as unused", 30)
        assert (line["attempts"], line["usage"]["output_tokens"]) == (1, first.output_tokens)
