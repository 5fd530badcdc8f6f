"""What compactions cost in waiting, money and lost text, beside stock DSH, as the model sees it."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure
from benchmarks.support.dsh import Dsh, running_dsh
from benchmarks.support.trace_player import SPEED_UP, Playback
from benchmarks.support.traces import Trace, read_traces, seeded_traces
from tray.demo.model import ModelCall

_TRIGGER = 100_000
_MODEL, _RESERVE, _STOCK_HEADROOM = "deepseek-flash", 32_000, 65_536
# In this window DSH's own rule fires at that trigger, and both sides have the same tail.
_MODELS = {_MODEL: (_TRIGGER + _RESERVE + _STOCK_HEADROOM, _RESERVE)}
_SESSIONS, _SESSIONS_AT_ONCE = 12, 2
# deepseek-flash at peak hours in December 2026, in yuan per million tokens.
_HIT_PRICE, _MISS_PRICE, _OUTPUT_PRICE = 0.04, 2.0, 8.0


@dataclass
class _Totals:
    waited_seconds: float = 0
    yuan: float = 0
    stray_misses: int = 0
    misses_after_compactions: int = 0
    cut_results: int = 0
    compactions: int = 0
    summaries: int = 0

    def add(self, playback: Playback, replies: list[ModelCall], summaries: list[ModelCall]) -> None:
        gaps = {after: after.started_at - (before.ended_at or 0) for before, after in itertools.pairwise(replies)}
        usual = median(gaps.values())
        rewritten = [after for before, after in itertools.pairwise(replies) if after.hit_tokens < before.input_tokens]
        self.waited_seconds += sum(max(gaps[call] - usual, 0) for call in rewritten) * SPEED_UP
        self.misses_after_compactions += sum(call.miss_tokens for call in rewritten)
        self.compactions += len(rewritten)
        self.summaries += len(summaries)
        self.yuan += sum(map(_yuan, replies + summaries))
        self.stray_misses += sum(map(_misses_before_instruction, summaries))
        for names, call in zip(playback.files_by_step[:-1], replies[1:], strict=True):
            text = call.text
            self.cut_results += sum(f"middle-of-{name}" not in text for name in names)


def _yuan(call: ModelCall) -> float:
    return (call.hit_tokens * _HIT_PRICE + call.miss_tokens * _MISS_PRICE + call.output_tokens * _OUTPUT_PRICE) / 1e6


def _misses_before_instruction(summary: ModelCall) -> int:
    """The instruction is the request's last block."""
    _, history, *_ = summary.prefix.backwards()
    return max(history.tokens - summary.hit_tokens, 0)


def _replay(dsh: Dsh, traces: list[Trace]) -> _Totals:
    playbacks = [Playback(dsh.dsh, _MODEL, trace) for trace in traces]
    by_id = {playback.session_id: playback for playback in playbacks}
    dsh.model.answer_for = lambda call: by_id[call.session_id].answer(call)
    with ThreadPoolExecutor(_SESSIONS_AT_ONCE) as pool:
        list(pool.map(Playback.play, playbacks))
    totals = _Totals()
    for session_id, playback in by_id.items():
        totals.add(playback, dsh.model.replies(session_id), dsh.model.summaries(session_id))
    return totals


def bill_with(folder: Path, **policy: object) -> float:
    """What the seeded sessions cost with the bridge and these settings, in yuan."""
    with running_dsh(folder, _MODELS) as dsh:
        dsh.write_policy(threshold={"tokens": _TRIGGER}, **policy)
        return _replay(dsh, seeded_traces(_SESSIONS)).yuan


def measure(scratch: Path, traces: Path | None = None, sessions: int = _SESSIONS) -> list[Figure]:
    chosen = read_traces(traces, sessions) if traces else seeded_traces(sessions)
    with (
        running_dsh(scratch / "stock", _MODELS, bridged=False) as plain,
        running_dsh(scratch / "bridged", _MODELS) as bridged,
        ThreadPoolExecutor(2) as pool,
    ):
        bridged.write_policy(threshold={"tokens": _TRIGGER})
        stock, ours = pool.map(_replay, (plain, bridged), (chosen, chosen))
    if not stock.summaries:
        raise RuntimeError(f"no session needed a summary at {_TRIGGER:,} tokens")
    name = "stock DSH"
    return [
        Figure(
            "Time that the agent waits for compactions", "s", ours.waited_seconds, stock.waited_seconds, name, times=0.1
        ),
        Figure("The whole bill", "yuan", ours.yuan, stock.yuan, name, times=1.03),
        Figure(
            "Cache misses of summaries, less their instruction",
            "tokens",
            ours.stray_misses,
            stock.stray_misses,
            name,
            at_most=0,
        ),
        Figure(
            "Uncached tokens of the first request after each compaction, in all (their time is not in the wait)",
            "tokens",
            ours.misses_after_compactions,
            stock.misses_after_compactions,
            name,
        ),
        Figure(
            "The same, for each compaction",
            "tokens",
            round(ours.misses_after_compactions / max(ours.compactions, 1)),
            round(stock.misses_after_compactions / stock.compactions),
            name,
        ),
        Figure("Tool results cut before the model saw them", "", ours.cut_results, stock.cut_results, name, at_most=0),
        Figure("Compactions, trims included", "", ours.compactions, stock.compactions, name),
        Figure("Summary calls", "", ours.summaries, stock.summaries, name),
    ]
