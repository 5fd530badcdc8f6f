"""What is at hand after a compaction, what `recall_earlier` finds, and what both cost in time and memory."""

from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.recall.answers import measure_answers
from benchmarks.recall.recordings import read_recordings
from benchmarks.recall.scale import measure_scale
from benchmarks.recall.seeded import seeded_recordings


def measure(scratch: Path, sessions: Path | None = None) -> list[Figure]:
    recordings = read_recordings(sessions) if sessions else seeded_recordings()
    return [*measure_answers(scratch, recordings), *measure_scale(scratch)]
