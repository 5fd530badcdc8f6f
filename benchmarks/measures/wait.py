"""What compactions cost in waiting, money and lost text, beside stock DSH, as the model sees it."""

import itertools
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.figures import Figure
from benchmarks.support.dsh import Models, stopped_dsh
from benchmarks.support.trace_player import Playback
from benchmarks.support.trace_script import Move, moves_of
from benchmarks.support.traces import Trace, read_traces, seeded_traces
from tray.demo.harness import USUAL_MODELS
from tray.demo.model import ModelCall
from tray.demo.model.calls import strings_in

_TRIGGER = 100_000
_MODEL, _RESERVE, _STOCK_HEADROOM = "deepseek-flash", 32_000, 65_536
# In this window DSH's own rule fires at that trigger. Each side keeps the tail that its own rule gives.
_SMALL_WINDOW = {_MODEL: (_TRIGGER + _RESERVE + _STOCK_HEADROOM, _RESERVE)}
_SESSIONS = 12
# deepseek-flash at peak hours in December 2026, in yuan per million tokens.
_HIT_PRICE, _MISS_PRICE, _OUTPUT_PRICE = 0.04, 2.0, 8.0


class _Side(NamedTuple):
    name: str
    models: Models
    policy: Mapping[str, object] | None = None
    """None for a DSH with no bridge."""


_STOCK = _Side("stock", _SMALL_WINDOW)
_OURS = _Side("ours", _SMALL_WINDOW, {"threshold": {"tokens": _TRIGGER}})
_NO_SUMMARIES = _Side("outline", _SMALL_WINDOW, {"threshold": {"tokens": _TRIGGER}, "summary": {"ahead": False}})
_STOCK_DEFAULTS = _Side("defaults", USUAL_MODELS)
_OURS_AT_200K = _Side("200K", USUAL_MODELS, {"threshold": {"tokens": 200_000}})


def _yuan(call: ModelCall, output_tokens: int) -> float:
    return (call.hit_tokens * _HIT_PRICE + call.miss_tokens * _MISS_PRICE + output_tokens * _OUTPUT_PRICE) / 1e6


def _misses_before_instruction(summary: ModelCall) -> int:
    """The instruction is the request's last block."""
    _, history, *_ = summary.prefix.backwards()
    return max(history.tokens - summary.hit_tokens, 0)


def _count_cut(names: list[str], call: ModelCall) -> int:
    """Of the files that were read just before this request."""
    newest = itertools.takewhile(lambda block: block.part.get("role") != "assistant", call.prefix.backwards())
    text = "".join(strings_in([block.part for block in newest]))
    return sum(f"middle-of-{name}" not in text for name in names)


@dataclass
class _Totals:
    waited_seconds: float = 0
    yuan: float = 0
    cut_results: int = 0
    summaries: int = 0
    stray_misses: int = 0
    after_compactions: list[ModelCall] = field(default_factory=list)
    """The first request after each compaction or trim."""

    def add(self, playback: Playback, replies: list[ModelCall]) -> None:
        usual = median(gap.real_seconds for gap in playback.gaps)
        steps = zip(itertools.pairwise(replies), playback.gaps[1:-1], playback.files_by_move[:-1], strict=True)
        for (before, call), gap, names in steps:
            is_rewritten = call.hit_tokens < before.input_tokens
            if is_rewritten or gap.starts_summary or gap.summary_seconds:
                self.waited_seconds += max(gap.real_seconds - usual, 0) + gap.summary_seconds
            if is_rewritten:
                self.after_compactions.append(call)
            self.cut_results += _count_cut(names, call)
        self.summaries += len(playback.summary_tokens)
        self.stray_misses += sum(map(_misses_before_instruction, playback.summary_tokens))
        self.yuan += sum(_yuan(call, call.output_tokens) for call in replies)
        # A summary that was cancelled is billed as if it had been written to its end.
        self.yuan += sum(itertools.starmap(_yuan, playback.summary_tokens.items()))

    @property
    def misses_after_compactions(self) -> int:
        return sum(call.miss_tokens for call in self.after_compactions)

    @property
    def tokens_left(self) -> int:
        return round(fmean([call.input_tokens for call in self.after_compactions] or [0]))


def _replay(folder: Path, side: _Side, sessions: list[list[Move]]) -> _Totals:
    with stopped_dsh(folder / side.name, side.models, bridged=side.policy is not None) as dsh:
        if side.policy is not None:
            dsh.write_policy(**side.policy)
        dsh.start()
        totals = _Totals()
        # One session runs at a time, since another's steps would lengthen the gaps that are timed.
        for moves in sessions:
            playback = Playback(dsh.dsh, _MODEL, moves)
            playback.play()
            totals.add(playback, dsh.model.replies(playback.session_id))
        return totals


def _replay_together(folder: Path, traces: list[Trace], *sides: _Side) -> list[_Totals]:
    sessions = [moves_of(trace) for trace in traces]
    with ThreadPoolExecutor(len(sides)) as pool:
        return list(pool.map(lambda side: _replay(folder, side, sessions), sides))


def _at_same_trigger(folder: Path, traces: list[Trace], kind: str) -> list[Figure]:
    stock, ours, outline = _replay_together(folder, traces, _STOCK, _OURS, _NO_SUMMARIES)
    if not stock.summaries:
        raise RuntimeError(f"no session needed a summary at {_TRIGGER:,} tokens")

    def row(measure: str, unit: str, value: float, baseline: float, **target: float) -> Figure:
        return Figure(f"{kind} at 100K: {measure}", unit, value, baseline, "stock DSH at 100K", **target)

    misses = ours.misses_after_compactions, stock.misses_after_compactions
    return [
        row("the agent's wait", "s", ours.waited_seconds, stock.waited_seconds, times=0.01),
        row("the bill", "yuan", ours.yuan, stock.yuan, times=1),
        row("the bill with no summaries", "yuan", outline.yuan, stock.yuan, times=0.92),
        row(
            "cache misses of summaries, less their instruction",
            "tokens",
            ours.stray_misses,
            stock.stray_misses,
            at_most=0,
        ),
        row("results cut before the model saw them", "", ours.cut_results, stock.cut_results, at_most=0),
        row("compactions, trims included", "", len(ours.after_compactions), len(stock.after_compactions)),
        row("summary calls", "", ours.summaries, stock.summaries),
        row("mean size after a compaction or trim", "tokens", ours.tokens_left, stock.tokens_left),
        row("uncached tokens just after them, whose time is not in the wait", "tokens", *misses),
    ]


def _against_defaults(folder: Path, traces: list[Trace]) -> list[Figure]:
    stock, ours = _replay_together(folder, traces, _STOCK_DEFAULTS, _OURS_AT_200K)
    name, baseline = "Real traces at 200K", "stock DSH's defaults"
    return [
        Figure(f"{name}: the bill", "yuan", ours.yuan, stock.yuan, baseline, times=0.9),
        Figure(f"{name}: compactions", "", len(ours.after_compactions), len(stock.after_compactions), baseline),
    ]


def measure(scratch: Path, traces: Path | None = None, sessions: int = _SESSIONS) -> list[Figure]:
    figures = _at_same_trigger(scratch / "seeded", seeded_traces(sessions), "Seeded sessions")
    if traces:
        real = read_traces(traces, sessions)
        figures += _at_same_trigger(scratch / "real", real, "Real traces") + _against_defaults(scratch / "real", real)
    return figures
