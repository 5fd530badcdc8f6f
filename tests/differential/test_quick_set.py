"""A few of the seeds. `./dev differential` plays 300, and `./dev differential SEED` shows every call of one."""

import random
from collections import Counter
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.differential.comparison import Comparison, Pair
from tests.differential.mishaps import FILTERS, KINDS
from tests.differential.player import HUNG, Play
from tests.differential.scenarios import CHAT, DEEPSEEK, FLASH, MESSAGES, scenario_of
from tests.differential.summarisers import OWN_FAULTS
from tests.differential.witness import Shrink, Witness
from tests.differential.wordings import other_refusal, size_refusal
from tests.support.providers import COMPLETED

# Those on DSH's own catalogue come first, so that DSH starts only once more.
# The lasting throttle is on DeepSeek's adapter, because on pi-ai the two rules can conflict (docs/performance.md).
SEEDS = {
    4: "a usage figure that cannot be true, throttles and a content filter, in Chinese",
    213: "a throttle that lets smaller requests through",
    110: "signed thinking, then Disconnect",
    88: "Stop, a subagent and a content filter",
    12: "one request at a time",
}


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with closing(Pair(tmp_path_factory.mktemp("differential"))) as pair:
        yield pair


@pytest.mark.parametrize("seed", SEEDS)
def test_no_turn_is_lost_and_no_session_shrinks_needlessly(pair, seed):
    comparison = pair.compare(scenario_of(seed))
    assert not comparison.failures, f"{SEEDS[seed]}\n{comparison}"
    assert comparison.ours.shrank, "this seed no longer needs a compaction, and so proves nothing"


def test_only_a_turn_that_stock_dsh_completed_counts_against_the_bridge():
    stock = Play([COMPLETED, "max-tokens", COMPLETED, "max-tokens"])
    ours = Play([COMPLETED, "max-tokens", HUNG], needless_shrinks=["a shrink"], problems=["a fault"])
    assert Comparison(scenario_of(0), stock, ours).failures == ["turn 3: hung", "a shrink", "a fault"]


def test_a_shrink_is_judged_by_the_request_that_it_has_replaced():
    events = []
    witness = Witness(SimpleNamespace(shrinks=lambda _: events), "session")
    witness.expect(1_000, [(20_000, 20_000), (5_000,)])
    witness.see(10_000, steps_left=2)
    witness.see(50_000, steps_left=1)
    witness.see(15_000, steps_left=1)
    events.append("compaction/end")
    witness.see(15_000, steps_left=1)
    witness.is_too_large = True
    events.append("compaction/prune")
    witness.see(12_000, steps_left=0)
    unrefused, refused = witness.take_shrinks()
    assert (unrefused, refused) == (Shrink(50_000, False), Shrink(20_000, True))
    assert [unrefused.is_needless(60_000), unrefused.is_needless(50_000), refused.is_needless(60_000)] == [
        True,
        False,
        False,
    ]


def test_300_seeds_have_every_kind_of_variation():
    scenarios = [scenario_of(seed) for seed in range(300)]
    turns = [turn for scenario in scenarios for turn in scenario.turns]
    assert {scenario.route for scenario in scenarios} == {FLASH, *DEEPSEEK, *CHAT, *MESSAGES}
    assert {each.real_limit.unit for each in scenarios if each.real_limit} == {"tokens", "bytes", "characters", "items"}
    assert {scenario.concurrency for scenario in scenarios} == {None, "one at a time", "a shared context"}
    assert {scenario.summariser for scenario in scenarios} >= set(OWN_FAULTS)
    assert {scenario.helper for scenario in scenarios} >= {"endless text", "1 MB"}
    assert {command for turn in turns for command in turn.commands} == {"/compact", "/trim once", "/trim always"}
    assert {turn.mishap.kind for turn in turns if turn.mishap} == {*KINDS, *FILTERS}
    assert max(len(step) for turn in turns for step in turn.steps) >= 11
    for kind in ("paste", "chinese", "images", "switch_to", "delegates", "restarts", "disconnects"):
        assert sum(bool(getattr(turn, kind)) for turn in turns) >= 10, kind


def test_no_word_tells_a_generated_refusal_of_size_from_another_error():
    dice = random.Random(0)
    of_size, others = ([make(dice).text for _ in range(2_000)] for make in (size_refusal, other_refusal))
    assert len(set(of_size)) > 1_000
    for these, those in ((of_size, others), (others, of_size)):
        usual = {word for word, count in Counter(" ".join(these).split()).items() if count >= 15}
        assert usual <= set(" ".join(those).split())
