import random

import pytest

from tray.i18n import Translator
from tray.problems import BadValue
from tray.settings.durations import duration_of, parse_duration
from tray.settings.rules import POLICY_RULES

RULE = POLICY_RULES["guard.poll_ms"]


@pytest.mark.parametrize(
    ("text", "shown", "wanted"),
    [
        ("45", 30_000, 45_000),
        ("45", 120_000, 2_700_000),
        ("2m", 30_000, 120_000),
        ("９０ 秒", 120_000, 90_000),
        ("0。5分钟", 30_000, 30_000),
        ("500 ms", 30_000, 500),
        ("1 Hour", 30_000, 3_600_000),
        ("default", 500, 30_000),
    ],
)
def test_a_time_as_people_type_it(text, shown, wanted):
    assert parse_duration(RULE, text, shown) == wanted


@pytest.mark.parametrize("text", ["", "soon", "-5", "0", "1,5 min", "25 h", "5 days"])
def test_anything_else_is_refused_with_the_range(text):
    with pytest.raises(BadValue, match=r"from 0\.1 s to 1,440 min"):
        parse_duration(RULE, text, 30_000)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_what_is_shown_reads_back_as_the_same_time(language):
    rng = random.Random(1)
    for _ in range(300):
        milliseconds = rng.randint(1, 1440) * rng.choice((100, 101, 1000, 60_000))
        assert parse_duration(RULE, Translator(language)(duration_of(milliseconds)), 1000) == milliseconds
