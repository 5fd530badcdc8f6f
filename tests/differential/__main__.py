"""Plays seeded scenarios through stock DSH and through the bridge, and lists those in which the bridge did worse."""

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
from tests.differential.player import COMPLETED
from tests.differential.scenarios import scenario_of
from tests.support.sandbox import sandbox_environment

# A DSH keeps every session open, and slows as they gather.
_LARGEST_BATCH = 50


def batches_of(seeds, jobs):
    """Scenarios that can share a pair of DSH processes."""
    size = min(_LARGEST_BATCH, -(-len(seeds) // jobs))
    scenarios = sorted(map(scenario_of, seeds), key=lambda scenario: scenario.needs_more_models)
    return [scenarios[start : start + size] for start in range(0, len(scenarios), size)]


def run_batch(scenarios, verbose):
    counts, failed = Counter(), []
    with tempfile.TemporaryDirectory() as scratch, closing(Pair(Path(scratch))) as pair:
        os.environ.update(sandbox_environment(Path(scratch) / "user"))
        for scenario in scenarios:
            comparison = pair.compare(scenario, to_the_end=verbose)
            failures = comparison.failures
            if verbose or failures:
                print(f"\n=== Seed {scenario.seed} {'FAILED' if failures else 'passed'} ===\n{comparison}", flush=True)
            counts.update(
                turns=len(comparison.stock.endings),
                completed=comparison.stock.endings.count(COMPLETED),
                shrank=int(comparison.ours.shrank),
            )
            if failures:
                failed.append(scenario.seed)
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
    failed = sorted(seed for _, failed in results for seed in failed)
    print(f"\n{len(seeds)} scenarios in {time.monotonic() - started:.0f} s.")
    print(f"Stock DSH completed {counts['completed']} of the {counts['turns']} turns that it was given.")
    print(f"With the bridge, {counts['shrank']} scenarios were compacted or trimmed.")
    print(f"The bridge did worse in {len(failed)}:", *failed)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
