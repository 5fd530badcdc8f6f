"""A result beside its baseline and its target, and the table of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


def p95(samples: Sequence[float]) -> float:
    """By nearest rank, so it is a time that really occurred."""
    return sorted(samples)[math.ceil(len(samples) * 0.95) - 1]


def _amount(value: float, unit: str) -> str:
    digits = 0 if value == round(value) else sum(abs(value) < bound for bound in (100, 10, 0.1))
    return f"{value:,.{digits}f} {unit}".rstrip()


@dataclass(frozen=True)
class Figure:
    """The target is `at_most` in the figure's unit, or `times` the baseline. With neither, it only informs."""

    measure: str
    unit: str
    value: float
    baseline: float
    baseline_name: str
    at_most: float | None = None
    times: float | None = None

    @property
    def missed(self) -> bool:
        limit = self.at_most if self.times is None else self.times * self.baseline
        return limit is not None and self.value > limit

    def cells(self) -> tuple[str, ...]:
        result, target = _amount(self.value, self.unit), ""
        if self.times is not None:
            result += f" ({self.value / self.baseline:.3f} ×)" if self.baseline > 0 else ""
            target = f"≤ {self.times:.3g} ×"
        elif self.at_most is not None:
            target = f"≤ {self.at_most:g} {self.unit}".rstrip()
        verdict = "MISSED" if self.missed else "met" if target else ""
        return self.measure, result, f"{_amount(self.baseline, self.unit)}, {self.baseline_name}", target, verdict


def table_of(figures: Mapping[str, Sequence[Figure]]) -> str:
    """Markdown that also lines up in a terminal."""
    heading = "Name", "Measure", "Result", "Baseline", "Target", "Verdict"
    rows = [
        ("" if index else f"`{name}`", *figure.cells())
        for name, group in figures.items()
        for index, figure in enumerate(group)
    ]
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    lines = [heading, tuple("-" * width for width in widths), *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
