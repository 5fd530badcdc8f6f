"""The promise: every turn that stock DSH completes is completed with the bridge too."""

from contextlib import ExitStack
from dataclasses import dataclass
from pprint import pformat

from tests.differential.player import COMPLETED, Play, running_player
from tests.differential.scenarios import Scenario


@dataclass
class Comparison:
    scenario: Scenario
    stock: Play
    ours: Play

    @property
    def failures(self):
        pairs = enumerate(zip(self.stock.endings, self.ours.endings, strict=False), 1)
        lost = [f"turn {number}: {ours}" for number, (stock, ours) in pairs if stock == COMPLETED != ours]
        return lost + self.ours.problems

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

    def compare(self, scenario, to_the_end=False):
        """The bridge's side stops after the last turn that stock DSH completed, unless `to_the_end`."""
        stock_player, our_player = self._players_for(scenario.needs_more_models)
        stock = stock_player.play(scenario, len(scenario.turns))
        last = max((number for number, ending in enumerate(stock.endings, 1) if ending == COMPLETED), default=0)
        comparison = Comparison(scenario, stock, our_player.play(scenario, len(scenario.turns) if to_the_end else last))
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
