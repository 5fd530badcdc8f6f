"""Plays seeded scenarios through stock DSH and through the bridge, and lists those in which the bridge broke a rule."""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from tests.differential.comparison import Pair
from tests.differential.scenarios import scenario_of
from tests.support.providers import COMPLETED
from tests.support.sandbox import sandbox_environment

# A DSH keeps every session open, and slows as they gather.
_LARGEST_BATCH = 50
_FAILURES = {
    "lost a turn that stock DSH completed": lambda comparison: comparison.lost_turns,
    "shrank a session needlessly": lambda comparison: comparison.ours.needless_shrinks,
    "had another fault": lambda comparison: comparison.ours.problems,
}


def batches_of(seeds, jobs):
    """Scenarios that can share a pair of DSH processes."""
    size = min(_LARGEST_BATCH, -(-len(seeds) // jobs))
    scenarios = sorted(map(scenario_of, seeds), key=lambda scenario: scenario.needs_more_models)
    return [scenarios[start : start + size] for start in range(0, len(scenarios), size)]


def run_batch(scenarios, verbose):
    counts, failed = Counter(), {name: [] for name in _FAILURES}
    with tempfile.TemporaryDirectory() as scratch, closing(Pair(Path(scratch))) as pair:
        os.environ.update(sandbox_environment(Path(scratch) / "user"))
        for scenario in scenarios:
            comparison = pair.compare(scenario)
            failures = comparison.failures
            if verbose or failures:
                print(f"\n=== Seed {scenario.seed} {'FAILED' if failures else 'passed'} ===\n{comparison}", flush=True)
            counts.update(
                turns=len(scenario.turns),
                stock=comparison.stock.endings.count(COMPLETED),
                ours=comparison.ours.endings.count(COMPLETED),
                shrank=int(comparison.ours.shrank),
            )
            for name, found_in in _FAILURES.items():
                if found_in(comparison):
                    failed[name].append(scenario.seed)
    return counts, failed


def main():
    parser = argparse.ArgumentParser(prog="./dev differential", description=__doc__)
    parser.add_argument("seed", type=int, nargs="*", help="play only these, and print every call")
    parser.add_argument("--count", type=int, default=300, help="how many seeds to play (300)")
    parser.add_argument("--first", type=int, default=0, help="the first of them (0)")
    parser.add_argument("--jobs", type=int, default=3, help="how many to play at once (3)")
    options = parser.parse_args()
    seeds = options.seed or range(options.first, options.first + options.count)
    if not seeds or options.jobs < 1:
        parser.error("--count and --jobs must be at least 1")

    started = time.monotonic()
    with ProcessPoolExecutor(options.jobs) as pool:
        results = list(pool.map(partial(run_batch, verbose=bool(options.seed)), batches_of(seeds, options.jobs)))
    counts = sum((counts for counts, _ in results), Counter())
    failed = {name: sorted(seed for _, failed in results for seed in failed[name]) for name in _FAILURES}
    print(f"\n{len(seeds)} scenarios in {time.monotonic() - started:.0f} s.")
    print(f"Of {counts['turns']} turns, stock DSH completed {counts['stock']} and the bridge {counts['ours']}.")
    print(f"With the bridge, {counts['shrank']} scenarios were compacted or trimmed.")
    for name, failed_seeds in failed.items():
        print(f"The bridge {name} in {len(failed_seeds)}:", *failed_seeds)
    return 1 if any(failed.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
