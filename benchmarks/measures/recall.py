"""What `recall_earlier` finds after a compaction, and what it costs in time, memory and money."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.measures.wait import bill_with
from benchmarks.recall.answers import measure_answers
from benchmarks.recall.recordings import read_recordings
from benchmarks.recall.scale import measure_scale
from benchmarks.recall.seeded import seeded_recordings


def _measure_bill(scratch: Path) -> Figure:
    with ThreadPoolExecutor(2) as pool:
        without, given = pool.map(lambda recall: bill_with(scratch / f"bill-{recall}", recall=recall), (False, True))
    return Figure(
        "The bill of `wait`'s sessions, with no searches made", "yuan", given, without, "recall off", times=1.02
    )


def measure(scratch: Path, sessions: Path | None = None) -> list[Figure]:
    recordings = read_recordings(sessions) if sessions else seeded_recordings()
    return [*measure_answers(scratch, recordings), *measure_scale(scratch), _measure_bill(scratch)]
