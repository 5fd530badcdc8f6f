"""The two rules.

1. Every turn that stock DSH completes is completed with the bridge too.
2. Below its trigger, the bridge shrinks no session unless the provider really refuses its size.
"""

from contextlib import ExitStack
from dataclasses import dataclass
from pprint import pformat

from tests.differential.player import Play, running_player
from tests.differential.scenarios import Scenario
from tests.support.providers import COMPLETED


@dataclass
class Comparison:
    scenario: Scenario
    stock: Play
    ours: Play

    @property
    def lost_turns(self):
        pairs = enumerate(zip(self.stock.endings, self.ours.endings, strict=False), 1)
        return [f"turn {number}: {ours}" for number, (stock, ours) in pairs if stock == COMPLETED and ours != COMPLETED]

    @property
    def failures(self):
        return self.lost_turns + self.ours.needless_shrinks + self.ours.problems

    def __str__(self):
        sides = ["Stock DSH", *self.stock.trace, "", "With the bridge", *self.ours.trace]
        return "\n".join([pformat(self.scenario, width=120), "", *sides, "", *self.failures])


class Pair:
    """A stock DSH and one with the bridge. Starting them costs more than a scenario, so they are used again."""

    def __init__(self, folder):
        self._folder = folder
        self._starts = 0
        self._running = ExitStack()
        self._players = {}

    def close(self):
        self._running.close()
        self._players = {}

    def compare(self, scenario):
        stock_player, our_player = self._players_for(scenario.needs_more_models)
        comparison = Comparison(scenario, stock_player.play(scenario), our_player.play(scenario))
        if comparison.ours.problems:  # a fault stays on show, and would be blamed on the next scenario too
            self.close()
        return comparison

    def _players_for(self, needs_more_models):
        if needs_more_models not in self._players:
            self.close()
            self._starts += 1
            self._players[needs_more_models] = [
                self._running.enter_context(running_player(self._folder / name, has_bridge, needs_more_models))
                for name, has_bridge in ((f"stock-{self._starts}", False), (f"ours-{self._starts}", True))
            ]
        return self._players[needs_more_models]
