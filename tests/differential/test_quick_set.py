"""A few of the seeds. `./dev differential` plays 300, and `./dev differential SEED` shows every call of one."""

from contextlib import closing

import pytest

from tests.differential.comparison import Comparison, Pair
from tests.differential.player import COMPLETED, HUNG, Play
from tests.differential.providers import OWN_FAULTS, REFUSALS
from tests.differential.scenarios import CHAT, DEEPSEEK, FLASH, MESSAGES, scenario_of

# Each has stranded a session. Those on DSH's own catalogue come first, so that DSH starts only once more.
SEEDS = {
    4: "a refusal with no reason, after a `/compact` whose summary the check refused",
    367: "summaries with no headings",
    217: "a summary.model that never stops",
    95: "a sentence and a tool call for a summary",
    57: "a refusal in unusual words, after a compaction that kept a tail",
    189: "a summariser that is slower than the deadline",
    16: "a gateway's 413, a model switch, and a summariser that is slow to start",
    76: "two refusals in Chinese",
    212: "a switch to a smaller model on pi-ai, with a summariser that only calls tools",
    1901: "a paste over the declared window, which the provider takes once the history is summarised",
    71: "another plugin that trims between turns",
}


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with closing(Pair(tmp_path_factory.mktemp("differential"))) as pair:
        yield pair


@pytest.mark.parametrize("seed", SEEDS)
def test_every_turn_that_stock_dsh_completes_is_completed(pair, seed):
    comparison = pair.compare(scenario_of(seed))
    assert not comparison.failures, f"{SEEDS[seed]}\n{comparison}"
    assert comparison.ours.shrank, "this seed no longer needs a compaction, and so proves nothing"


def test_only_a_turn_that_stock_dsh_completed_counts_against_the_bridge():
    stock = Play([COMPLETED, "max-tokens", COMPLETED, "max-tokens"])
    ours = Play([COMPLETED, "max-tokens", HUNG], problems=["a fault"])
    assert Comparison(scenario_of(0), stock, ours).failures == ["turn 3: hung", "a fault"]


def test_300_seeds_have_every_kind_of_variation():
    scenarios = [scenario_of(seed) for seed in range(300)]
    turns = [turn for scenario in scenarios for turn in scenario.turns]
    assert {scenario.route for scenario in scenarios} == {FLASH, *DEEPSEEK, *CHAT, *MESSAGES}
    assert {scenario.refusal for scenario in scenarios} == set(REFUSALS)
    assert {scenario.summariser for scenario in scenarios} == {"good", *OWN_FAULTS}
    assert {scenario.helper for scenario in scenarios} >= {"endless text", "1 MB", "reads 4,096 tokens"}
    assert {command for turn in turns for command in turn.commands} == {"/compact", "/trim once", "/trim always"}
    assert max(len(step) for turn in turns for step in turn.steps) >= 11
    assert all(any(getattr(turn, kind) for turn in turns) for kind in ("paste", "chinese", "images", "switch_to"))
