"""A session's replies and compactions as a chart in the unit square. Its x is seq, so that idle hours take no room."""

from dataclasses import dataclass
from datetime import UTC, datetime

from tray.bridge.wire import Compaction, Sample, Session
from tray.i18n import Translator
from tray.labels.numbers import full_count, local_time, short_count

Point = tuple[float, float]
_LEVELS = 4


@dataclass(frozen=True)
class Chart:
    points: list[Point]
    compactions: list[Point]
    trigger: float | None
    trigger_text: str
    levels: list[tuple[float, str]]
    first_time: str
    last_time: str


def _step_for(highest: int) -> int:
    """The smallest round step with which the levels clear the highest value."""
    steps = (digits * int(10**power) for power in range(2, 12) for digits in (10, 15, 20, 25, 50, 75))
    return next(step for step in steps if step * _LEVELS >= highest * 1.03)


def chart_of(t: Translator, session: Session, samples: list[Sample], history: list[Compaction]) -> Chart | None:
    if not samples:
        return None
    first = samples[0].seq
    ours = [each for each in history if each.session_id == session.id and each.ok and each.end_seq > first]
    drops = [
        (each.end_seq, each.before_tokens, each.after_tokens)
        for each in ours
        if each.before_tokens and each.after_tokens
    ]
    series = [(each.seq, each.tokens) for each in samples]
    series += [(seq, tokens) for seq, before, after in drops for tokens in (before, after)]
    series.sort(key=lambda point: point[0])
    step = _step_for(max(session.trigger_tokens or 0, *(tokens for _, tokens in series)))
    top, span = step * _LEVELS, max(series[-1][0] - first, 1)
    first_time, last_time = (
        local_time(datetime.fromtimestamp(each.at / 1000, UTC)) for each in (samples[0], samples[-1])
    )
    return Chart(
        points=[((seq - first) / span, tokens / top) for seq, tokens in series],
        compactions=[((seq - first) / span, before / top) for seq, before, _ in drops],
        trigger=session.trigger_tokens and session.trigger_tokens / top,
        trigger_text=f"- - {t('usage.trigger')} {full_count(session.trigger_tokens)}" if session.trigger_tokens else "",
        levels=[(level / _LEVELS, short_count(level * step)) for level in range(_LEVELS + 1)],
        first_time=first_time,
        last_time=last_time,
    )
