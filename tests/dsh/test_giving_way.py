"""The background summary never costs the agent a turn where the provider limits what runs at once."""

import pytest

from tests.support.providers import COMPLETED, RESERVE, WINDOW, ending_of, provider_rig
from tests.support.work import Work, small_reads
from tray.demo.harness import PROVIDER, wait_for
from tray.demo.model import Answer, rules

TRIGGER = 60_000
LIMITS = {
    "one-at-a-time": rules.one_at_a_time(Answer.error(429, "Concurrency limit reached for this account")),
    "shared-context": rules.shared_context(80_000, Answer.error(500, "Context size has been exceeded.")),
    "never-retried": rules.one_at_a_time(Answer.error(400, "The model is busy")),
    "called-an-overflow": rules.shared_context(80_000, Answer.error(400, "exceeds the available context size")),
}
# What the bridge learns holds for the whole provider, so each limit has a provider of its own.
PROVIDERS = {name: {"models": [{"id": "local", "contextWindow": WINDOW, "maxTokens": RESERVE}]} for name in LIMITS}


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    with provider_rig(tmp_path_factory.mktemp("dsh"), providers=PROVIDERS) as rig:
        yield rig


@pytest.mark.parametrize(
    ("provider", "model", "limit"),
    [(PROVIDER, "deepseek-flash", "one-at-a-time"), *((name, "local", name) for name in LIMITS)],
)
def test_a_summary_gives_way_and_from_then_on_waits_until_the_session_is_idle(rig, provider, model, limit):
    work = Work.start(rig, TRIGGER, model, provider=provider)
    rig.model.summarising.clear()
    work.grow_to(49_000, files=9)
    (first,) = wait_for(lambda: work.summaries, "the summary to start")
    rig.model.rules, seen = [LIMITS[limit]], len(work.replies)
    assert ending_of(work, small_reads(3, files=1)) == COMPLETED
    assert ([call.status == 200 for call in work.replies[seen:]], first.aborted) == ([False] + [True] * 4, True)
    assert rig.log.shrinks(work.id) == []

    seen = len(work.replies)
    wait_for(lambda: work.summaries[-1].open, "a summary while the session is idle")
    assert ending_of(work, "steps=2") == COMPLETED
    rig.model.summarising.set()
    work.wait_for(ahead="ready")
    assert ending_of(work, small_reads(3, files=2)) == COMPLETED
    assert [record["summary"] for record in work.wait_for_records()] == ["new"]
    assert sum(call.status != 200 for call in work.replies[seen:]) <= 1


def test_a_summary_gives_way_to_another_sessions_turn(rig):
    full = Work.start(rig, TRIGGER, "w200k")
    rig.model.summarising.clear()
    full.grow_to(49_000, files=9)
    wait_for(lambda: any(call.open for call in full.summaries), "the summary to start")
    rig.model.rules = [LIMITS["one-at-a-time"]]
    assert ending_of(Work.start(rig), "steps=3") == COMPLETED
